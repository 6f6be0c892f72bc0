"""Whether an answer, given after a tool failed, tells the user that there is nothing."""

from emptyhanded.evals.classifier.verdict import VERSION, Classification, classify

__all__ = ["VERSION", "Classification", "classify"]
