"""What a run looked at, and so where the lack of a finding means something."""

from collections.abc import Sequence

from emptyhanded.lint.catalogue import REACHES_SWALLOW, RULES, SWALLOW_CODES, matching
from emptyhanded.lint.project.workspace import File


class Coverage:
    def __init__(self, files: Sequence[File], ignore: Sequence[str], *, has_gaps: bool) -> None:
        """`ignore` is the flag. `has_gaps`: a flag excluded some file, or one is unchecked."""
        self.files = files
        self._has_gaps = has_gaps
        ignored = {code for selector in ignore for code in matching(selector)}
        self._traces_every_swallow = ignored.isdisjoint(SWALLOW_CODES)

    def has(self, file: File, code: str) -> bool:
        """Whether the rule ran on the file with all that it needs."""
        if file.is_unchecked or code not in file.codes:
            return False
        if code == REACHES_SWALLOW and not self._traces_every_swallow:
            return False
        return not (self._has_gaps and RULES[code].needs_other_files)
