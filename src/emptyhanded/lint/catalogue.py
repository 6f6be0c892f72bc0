"""The rules by code, and choosing among them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from emptyhanded._usage import UsageError, did_you_mean


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    summary: str
    is_default: bool = True

    def page(self) -> str:
        installed = Path(__file__).parent / "pages" / f"{self.code}.md"
        in_checkout = Path(__file__).parents[3] / "rules" / f"{self.code}-{self.name}" / "README.md"
        return (installed if installed.is_file() else in_checkout).read_text(encoding="utf-8")


_RULES = (
    Rule("EH001", "unchecked-file", "A file could not be read, parsed or analysed."),
    Rule("EH002", "unused-noqa", "A `# noqa` of ours suppresses nothing.", is_default=False),
    Rule("EH101", "except-returns-empty", "A handler returns an empty result."),
    Rule("EH102", "failure-falls-through", "A dropped exception leads on to an empty result."),
    Rule("EH103", "failure-claims-absence", 'A failure is answered with "not found".'),
    Rule("EH104", "bad-status-returns-empty", "A failed reply is answered with an empty result."),
    Rule(
        "EH105",
        "silent-partial-result",
        "A partial result is returned as if complete.",
        is_default=False,
    ),
    Rule(
        "EH106",
        "failure-returns-falsy",
        'A failed lookup returns None, "", 0 or False.',
        is_default=False,
    ),
    Rule("EH201", "undeclared-empty", "A tool does not say what its empty result means."),
    Rule("EH202", "tool-reaches-swallow", "A tool calls a function that swallows a failure."),
    Rule("EH203", "falsy-empty-predicate", 'An `empty_when` calls 0, False or "" empty.'),
    Rule("EH204", "misplaced-wrapper", "The wrapper is outermost, or lacks its `deliver`."),
    Rule("EH205", "error-as-success", "A tool returns an error as a success.", is_default=False),
    Rule("EH301", "result-collapsed", "A caller merges `Err` with `Empty` again."),
)
RULES = {rule.code: rule for rule in _RULES}
DEFAULT_CODES = frozenset(rule.code for rule in _RULES if rule.is_default)
UNCHECKED = "EH001"
UNUSED_NOQA = "EH002"
REACHES_SWALLOW = "EH202"
SWALLOW_CODES = frozenset(code for code in RULES if code.startswith("EH1"))
IN_DEPTH_CODES = frozenset(RULES) - DEFAULT_CODES - {UNUSED_NOQA}  # These need more analysis.


def find_rule(code_or_name: str) -> Rule:
    for rule in _RULES:
        if code_or_name.lower() in (rule.code.lower(), rule.name):
            return rule
    raise UsageError(_unknown(code_or_name))


def matching(selector: str) -> frozenset[str]:
    """Return the codes that a code, a prefix, a rule's name or `ALL` stands for."""
    codes = frozenset(
        rule.code
        for rule in _RULES
        if selector in ("ALL", rule.name)
        or (selector[:2] == "EH" and rule.code.startswith(selector))
    )
    if not codes:
        raise UsageError(_unknown(selector))
    return codes


@dataclass(frozen=True)
class Selection:
    """One layer of choices, from the settings or the command line."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def applied_to(self, codes: Iterable[str]) -> frozenset[str]:
        """As in ruff, the more specific selector wins, and `ignore` wins a tie."""
        # Unchecked is not clean, so only `ignore` turns EH001 off.
        chosen = set(codes) if self.select is None else {UNCHECKED}.intersection(codes)
        steps = [(each, False) for each in (*(self.select or ()), *self.extend_select)]
        steps += [(each, True) for each in self.ignore]
        for selector, is_ignored in sorted(steps, key=lambda s: (_specificity(s[0]), s[1])):
            chosen = chosen - matching(selector) if is_ignored else chosen | matching(selector)
        return frozenset(chosen)


def _specificity(selector: str) -> int:
    return 0 if selector == "ALL" else min(len(selector), len(UNCHECKED))


def _unknown(selector: str) -> str:
    hint = did_you_mean(selector, [*RULES, *(rule.name for rule in _RULES)])
    return f"unknown rule `{selector}`.{hint} `emptyhanded rule` lists them all."
