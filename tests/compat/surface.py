"""Print the installed release's names, arguments, flags, rule codes and JSON fields, one a line.

Run it in a copy of a release's folder. surface.txt there is what that release printed.
"""

import contextlib
import importlib
import inspect
import io
import json
import re

from emptyhanded.cli import COMMANDS, main

MODULES = ["emptyhanded", "emptyhanded.faults", "emptyhanded.evals"]
BUILT_BY_US = {"Report", "Trial"}
JSON_COMMANDS = [
    "check --no-baseline --no-cache",
    "probe legacy.py --tool notes --fault db_error",
    "gate report.json report.json",
    "report report.json",
    "validate suite.py",
]


def output_of(command):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.suppress(SystemExit):
        main(command.split())
    return output.getvalue()


def arguments(value):
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            yield parameter.name
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{parameter.name} at {position}"


def fields(data, path):
    yield path
    if isinstance(data, dict):
        for name, value in data.items():
            yield from fields(value, f"{path}.{name}")
    elif isinstance(data, list):
        for item in data:
            yield from fields(item, f"{path}[]")


def surface():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield f"name {module.__name__}.{name}"
            if name not in BUILT_BY_US and name not in ("ErrorKind", "Result"):
                for argument in arguments(getattr(module, name)):
                    yield f"argument {module.__name__}.{name}: {argument}"
    for command in COMMANDS:
        for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", output_of(f"{command} --help"), re.M):
            yield f"flag {command} {flag}"
    for code in re.findall(r"EH\d{3}", output_of("rule")):
        yield f"rule {code}"
    for command in JSON_COMMANDS:
        data = json.loads(output_of(f"{command} --output-format json"))
        yield from fields(data, f"json {command.split()[0]} ")


if __name__ == "__main__":
    print(*sorted({line.strip() for line in surface()}), sep="\n")
