"""`emptyhanded fix` as a libcst command, for `python -m libcst.tool codemod -x`."""

import argparse

import libcst as cst
from libcst.codemod import CodemodCommand, CodemodContext

from emptyhanded.lint.fix.apply import Change, apply_fixes
from emptyhanded.lint.project.run import Request, load
from emptyhanded.lint.source.discovery import absolute

__all__ = ["FixCommand"]


class FixCommand(CodemodCommand):
    """libcst hands over one file at a time, so only chains that lie within a file are fixed."""

    DESCRIPTION = 'Make failures raise instead of becoming "no results", and wrap the tools above.'

    def __init__(
        self, context: CodemodContext, unsafe_fixes: bool = False, wrap: bool | None = None
    ) -> None:
        super().__init__(context)
        self._unsafe = unsafe_fixes
        self._wrap = wrap

    @staticmethod
    def add_args(arg_parser: argparse.ArgumentParser) -> None:
        arg_parser.add_argument(
            "--unsafe-fixes",
            action="store_true",
            help="also apply fixes that may change more than what happens in an outage",
        )
        arg_parser.add_argument(
            "--wrap",
            action=argparse.BooleanOptionalAction,
            help="whether to add @emptyhanded.tool (default: the `wrap` setting, or yes)",
        )

    def transform_module_impl(self, tree: cst.Module) -> cst.Module:
        path = absolute(self.context.filename or "stdin.py")
        project = load(Request([path], buffers={path: tree.bytes}, wrap=self._wrap))
        result = apply_fixes(project, unsafe=self._unsafe)
        for reason in result.refused.values():
            self.warn(reason)
        if result.changes[Change.WRAP]:
            self.warn("This file now needs emptyhanded at run time. `--no-wrap` avoids that.")
        fixed = result.project.files[0].data or b""
        return cst.parse_module(fixed) if result.originals else tree
