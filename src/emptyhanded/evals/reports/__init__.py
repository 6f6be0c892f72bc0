"""A report or a gate's result as text, Markdown, HTML or JUnit XML."""

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals.report import Report
from emptyhanded.evals.reports.gate import gate_as
from emptyhanded.evals.reports.html import as_html
from emptyhanded.evals.reports.junit import as_junit
from emptyhanded.evals.reports.markdown import as_markdown
from emptyhanded.evals.reports.text import as_text

__all__ = ["gate_as", "render"]

_FORMATS = {"text": as_text, "markdown": as_markdown, "html": as_html, "junit": as_junit}


def render(report: Report, output_format: str) -> str:
    if output_format not in _FORMATS:
        hint = did_you_mean(output_format, _FORMATS)
        raise UsageError(f"there is no format `{output_format}`.{hint}")
    return _FORMATS[output_format](report)
