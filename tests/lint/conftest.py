import io
import json
import re
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

from emptyhanded.cli import main
from emptyhanded.lint import engine
from emptyhanded.lint.project import jobs

SWALLOW = """\
def search(api):
    try:
        return api.search()
    except OSError:
        return []
"""


class Run(NamedTuple):
    status: int
    out: str
    err: str


class Folder:
    """A user's project: the current directory, with the command line run in it."""

    swallow = SWALLOW

    def __init__(self, path, capture, monkeypatch):
        self.path, self._capture, self._monkeypatch = path, capture, monkeypatch

    def write(self, name, content=SWALLOW):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if is_text else content)
        return path

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def run(self, *arguments, stdin=""):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = main([str(each) for each in arguments])
        out, err = self._capture.readouterr()
        return Run(status, out.decode(errors="surrogateescape"), err.decode())

    def rows(self, *arguments, **options):
        run = self.run("check", "--output-format", "json", *arguments, **options)
        assert run.status in (0, 1), run.err
        return json.loads(run.out)

    def found(self, *arguments, **options):
        """Return each finding as `path:line code`."""
        return [
            f"{Path(row['filename']).relative_to(self.path).as_posix()}"
            f":{row['location']['row']} {row['code']}"
            for row in self.rows(*arguments, **options)
        ]

    def marked(self, name):
        """Return the findings that `# expect: CODE` comments ask for."""
        lines = enumerate(self.read(name).split("\n"), 1)
        return [
            f"{name}:{n} {m[1]}" for n, line in lines if (m := re.search(r"# expect: (\w+)", line))
        ]


@pytest.fixture
def folder(tmp_path, capsysbinary, monkeypatch):
    path = tmp_path.resolve() / "project"
    (path / ".git").mkdir(parents=True)
    monkeypatch.chdir(path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("EMPTYHANDED_CACHE_DIR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    return Folder(path, capsysbinary, monkeypatch)


@pytest.fixture
def work(monkeypatch):
    """The names of the files that are indexed, linked and analysed afresh."""
    done = {"index": [], "link": [], "analyse": []}

    def record(owner, name, stage, name_of):
        real = getattr(owner, name)

        def recording(*arguments):
            done[stage].append(name_of(*arguments))
            return real(*arguments)

        monkeypatch.setattr(owner, name, recording)

    record(engine, "index", "index", lambda source, name: name)
    record(jobs.Jobs, "link", "link", lambda self, file: self._index.files[file].path.stem)
    record(jobs.Jobs, "analyse", "analyse", lambda self, job: self._index.files[job.file].path.stem)
    return done
