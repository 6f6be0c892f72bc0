"""`emptyhanded probe`."""

from emptyhanded.cli.probe.command import add_arguments, parse, run

__all__ = ["add_arguments", "parse", "run"]
