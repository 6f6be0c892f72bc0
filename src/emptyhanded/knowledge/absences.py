"""How each library says "there is none" with an exception that it also raises for outages."""

from typing import NamedTuple

NOT_THERE = (404, 410)
NOTHING_TO_SEND = (204, 304)


class StatusError(NamedTuple):
    """An exception class, and the attribute that tells an absence from an outage.

    Attributes:
        module: Where the class is imported from.
        bases: The classes that also catch it, as "package.Class".
        raised_by: The last names of the library's calls that raise it.
    """

    module: str
    name: str
    bases: tuple[str, ...]
    raised_by: tuple[str, ...]
    attribute: str
    absent: tuple[int | str, ...]

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


_CHECK = ("raise_for_status",)
_RESPONSE_STATUS = "response.status_code"

STATUS_ERRORS = (
    *(
        StatusError(
            package,
            "HTTPError",
            (f"{package}.RequestException", "builtins.OSError"),
            _CHECK,
            _RESPONSE_STATUS,
            NOT_THERE,
        )
        for package in ("requests", "niquests")
    ),
    # httpx and urllib raise for a 304 as well.
    *(
        StatusError(
            package,
            "HTTPStatusError",
            (f"{package}.HTTPError",),
            _CHECK,
            _RESPONSE_STATUS,
            (304, *NOT_THERE),
        )
        for package in ("httpx", "httpx2")
    ),
    StatusError(
        "urllib.error",
        "HTTPError",
        ("urllib.URLError", "builtins.OSError"),
        ("urlopen", "urlretrieve", "open"),
        "code",
        (304, *NOT_THERE),
    ),
    StatusError(
        "aiohttp", "ClientResponseError", ("aiohttp.ClientError",), _CHECK, "status", NOT_THERE
    ),
    # A HEAD request has no body to name the error, so its code is the status.
    StatusError(
        "botocore.exceptions",
        "ClientError",
        (),
        ("get_object", "head_object", "download_file", "download_fileobj"),
        'response["Error"]["Code"]',
        ("404", "NoSuchKey"),
    ),
    # Only for the programs in `libraries.ANSWER_WITH_STATUS_1`.
    StatusError(
        "subprocess",
        "CalledProcessError",
        ("subprocess.SubprocessError",),
        ("run", "check_output", "check_call", "check_returncode"),
        "returncode",
        (1,),
    ),
)

# The attribute of each library's reply that holds the status.
STATUS_ATTRIBUTES = {
    **dict.fromkeys(("requests", "niquests", "httpx", "httpx2", "curl_cffi"), "status_code"),
    **dict.fromkeys(("aiohttp", "urllib3"), "status"),
}
WITHOUT_RAISE_FOR_STATUS = frozenset({"urllib3"})
