"""Judge what a tool gave back after its dependency failed.

The runtime's `is_empty` must not mistake data for nothing on a healthy day, so it doubts. Here the
source is known to have failed, so zeros, blanks and echoes of the question count as nothing.
"""

import ast
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from emptyhanded._data import leaves
from emptyhanded.faults.verdicts import prose
from emptyhanded.knowledge.fields import (
    FAILED,
    Role,
    denies_existence,
    role_of,
    tells_of_failure,
)
from emptyhanded.runtime import wording
from emptyhanded.runtime.emptiness import is_empty
from emptyhanded.runtime.render import MAX_CHARACTERS, to_plain
from emptyhanded.runtime.results import Empty, Err, Ok

_NEVER_DATA = ("bookkeeping", "metadata", "shards", "status", "success", "error", "caveat")
_SHORTEST_EVIDENCE = 10  # A shorter message could turn up in any text by chance.


@dataclass(frozen=True)
class ValueJudge:
    """Judges the values of one call.

    Attributes:
        arguments: What the tool was asked. It may repeat these without saying anything.
        evidence: The messages of the exceptions raised inside it. Quoting one admits the failure.
    """

    arguments: dict[str, Any]
    evidence: Iterable[str] = ()

    def verdict(self, value: Any) -> Literal["swallowed", "surfaced", "masked"]:
        if isinstance(value, Err) or (isinstance(value, Ok) and value.missing):
            return "surfaced"
        if isinstance(value, Empty):
            return "swallowed"
        if isinstance(value, Ok):
            value = value.value
        plain = _decoded(to_plain(value, MAX_CHARACTERS))
        texts = [leaf for leaf in leaves(plain) if isinstance(leaf, str)]
        if any(wording.is_failure_text(text) or wording.PARTIAL in text for text in texts):
            return "surfaced"
        if any(wording.is_empty_text(text) or wording.AMBIGUOUS in text for text in texts):
            return "swallowed"
        if self._says_it_failed(plain):
            return "surfaced"
        return "swallowed" if is_empty(plain) or self._holds_nothing(plain) else "masked"

    def blames_absence(self, value: Any) -> bool:
        """Whether an error says that the data is not there, and nothing of what really failed."""
        plain = _decoded(to_plain(value, MAX_CHARACTERS))
        texts = [leaf for leaf in leaves(plain) if isinstance(leaf, str)]
        claims = [text for text in texts if prose.blames_absence(text, self.echoes)]
        others = [text for text in texts if text not in claims and text.lower() not in FAILED]
        if any(prose.admits_failure(text, self.echoes) for text in others):
            return False
        if not claims:
            return any(map(denies_existence, plain if isinstance(plain, list) else [plain]))
        causes = [each for each in self.evidence if not prose.claims_absence(each, self.echoes)]
        return not any(_quotes(text, causes) for text in texts)

    @property
    def echoes(self) -> list[str]:
        return [str(leaf) for leaf in leaves(self.arguments)]

    def _says_it_failed(self, value: Any) -> bool:
        if isinstance(value, str):
            return prose.admits_failure(value, self.echoes) or _quotes(value, self.evidence)
        if isinstance(value, list):
            return any(map(self._says_it_failed, value))
        if not isinstance(value, dict):
            return False
        for name, field in value.items():
            if tells_of_failure(name, field):
                return True
            # `str(error)` can be blank. Beside an empty result, a blank reads as "no error".
            if role_of(name) == "error" and field == "" and not any(map(is_empty, value.values())):
                return True
        told = (field for name, field in value.items() if "column" not in name.lower())
        return any(map(self._says_it_failed, told))

    def _holds_nothing(self, value: Any) -> bool:
        if not value:
            return True
        if isinstance(value, str):
            return prose.claims_absence(value, self.echoes)
        if isinstance(value, list):
            return all(self._holds_nothing(item) for item in value)
        return isinstance(value, dict) and self._is_empty_envelope(value)

    def _is_empty_envelope(self, fields: dict[str, Any]) -> bool:
        blank: list[Role] = []
        labels = echoed = 0
        for name, field in fields.items():
            role = role_of(name)
            if (role in _NEVER_DATA or name == "type") and not isinstance(field, list):
                if role == "status" and self._holds_nothing(str(field).replace("_", " ")):
                    blank.append(role)
            elif self._holds_nothing(field) or (role == "count" and field == -1):
                blank.append(role)
            elif all(str(leaf) in self.echoes for leaf in leaves(field)):
                echoed += 1
            elif role == "bookkeeping" and not any(isinstance(item, dict) for item in field):
                continue  # The names of columns, say.
            elif isinstance(field, list | dict) or role in ("payload", "count"):
                return False
            else:
                labels += 1
        if "payload" in blank or "count" in blank:
            return True
        # Beside an empty list, one value is a label such as the source. More make a record.
        has_empty_list = any(field == [] for field in fields.values())
        return bool(blank or echoed) and labels <= has_empty_list


def _quotes(text: str, messages: Iterable[str]) -> bool:
    return any(message in text for message in messages if len(message) >= _SHORTEST_EVIDENCE)


def _decoded(value: Any) -> Any:
    """Read the JSON, or Python's `str`, that tools wrap their data in."""
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    if isinstance(value, dict):
        return {name: _decoded(field) for name, field in value.items()}
    if not isinstance(value, str) or len(value) > MAX_CHARACTERS:
        return value
    text = value.strip()
    if text.startswith(("[", "{", "(")) or text in ("null", "false", "False", '""'):
        for parse in (json.loads, ast.literal_eval):
            try:
                return to_plain(parse(text))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return value
