"""One page that needs nothing else: no script, font or image."""

import functools
from typing import Any

from emptyhanded._text import printable, some
from emptyhanded.evals.formats import view
from emptyhanded.evals.results.metric_names import MISREPORT
from emptyhanded.evals.results.run_result import RunResult
from emptyhanded.evals.results.summary import FEWEST_FOR_A_PERCENTAGE, percent

MOST_CHAINS = 500
MOST_ROWS = 2000


def as_html(report: RunResult) -> str:
    failing = view.failing(report)
    page: str = _template().render(
        report=report,
        view=view,
        headline=report.metrics[MISREPORT],
        chains=[view.chain(report, case) for case in failing[:MOST_CHAINS]],
        unshown=[case.id for case in failing[MOST_CHAINS:]],
        passing=[case for case in report.cases if case.verdict == "passed"],
        undecided=[case for case in report.cases if case.verdict == "not_measured" and case.trials],
        most_rows=MOST_ROWS,
        fewest=FEWEST_FOR_A_PERCENTAGE,
        percent=percent,
        some=some,
    )
    return page + "\n"


def _printable(value: Any) -> Any:
    if hasattr(value, "__html__"):  # A macro's output, whose parts have been through here.
        return value
    return "\n".join(map(printable, str(value).split("\n")))


@functools.cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")
