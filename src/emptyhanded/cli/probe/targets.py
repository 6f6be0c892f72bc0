"""Probe what the user named: a module, a launch command, or each server of a config."""

from collections.abc import Iterator
from contextlib import contextmanager

from emptyhanded._usage import UsageError
from emptyhanded.cli.probe.summary import quoted
from emptyhanded.faults.probe.process import WorkerProcess
from emptyhanded.faults.probe.rows import Launch, Plan, Run
from emptyhanded.faults.probe.runner import Progress, probe
from emptyhanded.faults.servers.secrets import Secrets

_REMOTE = "it is given by URL, so its process is out of reach. Probe it where it runs."


def probe_all(
    plan: Plan, command: list[str], config: str | None, only: list[str], progress: Progress
) -> list[Run]:
    if not (command or config):
        return [probe(plan, WorkerProcess(plan), progress)]
    with _needing_the_extra():
        from emptyhanded.faults.servers.config import read_config
        from emptyhanded.faults.servers.server import Server
    launches = read_config(config, only) if config else _from_command(command)
    if len(launches) > 1 and (plan.tools or plan.arguments):
        raise UsageError(f"--tool and --arg need one --server of {', '.join(launches)}.")
    runs = []
    for name, launch in launches.items():
        own = plan.model_copy(update={"target": name, "launch": launch})
        try:
            remote = Run(plan=own, problem=_REMOTE, is_remote=True)
            runs.append(probe(own, Server(own), progress) if launch else remote)
        except UsageError as error:
            if len(launches) == 1:
                raise
            runs.append(Run(plan=own, problem=str(error)))
    return runs


def _from_command(command: list[str]) -> dict[str, Launch | None]:
    launch = Launch(command=command)
    return {quoted(list(map(Secrets(launch).scrubbed, command))): launch}


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UsageError(
            f"launching a server needs the `probe` extra ({error}).\n"
            "Install it with `pip install 'emptyhanded[probe]'`. It brings mcp 2, so if your "
            "server needs mcp 1, give it an environment of its own, as pipx or `uv tool` do."
        ) from None
