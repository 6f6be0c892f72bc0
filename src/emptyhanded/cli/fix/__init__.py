"""`emptyhanded fix`"""

from emptyhanded.cli.fix.command import add_arguments, run

__all__ = ["add_arguments", "run"]
