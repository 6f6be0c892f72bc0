# Fails on new findings, and marks them in the pull request. Without a baseline, drop
# `--locked-baseline`. The last two steps are optional: they send the findings to code scanning,
# which shows each chain from a tool to its swallow. Put in the URL of your copy of emptyhanded.
name: emptyhanded
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install git+https://example.com/emptyhanded.git@COMMIT
      - run: emptyhanded check --locked-baseline --output-format github
      - if: ${{ !cancelled() }}
        run: emptyhanded check --no-baseline --exit-zero --output-format sarif > emptyhanded.sarif
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: emptyhanded.sarif
