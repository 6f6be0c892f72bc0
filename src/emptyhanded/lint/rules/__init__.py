"""The rules that look at one function. They only report: `flow` does the analysis."""

from collections.abc import Callable, Iterator

from emptyhanded.lint.rules import (
    bad_status_returns_empty,
    error_as_success,
    except_returns_empty,
    failure_claims_absence,
    failure_falls_through,
    failure_returns_falsy,
    falsy_empty_predicate,
    misplaced_wrapper,
    result_collapsed,
    silent_partial_result,
    undeclared_empty,
)
from emptyhanded.lint.rules.subject import Report, Subject

CHECKS: dict[str, Callable[[Subject], Iterator[Report]]] = {
    "EH101": except_returns_empty.check,
    "EH102": failure_falls_through.check,
    "EH103": failure_claims_absence.check,
    "EH104": bad_status_returns_empty.check,
    "EH105": silent_partial_result.check,
    "EH106": failure_returns_falsy.check,
    "EH201": undeclared_empty.check,
    "EH203": falsy_empty_predicate.check,
    "EH204": misplaced_wrapper.check,
    "EH205": error_as_success.check,
    "EH301": result_collapsed.check,
}
