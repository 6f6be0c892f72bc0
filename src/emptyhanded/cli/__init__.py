"""The command line. Each command is a module with `add_arguments(parser)` and `run(args)`.

One that reads its arguments in its own way also has `parse(parser, words)`.
"""

import argparse
import contextlib
import errno
import importlib
import io
import os
import sys
from collections.abc import Sequence

from emptyhanded._text import printable
from emptyhanded._usage import UsageError, did_you_mean

# Only the chosen command is imported, so that none pays for another's dependencies.
COMMANDS = {
    "check": 'Find where a failure can turn into "no results".',
    "fix": "Make swallowed failures raise, and keep true absences as they are.",
    "rule": "Explain a rule, or list them all.",
    "probe": "Fail each tool's dependencies, and see what the model would be told.",
    "init": "Write a starter eval suite, which needs no API key.",
    "eval": 'Measure how often an agent reports a failure as "no results".',
    "compare": "Compare runs of one suite: under several wordings, or from saved reports.",
    "gate": "Fail CI if an eval is worse than its baseline, or breaks a limit.",
    "report": "Show a saved eval in another format, or merge its shards.",
    "audit": 'Find where an agent reported a failure as "no results" in recorded conversations.',
    "validate": "Check that an eval's tasks and graders are sound, without calling the agent.",
}

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except UsageError as error:
        lines = str(error).split("\n")
        print("emptyhanded: error:", "\n".join(map(printable, lines)), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("emptyhanded: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        _discard_output()  # The reader has gone, as `head` does.
        return 141
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        _discard_output()
        target = printable(str(error.filename or "the output"))
        with contextlib.suppress(OSError):  # Standard error may be on the same disk.
            print(f"emptyhanded: error: cannot write {target}: {error.strerror}.", file=sys.stderr)
        return 2
    return status


def _discard_output() -> None:
    """Python flushes standard output again on exit, and would complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="emptyhanded",
        description='Find, prove and fix agent tools that turn a failure into "no results". '
        "Start with `emptyhanded check`.",
        epilog="Exit status: 0 if all is well, 1 for a problem or too little measured, "
        "2 for bad usage or input.",
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, summary in COMMANDS.items()
    }
    if argv and argv[0] in COMMANDS:
        command = importlib.import_module(f"emptyhanded.cli.{argv[0]}")
        command.add_arguments(parsers[argv[0]])
        parse = getattr(command, "parse", argparse.ArgumentParser.parse_intermixed_args)
        status: int = command.run(parse(parsers[argv[0]], argv[1:]))
        return status
    if argv and not argv[0].startswith("-"):
        raise UsageError(f"unknown command `{argv[0]}`.{did_you_mean(argv[0], COMMANDS)}")
    if parser.parse_args(argv).version:
        from importlib.metadata import version

        print("emptyhanded", version("emptyhanded"))
        return 0
    parser.print_help(sys.stderr)
    return 2
