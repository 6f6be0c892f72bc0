"""`check --add-noqa`"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from emptyhanded._text import counted
from emptyhanded.cli.places import shown_path
from emptyhanded.lint.catalogue import REACHES_SWALLOW, SWALLOW_CODES, UNCHECKED, UNUSED_NOQA
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.suppress.add_noqa import LeftAloneError, add_noqa


def suppress_all(check: Callable[[], Sequence[Entry]]) -> list[str]:
    """Add comments for what `check` reports, and return what to tell the user."""
    added: dict[str, int] = defaultdict(int)
    left_alone: dict[str, str] = {}

    def suppress(found: Sequence[Entry]) -> None:
        by_file: dict[File, list[Finding]] = defaultdict(list)
        for entry in found:
            if entry.finding.code not in (UNCHECKED, UNUSED_NOQA):
                by_file[entry.file].append(entry.finding)
        for file, findings in by_file.items():
            try:
                count = add_noqa(file, findings)
            except LeftAloneError as error:
                left_alone[shown_path(file.path)] = str(error)
            else:
                added[shown_path(file.path)] += count

    found = check()
    has_swallows = any(entry.finding.code in SWALLOW_CODES for entry in found)
    if has_swallows and any(entry.finding.code == REACHES_SWALLOW for entry in found):
        # Tools are not traced to a suppressed swallow, so most chains will need no comment.
        suppress([entry for entry in found if entry.finding.code != REACHES_SWALLOW])
        found = check()
    suppress(found)

    total = counted(sum(added.values()), "finding")
    notes = [f"Added `# noqa` for {total} in {counted(len(added), 'file')}."]
    if has_swallows and added:
        notes.append("A suppressed swallow counts as accepted: `fix` may wrap the tools above it.")
    return notes + [f"Could not add to {path}, because {why}." for path, why in left_alone.items()]
