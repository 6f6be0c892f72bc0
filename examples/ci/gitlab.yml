# Fails on new findings, and lists them in the merge request. Without a baseline, drop
# `--locked-baseline`. Put in the URL of your copy of emptyhanded.
emptyhanded:
  image: python:3.13
  script:
    - pip install git+https://example.com/emptyhanded.git@COMMIT
    - emptyhanded check --locked-baseline --output-format gitlab > code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
