"""The options that `check` and `fix` share."""

import argparse
import os
import re
import sys
from pathlib import Path

from emptyhanded._usage import UsageError
from emptyhanded.lint.catalogue import Selection
from emptyhanded.lint.project.run import Request
from emptyhanded.lint.source.discovery import Discovery, absolute, project_root
from emptyhanded.lint.source.globs import Exclusions
from emptyhanded.lint.source.reading import size_limit

_CACHE_FOLDER = ".emptyhanded_cache"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="Python files, notebooks or folders (default: .)"
    )
    parser.epilog = (
        "Settings are read from [tool.emptyhanded] in the nearest pyproject.toml. "
        "Exit status: 0 if no finding is left, 1 if one is, 2 for bad usage or input."
    )
    rules = parser.add_argument_group(
        "rule selection",
        "Codes, names, prefixes such as EH1, or ALL, separated by commas. "
        "`emptyhanded rule` lists the rules.",
    )
    files = parser.add_argument_group("file selection", "Patterns are written as in .gitignore.")
    for group, flag, metavar, text in (
        (rules, "--select", "RULES", "use only these rules"),
        (rules, "--extend-select", "RULES", "turn these on as well, such as the opt-in ones"),
        (rules, "--ignore", "RULES", "turn these off"),
        (files, "--exclude", "PATTERNS", "skip these, in place of the `exclude` setting"),
        (files, "--extend-exclude", "PATTERNS", "skip these as well"),
    ):
        group.add_argument(flag, type=_comma_list, action="extend", metavar=metavar, help=text)
    files.add_argument(
        "--force-exclude", action="store_true", help="skip excluded files even when they are named"
    )
    caching = parser.add_argument_group("cache")
    caching.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    caching.add_argument(
        "--cache-dir",
        metavar="FOLDER",
        default=os.environ.get("EMPTYHANDED_CACHE_DIR"),
        help=f"default: $EMPTYHANDED_CACHE_DIR, or {_CACHE_FOLDER} at the top of the project",
    )


def request_from(args: argparse.Namespace, stdin_filename: str | None = None) -> Request:
    """The request has no paths only if `--force-exclude` took out all that were named."""
    select = None if args.select is None else tuple(args.select)
    selection = Selection(select, tuple(args.extend_select or ()), tuple(args.ignore or ()))
    selection.applied_to(())  # Refuses an unknown code before any file is read.
    here = Path.cwd()
    discovery = Discovery(
        exclude=None if args.exclude is None else Exclusions(here, args.exclude),
        extend_exclude=Exclusions(here, args.extend_exclude or ()),
        force_exclude=args.force_exclude,
    )
    folder = os.path.expanduser(args.cache_dir or "")  # noqa: PTH111 - pathlib's may raise
    cache = None if args.no_cache else absolute(folder or project_root(here) / _CACHE_FOLDER)
    if stdin_filename is not None:
        path = absolute(stdin_filename)
        buffers = {path: sys.stdin.buffer.read(size_limit(path) + 1)}
        return Request(
            [] if discovery.is_forced_out(path) else [path], discovery, selection, buffers, cache
        )
    named = args.paths or ["."]
    paths = discovery.files(named)
    if not paths and not all(discovery.is_forced_out(absolute(each)) for each in named):
        raise UsageError(f"no Python file to check in {', '.join(named)}")
    return Request(paths, discovery, selection, cache_folder=cache)


def _comma_list(text: str) -> list[str]:
    return [item for item in re.split(r"\s*,\s*", text.strip()) if item]
