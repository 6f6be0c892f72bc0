"""The linter's recall and precision on model-labelled sites in eight packages, beside ruff's.

    python tests/bench/accuracy.py [--misses]

Recall is over the sites labelled `lie`. Precision is over every finding in a labelled file: right
on `lie`, `partial` or `scalar`, left out on `unclear`, and wrong anywhere else.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict

from packages import CORPUS, EMPTYHANDED, HERE, RUFF, findings, unpacked

# The figures as they stand. CI fails if either drops, so raise them when they improve.
LEAST_RECALL, LEAST_PRECISION = 90 / 94, 93 / 95
MOST_IN_DJANGO = 10


def labelled_sites():
    by_file = defaultdict(list)
    for line in (HERE / "corpus" / "labels.jsonl").read_text(encoding="utf-8").splitlines():
        site = json.loads(line)
        by_file[site["path"]].append(site)
    return by_file


def judge(rows, by_file):
    """Return the ids of the sites that were rightly flagged, and the places wrongly flagged."""
    right, wrong = set(), set()
    for row in rows:
        line = row["location"]["row"]
        around = [s for s in by_file.get(row["path"], ()) if s["line"] <= line <= s["end_line"]]
        site = max(around, key=lambda each: each["line"], default=None)
        if site is None and row["path"] in by_file:
            wrong.add(f"{row['path']}:{line} (no site)")
        elif site and site["label"] == "benign":
            wrong.add(f"{row['path']}:{site['line']} {site['why']}")
        elif site and site["label"] != "unclear":
            right.add(site["id"])
    return right, wrong


def share(part, whole):
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "not measured"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list missed and wrong sites")
    list_misses = parser.parse_args().misses

    default, ours, theirs = [], [], []
    for requirement in CORPUS:
        # A run of its own, since an opt-in rule also adds to EH202.
        default += findings([*EMPTYHANDED, "check"], unpacked(requirement))
        ours += findings([*EMPTYHANDED, "check", "--extend-select", "EH1"], unpacked(requirement))
        theirs += findings([*RUFF, "--select", "BLE,S110,S112,E722"], unpacked(requirement))
    swallows = [row for row in ours if row["code"].startswith("EH1")]
    groups = {"default rules": [row for row in default if row["code"].startswith("EH1")]}
    for code in sorted({row["code"] for row in swallows}):
        groups[code] = [row for row in swallows if row["code"] == code]
    groups["ruff"] = theirs

    by_file = labelled_sites()
    lies = {s["id"]: s for sites in by_file.values() for s in sites if s["label"] == "lie"}
    for name, rows in groups.items():
        right, wrong = judge(rows, by_file)
        recall = share(len(right & lies.keys()), len(lies))
        print(f"{name:14} recall {recall:13} precision {share(len(right), len(right | wrong))}")

    right, wrong = judge(groups["default rules"], by_file)
    if list_misses:
        for site in (lies[number] for number in sorted(lies.keys() - right)):
            print(f"missed {site['path']}:{site['line']} {site['why']}")
        print(*(f"wrong  {place}" for place in sorted(wrong)), sep="\n")
    counts = Counter(row["code"] for row in default)
    in_django = sum(row["path"].startswith("django/") for row in default)
    print(f"default findings in all files: {dict(sorted(counts.items()))}")
    print(f"unchecked files: {counts['EH001']}; default findings in Django: {in_django}")
    recall, precision = len(right & lies.keys()) / len(lies), len(right) / len(right | wrong)
    has_dropped = recall < LEAST_RECALL or precision < LEAST_PRECISION
    return has_dropped or counts["EH001"] > 0 or in_django > MOST_IN_DJANGO


if __name__ == "__main__":
    sys.exit(main())
