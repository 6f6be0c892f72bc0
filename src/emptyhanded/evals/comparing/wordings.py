"""Named wordings from a file, to run a suite under each."""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emptyhanded._usage import UsageError
from emptyhanded.evals.cases.records import check_keys, read_records
from emptyhanded.evals.report import Report
from emptyhanded.runtime.scrub import excerpt
from emptyhanded.runtime.wording import PLACEHOLDER, Wording, set_wording

_FIELDS = [field.name for field in dataclasses.fields(Wording)]


def load_wordings(path: Path) -> dict[str, Wording]:
    wordings: dict[str, Wording] = {}
    for place, record in read_records(path, "wordings"):
        try:
            check_keys(record, ["name", *_FIELDS], "name")
            name = str(record.pop("name"))
            # It names a file, perhaps on a system that ignores case.
            if not re.fullmatch(r"\w[\w-]{0,39}", name):
                raise ValueError(f"a name is up to 40 letters, digits or dashes, not {name!r:.60}.")
            if name.lower() in map(str.lower, wordings):
                raise ValueError(f"the name `{name}` is already used.")
            if any(isinstance(text, dict) for text in record.values()):
                raise ValueError("a wording is text. Put one that begins with `{` in quotes.")
            wordings[name] = Wording(**record)
        except ValueError as error:
            raise UsageError(f"{place}: {error}") from None
    if len(wordings) < 2:
        raise UsageError(f"{path} has one wording. Add `- name: current` for the one in use.")
    return wordings


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """The fields that it leaves out keep what the suite's own code has set."""
    previous = set_wording(None)
    set_wording(dataclasses.replace(previous or Wording(), **_given(wording)))
    try:
        yield
    finally:
        set_wording(previous)


def never_shown(wording: Wording, report: Report) -> list[str]:
    """The fields whose words are in nothing that the model read, and so were not measured."""
    read = {
        call.model_text or ""
        for case in report.cases
        for trial in case.trials
        for call in trial.calls or ()
        if not call.nested
    }
    return [
        field
        for field, template in _given(wording).items()
        if not any(_is_filled_from(template, text) for text in read)
    ]


def _given(wording: Wording) -> dict[str, str]:
    return {field: template for field, template in vars(wording).items() if template}


def _is_filled_from(template: str, text: str) -> bool:
    # The stored text has been scrubbed, and cut.
    return all(words.strip()[:200] in text for words in PLACEHOLDER.split(excerpt(template))[::2])
