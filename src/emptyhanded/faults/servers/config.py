"""Read servers from the files that Claude Desktop, Claude Code, Cursor and VS Code write."""

import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import dotenv
import json5
from pydantic import BaseModel, ValidationError

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.faults.probe.rows import Launch

MAX_BYTES = 1_000_000

_VARIABLE = re.compile(r"\$\{(?:(env|input):(?!-))?([^{}]+?)(?::-([^{}]*))?\}")


class _Entry(BaseModel):
    command: str | None = None
    args: list[str | int | float] = []
    env: dict[str, str | bool | int | float | None] = {}
    envFile: str | None = None
    cwd: str | None = None
    disabled: bool = False


def read_config(file: str, only: list[str]) -> dict[str, Launch | None]:
    """Return the servers by name. One that is given by URL has no launch."""
    entries = _entries(Path(file))
    for name in only:
        if name not in entries:
            hint = did_you_mean(name, entries) or f" It has {', '.join(entries)}."
            raise UsageError(f"{file} has no server `{name}`.{hint}")
    launches = {}
    for name in only or entries:
        try:
            entry = _Entry.model_validate(entries[name])
        except ValidationError as error:
            problem = error.errors()[0]  # Not the error's text, which quotes the value.
            where = ".".join(map(str, [name, *problem["loc"][:2]]))
            raise UsageError(f"{file}: `{where}` has the wrong type.") from None
        if only or not entry.disabled:
            launches[name] = _launch(file, name, entry) if entry.command else None
    if not launches:
        raise UsageError(f"every server in {file} is disabled. Name one with --server.")
    return launches


def _entries(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES:,} bytes.")
        config = json5.loads(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        line = re.match(r"<string>:(\d+)", str(error))
        raise UsageError(f"{path}{f':{line[1]}' if line else ''}: this is not JSON.") from None
    match config:
        case {"mcpServers": dict(found)} | {"servers": dict(found)} if found:
            return found
        case {"mcp": {"servers": dict(found)}} if found:
            return found
    raise UsageError(f"{path} lists no servers under `mcpServers` or `servers`.")


def _launch(file: str, name: str, entry: _Entry) -> Launch:
    workspace = Path(file).resolve().parent
    workspace = workspace.parent if workspace.name in (".vscode", ".cursor") else workspace
    known = {
        "workspaceFolder": str(workspace),
        "workspaceFolderBasename": workspace.name,
        "userHome": str(Path.home()),
        **dict.fromkeys(("pathSeparator", "/"), os.sep),
    }

    def value_of(match: re.Match[str]) -> str:
        source, variable, default = match.groups()
        if source == "input":  # The editor would ask. A faulted call needs no real key.
            return os.environ.get(re.sub(r"\W", "_", variable).upper(), "example")
        return known.get(variable) or os.environ.get(variable) or default or ""

    def expanded(value: object) -> str:
        return _VARIABLE.sub(value_of, value if isinstance(value, str) else json.dumps(value))

    environment = {}
    if entry.envFile:
        if not (path := workspace / expanded(entry.envFile)).is_file():
            raise UsageError(f"{file}: the `envFile` of `{name}`, {path}, does not exist.")
        environment = dotenv.dotenv_values(path, encoding="utf-8-sig")
    settings = {key: expanded(value) for key, value in entry.env.items() if value is not None}
    command = [expanded(word) for word in (entry.command, *entry.args)]
    if not entry.args and not shutil.which(command[0]):  # Cursor takes a whole command line.
        with suppress(ValueError):
            command = shlex.split(command[0], posix=os.name == "posix") or command
    return Launch(
        command=command,
        environment={key: value or "" for key, value in environment.items()} | settings,
        folder=entry.cwd and str(workspace / expanded(entry.cwd)),
        config=file,
        name=name,
    )
