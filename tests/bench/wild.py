"""The linter on whole packages, and on reported bugs in the releases that had them.

    python tests/bench/wild.py [unseen] [sites] [bugs]

All labels are model-labelled. A finding with no label is listed, and counts as wrong.
"""

import csv
import json
import sys
from collections import Counter

from accuracy import share
from packages import EMPTYHANDED, HERE, findings, run, unpacked

RIGHT = ("lie", "scalar", "partial")


def rows(name):
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def places(folder):
    """Return the path, line and code of each default finding in a folder's packages."""
    return [
        (row["path"], row["location"]["row"], row["code"])
        for requirement in (HERE / folder / "packages.txt").read_text(encoding="utf-8").split()
        for row in findings([*EMPTYHANDED, "check", "--no-cache"], unpacked(requirement))
    ]


def unseen():
    labels = {(r["path"], r["line"], r["code"]): r["label"] for r in rows("unseen/labels.jsonl")}
    found = places("unseen")
    for place in (each for each in found if each not in labels):
        print("no label:", *place)
    for name, prefix in [("all rules", "EH"), ("swallow rules", "EH1"), ("tool rules", "EH2")]:
        count = Counter(labels.get(each, "wrong") for each in found if each[2].startswith(prefix))
        precision = share(count["right"], count["right"] + count["wrong"])
        print(f"Unseen, {name}: precision {precision}, and {count['unclear']} unclear")


def sites():
    labelled, found, flagged = rows("wild/labels.jsonl"), places("wild"), {}
    for path, line, code in (each for each in found if each[2].startswith("EH1")):
        around = [s for s in labelled if s["path"] == path and s["line"] <= line <= s["end_line"]]
        site = max(around, key=lambda each: each["line"], default={"line": line, "label": "benign"})
        flagged[path, site["line"]] = site["label"]
        if not around:
            print("no label:", path, line, code)
    # Sites that were labelled because we flagged them would flatter the recall.
    lies = [s for s in labelled if s["label"] == "lie" and s["sample"] != "later finding"]
    right = sum(label in RIGHT for label in flagged.values())
    wrong = sum(label == "benign" for label in flagged.values())
    recall = share(sum((s["path"], s["line"]) in flagged for s in lies), len(lies))
    print(f"Twelve packages: recall {recall}, precision {share(right, right + wrong)}")
    for name, labels in [("useful", ("changed", "act")), ("noisy", ("side", "noise"))]:
        tools = [tool for tool in rows("wild/tools.jsonl") if tool["label"] in labels]
        kept = sum((tool["path"], tool["line"], tool["code"]) in found for tool in tools)
        print(f"Labelled EH201 and EH202, {name}: {kept} of {len(tools)} reported")


def is_caught(bug, *flags):
    command = [*EMPTYHANDED, "check", "--output-format", "json", *flags, bug["path"]]
    lines = set(range(int(bug["first"]), int(bug["last"]) + 1))
    lines -= set(map(int, bug["other_sites"].split()))
    found = json.loads(run(command, unpacked(bug["release"])))
    return any(row["code"].startswith("EH1") and row["location"]["row"] in lines for row in found)


def bugs():
    with (HERE / "wild" / "bugs.tsv").open(encoding="utf-8") as table:
        reported = list(csv.DictReader(table, delimiter="\t"))
    missed = [bug for bug in reported if not is_caught(bug)]
    never = [bug for bug in missed if not is_caught(bug, "--extend-select", "EH1")]
    for bug in missed:
        print("missed:" if bug in never else "opt-in:", bug["url"])
    total = len(reported)
    print(
        f"Of {total} reported bugs: {total - len(missed)} by default, {total - len(never)} in all"
    )


if __name__ == "__main__":
    parts = {"unseen": unseen, "sites": sites, "bugs": bugs}
    for part in sys.argv[1:] or parts:
        parts[part]()
