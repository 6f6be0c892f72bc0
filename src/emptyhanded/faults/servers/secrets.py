"""Keep a server's settings out of what the probe prints."""

import itertools
import json
import os
import re
from typing import Any
from urllib.parse import quote, quote_plus

from emptyhanded.faults.probe.rows import Launch
from emptyhanded.runtime.scrub import REDACTED, is_secret_name, scrub

_SHORTEST_NAMED = 4
_SHORTEST_OTHER = 8  # Shorter values, such as "true", are ordinary words too.
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:(\S+)@")
_SECRET_FLAG = re.compile(r"--?[\w-]*key|--?headers?|-H", re.IGNORECASE)


class Secrets:
    """Any long value in a config's `env` may be one, whatever its name."""

    def __init__(self, launch: Launch) -> None:
        settings, words = launch.environment, launch.command
        pairs = [*settings.items(), *itertools.pairwise(words)]
        pairs += [(name, value) for name, _, value in (word.partition("=") for word in words)]
        named = [value for name, value in pairs if _names_a_secret(name) and value[:1] != "-"]
        named += _PASSWORD_IN_URL.findall("\n".join([*settings.values(), *words]))
        values = {value for value in named if len(value) >= _SHORTEST_NAMED}
        for value in settings.values():
            if len(value) >= _SHORTEST_OTHER and not os.path.exists(value):  # noqa: PTH110
                values.add(value)
        spellings = {
            spelling
            for value in values
            for spelling in (value, quote(value), quote_plus(value), json.dumps(value)[1:-1])
        }
        self._values = sorted(spellings, key=len, reverse=True)

    def hide(self, data: Any) -> Any:
        """Redact them in text, or in every string of JSON-like data."""
        if isinstance(data, list):
            return [self.hide(item) for item in data]
        if isinstance(data, dict):
            return {name: self.hide(item) for name, item in data.items()}
        if isinstance(data, str):
            for value in self._values:
                data = data.replace(value, REDACTED)
        return data

    def scrubbed(self, text: str) -> str:
        return scrub(self.hide(text))


def _names_a_secret(name: str) -> bool:
    return is_secret_name(name) or bool(_SECRET_FLAG.fullmatch(name))
