"""Take credentials out of text. Every pattern runs in time linear in the text."""

import functools
import os
import re

REDACTED = "[redacted]"

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])pass|pwd|secret|token|credentials?|signature"
    r"|(?:api|access|account|private|secret|session|signing|subscription|app)[_ -]?key"
    r"|(?<![a-z])(?:sig|auth)|session_?id)"
)
_QUOTED = r"""\\"[^"\n]{0,4096}"|"(?:\\.|[^"\\\n]){0,4096}"|'(?:\\.|[^'\\\n]){0,4096}'"""
_NEW = rf"(?!{re.escape(REDACTED)})"  # So that scrubbing twice changes nothing.
_ASSIGN = r"""\\?["']?[ \t]{0,8}(?:=>|[:=])[ \t]{0,8}"""

# In each pattern, the group `keep` stays and the rest of the match goes.
_PATTERNS = [
    # To the last @ of the word, since real passwords hold unescaped @ and /.
    r"(?P<keep>://[^\s:/@]{0,256}:)(?!\d{1,5}(?:[/?#]|\s|$))\S{1,512}(?=@)",
    r"(?P<keep>://)[^\s:/@]{16,512}(?=@)",
    rf"(?i)(?P<keep>(?:authorization|cookie){_ASSIGN})(?:b?(?:{_QUOTED})|{_NEW}[^\s][^\r\n]*)",
    rf"(?i)(?P<keep>\(b?'[\w-]{{0,32}}(?:{_SECRET_NAME}|authorization|cookie)', b?)(?:{_QUOTED})",
    r"(?i)(?P<keep>\bbearer[ \t]{1,8})(?!tokens?\b)[\w.~+/=-]{6,}",
    r"(?P<keep>\bBasic )(?=[A-Za-z+/]{0,64}[\d=A-Z])[A-Za-z\d+/]{12,}={0,2}",
    rf"(?i)(?P<keep>{_SECRET_NAME}{_ASSIGN})(?:b?(?:{_QUOTED})|{_NEW}[^\s&]+)",
    rf"(?i)(?P<keep>(?:password|secret|token|api[_ -]?key)(?: is)? )(?:{_QUOTED})",
    r"(?i)(?P<keep>(?:password|secret|token|api[_ -]?key)(?: is)? )(?=[a-z_-]{0,64}\d)\S{6,}",
    rf"(?i)(?P<keep>--[a-z-]{{0,32}}{_SECRET_NAME}(?:', | ))(?:{_QUOTED}|{_NEW}\S+)",
    rf"(?P<keep>(?<![\w-])(?:-u|--user)(?:', '| )[^\s:']{{1,128}}:){_NEW}[^\s']+",
    rf"(?P<keep>\b(?:mysql|mariadb)\w{{0,8}}\b[^\n]{{0,512}}?[ '\"]-p)(?:{_QUOTED}|{_NEW}[^\s']+)",
    rf"(?P<keep>\b(?:redis|valkey)-cli\b[^\n]{{0,512}}?[ '\"]-a(?:', | ))(?:{_QUOTED}|{_NEW}\S+)",
    r"(?P<keep>(?<![\w.-])[\w.-]{1,128}:)\S{1,512}(?=@(?:tcp[46]?|unix)\()",  # Go's MySQL address
    r"(?i)(?P<keep>[?&](?:key|code|appid)=)[^\s&'\"]+",
    rf"(?P<keep>\[parameters: ){_NEW}[^\n]+",
    r"(?P<keep>)-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,48}-----|\Z)",
    r"(?P<keep>)(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(?P<keep>)\b(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AIza|ATATT)"
    r"(?=[\w-]{0,64}[\dA-Z])[\w-]{12,}",
    r"(?P<keep>)\b(?:AKIA|ASIA)[A-Z\d]{16}\b",
    r"(?P<keep>hooks\.slack\.com/services/|/api/webhooks/|api\.telegram\.org/bot)[\w:/-]+",
]
# Every match of a pattern holds one of these, in lowercase. Most text has none, and is spared.
_SIGNS = re.compile(
    r"://|pass|pwd|secret|token|credential|sig|key|auth|session|cookie|bearer|basic |-u|code="
    r"|appid=|parameters: |eyj|sk[-_]|pk[-_]|rk[-_]|gh._|github_pat_|glpat-|xox|hf_|aiza|atatt"
    r"|mysql|mariadb|-cli|@tcp|@unix"
    r"|akia|asia|hooks|telegram|\u0131|\u0307"  # The last two: Turkish i's match an i.
)
_SECRET_VARIABLE = re.compile(r"PASSW|SECRET|TOKEN|CREDENTIAL|(?:API|_)KEY$|_PASS$|_PWD$")
_SHORTEST_VARIABLE = 8  # Shorter values, such as "true", are ordinary words too.


def scrub(text: str) -> str:
    """Replace what looks like a credential, and the values of secret environment variables."""
    for secret in _secret_values():
        text = text.replace(secret, REDACTED)
    if _SIGNS.search(text.casefold()):
        for pattern in _compiled_patterns():
            text = pattern.sub(_redact, text)
    return text


_last_environment: tuple[object, list[str]] = (None, [])


def _secret_values() -> list[str]:
    global _last_environment
    # Going through `os.environ` decodes every name, which costs more than all the rest.
    raw = getattr(os.environ, "_data", os.environ)
    seen, secrets = _last_environment
    if raw != seen:
        seen = dict(raw)
        secrets = [
            value
            for name, value in os.environ.copy().items()
            if _SECRET_VARIABLE.search(name.upper()) and len(value) >= _SHORTEST_VARIABLE
        ]
        _last_environment = seen, secrets
    return secrets


@functools.cache
def _compiled_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _PATTERNS]  # Too slow to do on import


def _redact(match: re.Match[str]) -> str:
    return match["keep"] + REDACTED


@functools.lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    """Whether a field or argument of this name is likely to hold a credential."""
    return bool(re.search(rf"(?i)(?:{_SECRET_NAME}|authorization|cookie)(?:_hash)?$", name))


def scrub_data(data: object) -> object:
    """Scrub every string in JSON-like data, and drop those under a secret name."""
    if isinstance(data, str):
        return scrub(data)
    if isinstance(data, list):
        return [scrub_data(item) for item in data]
    if isinstance(data, dict):
        return {
            name: REDACTED if item and is_secret_name(str(name)) else scrub_data(item)
            for name, item in data.items()
        }
    return data


def excerpt(text: str, limit: int = 2000) -> str:
    """The start of `text`, scrubbed, and safe to encode."""
    # Scrubbed before the last cut, which could otherwise leave half a secret unrecognised.
    window = limit + 8192
    clean = scrub(text[:window]).encode(errors="backslashreplace").decode()
    if len(text) <= window and len(clean) <= limit:
        return clean
    return clean[: limit - 1] + "…"
