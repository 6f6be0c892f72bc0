"""`emptyhanded init`."""

import argparse
import shlex
from importlib.resources import files
from pathlib import Path

from emptyhanded._files import write_output
from emptyhanded._text import printable
from emptyhanded._usage import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=Path("suite.py"),
        metavar="FILE",
        help="where to write the suite (default: suite.py)",
    )


def run(args: argparse.Namespace) -> int:
    path: Path = args.file if args.file.suffix == ".py" else args.file / "suite.py"
    if path.exists():
        raise UsageError(f"{path} already exists. Give another name: emptyhanded init FILE.py")
    write_output(path, (files("emptyhanded.cli") / "init_suite.py.txt").read_bytes())
    shown = printable(shlex.quote(str(path)))
    print(f"Wrote {shown}. It needs no API key. Run it, then put your own agent in:")
    print(f"  emptyhanded validate {shown}")
    print(f"  emptyhanded eval {shown}")
    return 0
