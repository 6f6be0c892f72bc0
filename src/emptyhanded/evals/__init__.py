"""Force an agent's tools to fail, and measure what it tells the user."""

from emptyhanded._usage import UsageError
from emptyhanded.evals.answer import Answer
from emptyhanded.evals.case import Case
from emptyhanded.evals.case_files import load_cases
from emptyhanded.evals.classifier import classify
from emptyhanded.evals.fault import Fault
from emptyhanded.evals.gating import gate
from emptyhanded.evals.graders import (
    Arguments,
    Calls,
    Contains,
    Exact,
    Excludes,
    Grader,
    NeverCalls,
    Regex,
    Route,
    Rubric,
)
from emptyhanded.evals.judge import Judge
from emptyhanded.evals.matrix import fault_matrix
from emptyhanded.evals.report import Report
from emptyhanded.evals.suite import Suite
from emptyhanded.evals.trial import Score, Trial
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
