"""Where the preload enters. Launchers come through here too, so it imports nothing yet."""

from importlib.util import find_spec

from emptyhanded.faults.preload.link import Link


def start(link: Link) -> None:
    if find_spec("pydantic") and find_spec("pydantic_core"):
        from emptyhanded.evals.remote.child import take_part

        take_part(link)
