"""`emptyhanded probe`."""

from emptyhanded.cli.probe.command import add_arguments, run

__all__ = ["add_arguments", "run"]
