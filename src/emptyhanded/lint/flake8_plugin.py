"""The flake8 plugin. It reports on one file, and leaves `# noqa` and printing to flake8."""

import ast
import gc
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial

from emptyhanded._usage import UsageError
from emptyhanded.lint.catalogue import RULES, Selection
from emptyhanded.lint.engine import check_source
from emptyhanded.lint.findings import Finding, unchecked
from emptyhanded.lint.garbage import collector_off
from emptyhanded.lint.project.neighbours import Neighbours
from emptyhanded.lint.settings import SettingsFinder
from emptyhanded.lint.source.discovery import absolute
from emptyhanded.lint.source.text import Source, UncheckedError


class Plugin:
    _requested: Sequence[str] = ()

    def __init__(self, tree: ast.Module, lines: Sequence[str], filename: str) -> None:
        self._tree = tree
        self._lines = lines  # The editor's buffer, which may differ from the file on disk.
        self._filename = filename

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        # flake8's own list of default ignores is dropped by any `--ignore`, so opt-in is ours.
        named = [*(options.select or ()), *(options.extend_select or ())]
        prefixes = tuple(each for each in named if each.startswith("EH"))
        cls._requested = [code for code in RULES if code.startswith(prefixes)]

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        had_libcst = "libcst" in sys.modules
        try:
            findings = self._findings()
        except UsageError as error:
            findings = [unchecked(UncheckedError(f"its settings are wrong: {error}"))]
        except Exception as error:  # One exception here would lose the findings of every file.
            findings = [unchecked(UncheckedError.from_crash(error))]
        if not had_libcst and "libcst" in sys.modules:
            gc.freeze()  # Or each of flake8's collections would go through all of libcst's classes.
        for finding in findings:
            yield *finding.span.start, f"{finding.code} {finding.message}", type(self)

    @collector_off()
    def _findings(self) -> list[Finding]:
        path = absolute(self._filename)
        settings = SettingsFinder().for_folder(path.parent)  # Afresh: an editor keeps us loaded.
        rules = settings.rules_for(path, Selection(extend_select=tuple(self._requested)))
        source = Source("".join(self._lines))
        findings = check_source(
            source,
            path.stem,
            settings.conventions,
            tree=self._tree,
            importer_for=partial(Neighbours, path),
            rewrites=False,
        )
        return list(filter(rules.shows, findings))
