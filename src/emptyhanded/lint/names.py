"""What names and messages say. The linter has no types to go by, so it reads as a reviewer does."""

import re
from functools import cache

from emptyhanded.knowledge.fields import (
    ERROR_FIELDS,
    ERROR_WORDS,
    EXIT_STATUS_FIELDS,
    EXPLICIT_HTTP_FIELDS,
    HTTP_STATUS_FIELDS,
    SUCCESS_FIELDS,
    SUCCESS_WORDS,
    flat_name,
)
from emptyhanded.knowledge.phrases import claims_absence

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_ERROR_CLASS = re.compile(r"Err|Exception|Fail|Invalid|Unavailable|Timeout|BadRequest|Forbidden")
_RESULT_CLASS = re.compile(r"(Results?|Response|Page|List|Output|Collection|Hits|Matches)$")
_MACHINERY = re.compile(r"Config|Settings|Options|Client|Default|State|Stat(us|s)$|^Http|(er|or)$")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each gives an empty collection with no argument, or with an empty one.
COLLECTORS = vocabulary(
    "list dict set frozenset tuple sorted reversed iter enumerate zip deque OrderedDict Counter "
    "DataFrame Series array asarray chain islice"
)
PASS_THROUGH = vocabulary("dumps copy deepcopy str repr jsonify")
SAME_EMPTINESS = vocabulary(
    "copy items keys values strip rstrip lstrip decode encode lower upper to_dict to_json tolist "
    "model_dump model_dump_json dict json to_string to_markdown"
)
BODY_READERS = vocabulary("json text read aread decode raise_for_status result")
SPLITTERS = vocabulary("split splitlines findall")
DECODERS = vocabulary("json loads fromstring parse eval soup")
CACHING = vocabulary("cache cached memoize")
SPREADING = vocabulary("extend update")
MUTATORS = SPREADING | vocabulary("append appendleft add insert setdefault")

_READING = vocabulary(
    "get fetch find load read list lookup look search query count retrieve extract scrape crawl "
    "download select ask recall browse describe scan collect discover"
)
_CONNECTIONS = vocabulary("client conn connection")
_READY = re.compile(
    r"(?<!dis)(connected|authenticated|logged in|online|reachable|ping|api key|credentials)$"
    r"|^(ensure|check|test|try) (connect|connection|auth|login)$|^connect$"
)
_GRAPHQL = re.compile(r"/graphql\b|^variables$")
_LOCAL_STORES = CACHING | vocabulary("config configuration settings preferences prefs env state")
_LOADING = vocabulary("refresh reload populate sync")
_FILE_WORDS = vocabulary("open read readable load file dir stat iterdir listdir glob rglob")
_ABOUT_DATA = vocabulary("exists empty dir directory file data content next more valid enabled")
_RAISING = vocabulary("raise reraise abort throw fail die")
_ANY_FAILURE = vocabulary("if error errors failed failure not ok needed")
_DEFAULTS = vocabulary("default fallback otherwise")
_EXISTENCE = vocabulary("exists exist has contains")
_WRITING = vocabulary(
    "add append save store write put post set update upsert insert create delete remove drop "
    "move modify push clear send publish upload refresh register close start stop init"
    " connect apply migrate"
)
_COMPUTING = vocabulary(
    "as to from is has parse format convert build make validate normalize serialize deserialize "
    "render clean sanitize strip merge sort filter match compile compute calculate encode decode "
    "split escape truncate coerce"
)
_VERBS = _READING | _WRITING | _COMPUTING
_NOT_PLURAL = vocabulary(
    "status details params args kwargs stats metrics settings options headers contents analysis "
    "credentials res attrs alias series canvas"
)


@cache
def words(name: str) -> tuple[str, ...]:
    """Split `getHTTPStatus` or `get_http_status` into lowercase words."""
    return tuple(word.lower() for word in _WORD.findall(name))


def has_word(name: str, wanted: frozenset[str]) -> bool:
    """Also true of the `aget` and `asearch` spellings of async methods."""
    found = words(name)
    return not wanted.isdisjoint(found) or bool(found and found[0].removeprefix("a") in wanted)


@cache
def is_status_field(name: str) -> bool:
    groups = (HTTP_STATUS_FIELDS, EXIT_STATUS_FIELDS, ERROR_FIELDS, SUCCESS_FIELDS)
    return any(flat_name(name) in group for group in groups)


def status_field_of(variable: str) -> str:
    """Return the field that a variable such as `fetch_error` or `ok` stands for, if any."""
    last = "".join(words(variable)[-1:])
    return variable if is_status_field(variable) else last if last in ERROR_FIELDS else ""


def is_explicit_status_field(name: str) -> bool:
    """True of `status_code` and `returncode`, which only a reply has."""
    return flat_name(name) in EXPLICIT_HTTP_FIELDS or flat_name(name) in EXIT_STATUS_FIELDS


def spells_empty(text: str) -> bool:
    """True of "[]", and of a JSON object written out around it."""
    return text.strip() in ("[]", "{}") or (text.startswith("{") and "[]" in text)


@cache
def names_error(name: str) -> bool:
    return not ERROR_WORDS.isdisjoint(words(name))


@cache
def names_nothing(name: str) -> bool:
    """True of `Empty`, `empty_page` and `no_results`."""
    is_empty = "empty" in words(name) and not {"is", "non", "not"}.intersection(words(name))
    return is_empty or claims_absence(" ".join(words(name)))


def names_error_class(name: str) -> bool:
    return bool(_ERROR_CLASS.search(name))


def names_holder(name: str) -> bool:
    return name.endswith(("Result", "Results", "Page", "List", "Collection"))


def names_result_class(name: str) -> bool:
    return bool(_RESULT_CLASS.search(name)) and not names_machinery(name)


def names_machinery(class_name: str) -> bool:
    """True of `Settings` and `Parser`, which hold nothing that was looked up."""
    return bool(_MACHINERY.search(class_name))


def names_predicate(name: str) -> bool:
    return "".join(words(name)[:1]) in ("is", "has", "should", "can", "looks")


@cache
def names_readiness(reference: str) -> bool:
    """True of `is_connected()`, `self.client` and `API_KEY`: without them no lookup can be made."""
    said = words(reference.removesuffix(".()").rpartition(".")[2])
    is_held = not reference.endswith(")") and said[-1:] and said[-1] in _CONNECTIONS
    return bool(is_held or _READY.search(" ".join(said)))


def names_state_check(reference: str) -> bool:
    """True of `store.is_ready()`, but not `path.is_dir()` or `page.has_rows()`: those are data."""
    owner, _, name = reference.removesuffix(".()").rpartition(".")
    is_about_data = is_plural(name) or has_word(name, _ABOUT_DATA)
    return bool(owner) and reference.endswith(")") and names_predicate(name) and not is_about_data


def mentions_graphql(text: str) -> bool:
    return len(text) < 2_000 and bool(_GRAPHQL.search(text))


def names_local_store(name: str) -> bool:
    """True of settings and caches, where empty means "use the defaults" or "look it up"."""
    return not _LOCAL_STORES.isdisjoint(words(name))


@cache
def is_about_files(reference: str) -> bool:
    name = reference.rpartition(".")[2]
    return has_word(name, _FILE_WORDS) or names_local_store(name)


@cache
def names_raising(name: str) -> bool:
    """True of `raise_error` and `raise_if_failed`, but not of `raise_if_unauthorized`."""
    said = set(words(name))
    is_selective = "if" in said and not said <= _RAISING | _ANY_FAILURE
    return bool(said & _RAISING) and not is_selective


def names_default(name: str) -> bool:
    return has_word(name, _DEFAULTS) or name == "on_error"


def names_success(name: str) -> bool:
    return bool(words(name)) and words(name)[-1] in SUCCESS_WORDS


def names_reply(name: str) -> bool:
    return words(name)[-1:] in (("response",), ("resp",), ("reply",))


def names_lookup(function_name: str) -> bool:
    return has_word(function_name, _READING) and not names_write(function_name)


def names_loader(function_name: str) -> bool:
    is_named = names_lookup(function_name) or has_word(function_name, _LOADING)
    return is_named and not names_local_store(function_name)


def names_computation(function_name: str) -> bool:
    return "".join(words(function_name)[:1]) in _COMPUTING


@cache
def names_write(function_name: str) -> bool:
    """Go by the first verb, which may follow a prefix, as in `jira_create_issue`."""
    verbs = (word for word in words(function_name) if has_word(word, _VERBS))
    return has_word(next(verbs, ""), _WRITING)


def names_existence_check(function_name: str) -> bool:
    return has_word(function_name, _EXISTENCE) and "ensure" not in words(function_name)


def is_plural(name: str) -> bool:
    last = "".join(words(name)[-1:])
    return last == "list" or (
        last.endswith("s") and not last.endswith(("ss", "us")) and last not in _NOT_PLURAL
    )
