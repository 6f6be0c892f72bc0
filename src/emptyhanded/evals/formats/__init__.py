"""A report as text, Markdown, HTML or JUnit XML."""

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals.formats.html import as_html
from emptyhanded.evals.formats.junit import as_junit
from emptyhanded.evals.formats.markdown import as_markdown
from emptyhanded.evals.formats.text import as_text
from emptyhanded.evals.results.run_result import RunResult

_FORMATS = {"text": as_text, "markdown": as_markdown, "html": as_html, "junit": as_junit}


def render(report: RunResult, output_format: str) -> str:
    if output_format not in _FORMATS:
        hint = did_you_mean(output_format, _FORMATS)
        raise UsageError(f"there is no format `{output_format}`.{hint}")
    return _FORMATS[output_format](report)
