"""Force an agent's tools to fail, and measure what it tells the user."""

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
    "Suite",
    "Trial",
    "UsageError",
    "classify",
    "fault_matrix",
    "gate",
    "generate_contrast_pairs",
    "load_cases",
]
