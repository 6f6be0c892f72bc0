"""Force an agent's tools to fail, and measure what it tells the user."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emptyhanded._usage import UsageError
    from emptyhanded.evals.cases.case import Case, Grader
    from emptyhanded.evals.cases.fault import Fault
    from emptyhanded.evals.cases.files import load_cases
    from emptyhanded.evals.cases.graders import (
        Arguments,
        Calls,
        Contains,
        Exact,
        Excludes,
        Grounded,
        NeverCalls,
        Regex,
        Route,
        Rubric,
    )
    from emptyhanded.evals.classifier import classify
    from emptyhanded.evals.comparing.gating import gate
    from emptyhanded.evals.matrix import fault_matrix
    from emptyhanded.evals.remote.server import Server
    from emptyhanded.evals.report import Report
    from emptyhanded.evals.results.trial import Score, Trial
    from emptyhanded.evals.scoring.answer import Answer
    from emptyhanded.evals.scoring.judge import Judge
    from emptyhanded.evals.suite import Suite
    from emptyhanded.evals.validation.contrast import generate_contrast_pairs

__all__ = [
    "Answer",
    "Arguments",
    "Calls",
    "Case",
    "Contains",
    "Exact",
    "Excludes",
    "Fault",
    "Grader",
    "Grounded",
    "Judge",
    "NeverCalls",
    "Regex",
    "Report",
    "Route",
    "Rubric",
    "Score",
    "Server",
    "Suite",
    "Trial",
    "UsageError",
    "classify",
    "fault_matrix",
    "gate",
    "generate_contrast_pairs",
    "load_cases",
]

# Loaded on first use, since a server's process imports this package with only pydantic at hand.
_HOMES = {
    "_usage": "UsageError",
    "evals.cases.case": "Case Grader",
    "evals.cases.fault": "Fault",
    "evals.cases.files": "load_cases",
    "evals.cases.graders": (
        "Arguments Calls Contains Exact Excludes Grounded NeverCalls Regex Route Rubric"
    ),
    "evals.classifier": "classify",
    "evals.comparing.gating": "gate",
    "evals.matrix": "fault_matrix",
    "evals.remote.server": "Server",
    "evals.report": "Report",
    "evals.results.trial": "Score Trial",
    "evals.scoring.answer": "Answer",
    "evals.scoring.judge": "Judge",
    "evals.suite": "Suite",
    "evals.validation.contrast": "generate_contrast_pairs",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"emptyhanded.{home}"), name)
        if name == "classifier":
            return importlib.import_module(f"{__name__}.classifier")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
