"""The safety of each finding, kept between runs until any file or setting changes."""

import json
from collections.abc import Callable
from functools import cache

from emptyhanded.lint.findings import Finding
from emptyhanded.lint.fix.safety import Safety, Verdict
from emptyhanded.lint.index.model import Function
from emptyhanded.lint.project.cache import digest
from emptyhanded.lint.project.link import Project

Judge = Callable[[Function, Finding], Verdict]

_KIND = "verdicts"


class Verdicts:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cache = project.workspace.cache
        spelled = cache(lambda rules: list(map(sorted, rules)))
        self._key = digest(
            "".join(
                f"{file.path} {file.digest} {file.is_checked} {file.may_wrap} {file.conventions} "
                f"{spelled(file.rules)}"
                for file in project.files
            )
        )
        stored = project.files and self._cache.get(project.files[0].path, _KIND, self._key)
        self._known: dict[str, list[str]] = json.loads(stored or "{}")
        self._has_grown = False

    def of(self, function: Function, finding: Finding, judge: Judge) -> Verdict:
        name = f"{self._project.index.address(function)} {finding.code} {tuple(finding.span.start)}"
        if name not in self._known:
            safety, reason = judge(function, finding)
            self._known[name], self._has_grown = [safety.value, reason], True
        value, reason = self._known[name]
        return Safety(value), reason

    def store(self) -> None:
        if self._has_grown:
            self._cache.put(self._project.files[0].path, _KIND, self._key, json.dumps(self._known))
