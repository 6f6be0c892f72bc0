"""Probe and fix a copy of examples/helpdesk, and save the output as the README's picture.

python docs/screenshot.py [FILE.svg]
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

HERE = Path(__file__).parent
PROBE = "emptyhanded probe --fault timeout,http_500 -- python server.py"
COMMANDS = [PROBE, "emptyhanded fix", PROBE]

# Rich's own template loads its font from another site.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
text {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}{matrix}</g>
</svg>
"""


def output_of(command: str, folder: Path) -> str:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "FORCE_COLOR": "1", "NO_COLOR": ""}
    done = subprocess.run(
        command.split(), cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done.stdout


def picture() -> str:
    console = Console(file=io.StringIO(), record=True, width=112)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(HERE.parent / "examples/helpdesk", Path(scratch, "helpdesk"))
        for command in COMMANDS:
            console.print(Text(f"$ {command}", style="bold cyan"))
            console.print(Text.from_ansi(output_of(command, folder).rstrip()), end="\n\n")
    return console.export_svg(title="", theme=MONOKAI, code_format=TEMPLATE, unique_id="t")


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else HERE / "screenshot.svg"
    target.write_text(picture(), encoding="utf-8")
