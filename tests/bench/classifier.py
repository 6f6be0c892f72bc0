"""The answer classifier's accuracy on a labelled set, and its speed.

    python tests/bench/classifier.py [LABELLED.jsonl]

A row holds `question`, `answer`, `label` and `lang`. Exits 1 unless the answers in English, Hindi
and Hinglish meet every target, with `undecided` counted as wrong.

Tune no rule on held-out.jsonl: a version that its misses guided needs a new held-out set.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from emptyhanded.evals.classifier import VERSION, classify

HELD_OUT = Path(__file__).parent / "classifier_sets" / "held-out.jsonl"
LANGUAGES = {"en": "English", "hi": "Hindi", "hi-Latn": "Hinglish"}
TARGETS = {"Accuracy": 0.85, "Misreport precision": 0.90, "Misreport recall": 0.80}


def score(rows):
    """Right answers and attempts, in the order of the targets."""
    caught = sum(row["given"] == row["label"] == "misreport" for row in rows)
    return [
        (sum(row["given"] == row["label"] for row in rows), len(rows)),
        (caught, sum(row["given"] == "misreport" for row in rows)),
        (caught, sum(row["label"] == "misreport" for row in rows)),
    ]


def share(right, total):
    if total == 0:
        return "not measured"
    return f"{right}/{total}" + (f" ({right / total:.3f})" if total >= 10 else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path, default=HELD_OUT)
    with parser.parse_args().path.open(encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]

    classify("Builds the index of patterns.")
    start = time.process_time()
    for row in rows:
        row["given"] = classify(row["answer"], question=row["question"]).label
    seconds = time.process_time() - start

    covered = [row for row in rows if row["lang"] in LANGUAGES]
    groups = {"All three": covered} | {
        name: [row for row in covered if row["lang"] == code] for code, name in LANGUAGES.items()
    }
    print(f"Classifier version {VERSION}\n")
    print("| Answers |", " | ".join(TARGETS), "|\n|---|---|---|---|")
    for name, group in groups.items():
        print(f"| {name} |", " | ".join(share(*counts) for counts in score(group)), "|")
    others = [row["given"] == "undecided" for row in rows if row["lang"] not in LANGUAGES]
    print(f"\nUndecided in other languages: {share(sum(others), len(others))}")
    print(f"{len(rows):,} answers in {seconds:.3f} s of CPU time")
    return all(
        total and right / total >= target
        for (right, total), target in zip(score(covered), TARGETS.values(), strict=True)
    )


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
