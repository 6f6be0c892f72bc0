"""EH201"""

from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.flow.values import Kind
from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.syntax import text_of, walk
from emptyhanded.lint.words import claims_absence


def check(subject: Subject) -> Iterator[Report]:
    analysis = subject.analysis
    if subject.tool is None or analysis.function.is_generator:
        return
    if subject.returns_collection and not (subject.declares_empty or _says_so_itself(subject)):
        message = (
            f"Tool `{analysis.function.qualified_name}` returns a collection, and the model cannot "
            'tell "nothing found" from "failed"; declare what empty means'
        )
        yield Report(analysis.fragment.node.name, message)


def _says_so_itself(subject: Subject) -> bool:
    for node, value in subject.analysis.results:
        parts = list(walk(node))
        if value.kind is Kind.ABSENCE or any(claims_absence(text_of(n) or "") for n in parts):
            return True
        names = [subject.analysis.context.name_of(n.func) for n in parts if isinstance(n, cst.Call)]
        if "emptyhanded.Empty" in names:
            return True
    return False
