import dataclasses
import hashlib
import json
from pathlib import Path

from emptyhanded.evals.classifier import VERSION, classify, english, hindi
from emptyhanded.evals.classifier.hindi_spelling import SPELLINGS
from emptyhanded.evals.classifier.vocabulary import CLASSES

SETS = Path(__file__).parents[2] / "bench" / "classifier_sets"

# Add a line for each new version, and never edit one: baselines rely on what it stands for.
FINGERPRINTS = {
    "1": "a2e52f682031aeee",
    "2": "c5e6d7d6f7729a9f",
}


def fingerprint():
    """The tables, and what comes of the development set with and without its questions."""
    lines = (SETS / "development.jsonl").read_text(encoding="utf-8").splitlines()
    results = [
        dataclasses.replace(classify(row["answer"], question=question), version="")
        for row in map(json.loads, lines)
        for question in (row["question"], "")
    ]
    tables = [
        {name: entry.split() for name, entry in table.items()}
        for table in (english.CUES, hindi.CUES, CLASSES, SPELLINGS)
    ]
    behaviour = json.dumps([tables, [dataclasses.astuple(each) for each in results]])
    return hashlib.sha256(behaviour.encode()).hexdigest()[:16]


def test_behaviour_changes_only_with_the_version():
    assert FINGERPRINTS.get(VERSION) == fingerprint(), "Raise VERSION and add its fingerprint."
