"""Tell from a recorded result whether the tool failed."""

import re
from typing import Any, Literal

from emptyhanded.evals.audit.messages import ToolResult, json_or_text
from emptyhanded.knowledge import phrases
from emptyhanded.knowledge.fields import BAD_STATUS, FAILED, is_failing_code, role_of
from emptyhanded.runtime import wording
from emptyhanded.runtime.emptiness import is_empty

# "flagged": the record, or our wrapper, marks it as a failure. "worded": it reads like one.
# "not_found": an error that says only that the thing is not there, which the model may repeat.
Outcome = Literal["flagged", "worded", "not_found", "empty", "ok"]

_MESSAGE_LENGTH = 600  # Past this it is a document, which may mention anything.
_OPENING_WORDS = 6
_PYTHON_ERROR_DICT = re.compile(r"\{'error': ['\"{]")


def outcome_of(result: ToolResult) -> Outcome:
    text = result.text
    # A framework may put a few words of its own before our marker.
    if wording.is_failure_text(text[:_MESSAGE_LENGTH]):
        return "flagged"
    data = json_or_text(text) if text.lstrip().startswith(("{", "[", '"', "null")) else text
    if result.flagged or _reads_as_failure(data):
        if len(text) <= _MESSAGE_LENGTH and phrases.misses_only_data(text):
            return "not_found"
        return "flagged" if result.flagged else "worded"
    if isinstance(data, str):
        is_short = len(data) <= _MESSAGE_LENGTH and "\n" not in data.strip()
        return "empty" if not data.strip() or (is_short and phrases.find_absence(data)) else "ok"
    return "empty" if is_empty(data) else "ok"


def _reads_as_failure(data: Any) -> bool:
    if isinstance(data, list) and len(data) == 1:
        data = data[0]  # As a tool that is annotated with a list returns its error.
    if isinstance(data, dict):
        return _is_error_envelope(data)
    if not isinstance(data, str) or wording.is_empty_text(data) or wording.PARTIAL in data:
        return False
    if phrases.opens_as_an_error(data) or _PYTHON_ERROR_DICT.match(data):
        return True
    # Data can be about failures, so only a lone sentence that opens with one counts.
    if len(data) > _MESSAGE_LENGTH or "\n" in data.strip():
        return False
    opening = " ".join(data.split()[:_OPENING_WORDS])
    return phrases.admits_failure(opening) and phrases.admits_failure(data)


def _is_error_envelope(fields: dict[str, Any]) -> bool:
    by_role = [(role_of(name), name, value) for name, value in fields.items()]
    if len(fields) == 1 and by_role[0][0] in ("payload", "message"):
        return isinstance(value := by_role[0][2], str) and _reads_as_failure(value)
    for role, _, value in by_role:
        # A record of a job that failed is data, and so are results that come with errors.
        if role in ("payload", "identity") and value and not is_empty(value):
            return False
    return any(_tells_of_failure(*field) for field in by_role)


def _tells_of_failure(role: str, name: str, value: Any) -> bool:
    if role == "status" and type(value) is int:
        return is_failing_code(name, value)
    if role == "status" and isinstance(value, str):
        return value.lower() in FAILED or bool(BAD_STATUS.fullmatch(value.lower()))
    if role == "error":
        return bool(value) and type(value) is not int  # A number counts errors in the data.
    return role == "success" and value is False
