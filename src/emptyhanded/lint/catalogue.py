"""The rules by code, and choosing among them."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal

from emptyhanded._usage import UsageError, did_you_mean

_HERE = Path(__file__).parent


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Each module in `rules/` declares one, as `RULE`, with literal arguments."""

    code: str
    name: str
    summary: str
    is_default: bool = True
    is_promotable: bool = False  # Though opt-in, it is shown where it empties a whole answer.
    # What the module's `check` is given: one analysed function, or one tool in its project.
    # A rule about a whole file is called by name.
    scope: Literal["function", "tool", "file"] = "function"
    # "advice" calls the module's `advise`, and is never applied.
    fix: Literal["raise", "wrap", "raise-and-wrap", "advice", None] = None
    needs_other_files: bool = False  # A file that was not checked may hide one of its findings.

    def load(self) -> ModuleType:
        stem = f"{self.code}_{self.name}".lower().replace("-", "_")
        return import_module(f"emptyhanded.lint.rules.{stem}")

    def page(self) -> str:
        page = Path(f"{self.code}-{self.name}", "README.md")
        installed, in_checkout = _HERE / "pages" / page, _HERE.parents[2] / "rules" / page
        return (installed if installed.is_file() else in_checkout).read_text(encoding="utf-8")


def _declared_in(module: Path) -> Rule:
    """Read a rule's declaration without importing it: a cached run should not load libcst."""
    for node in ast.parse(module.read_bytes()).body:
        match node:
            case ast.Assign(targets=[ast.Name(id="RULE")], value=ast.Call(keywords=keywords)):
                return Rule(**{str(each.arg): ast.literal_eval(each.value) for each in keywords})
    raise ImportError(f"{module.name} does not declare a RULE")


_RULES = [_declared_in(module) for module in sorted(_HERE.glob("rules/eh*.py"))]
_CODES = {rule.name: rule.code for rule in _RULES}
RULES = {rule.code: rule for rule in _RULES}
DEFAULT_CODES = frozenset(rule.code for rule in _RULES if rule.is_default)
PROMOTABLE_CODES = frozenset(rule.code for rule in _RULES if rule.is_promotable)
SWALLOW_CODES = frozenset(rule.code for rule in _RULES if rule.fix == "raise")
WRAP_CODES = frozenset(rule.code for rule in _RULES if rule.fix == "wrap")
UNCHECKED = _CODES["unchecked-file"]
UNUSED_NOQA = _CODES["unused-noqa"]
REACHES_SWALLOW = _CODES["tool-reaches-swallow"]
ERROR_AS_SUCCESS = _CODES["error-as-success"]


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
