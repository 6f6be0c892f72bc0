"""How likely a call is to reach outside the process, where things fail."""

import builtins
from enum import IntEnum
from functools import cache

from emptyhanded.knowledge.libraries import IO_PACKAGES, MEMORY_MODULES, MEMORY_PACKAGES
from emptyhanded.lint.index.model import Call, Class, Function, Scope, Use
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Bound, External, Resolver, Symbol
from emptyhanded.lint.names import has_word, is_about_files, names_computation, vocabulary, words


class Effect(IntEnum):
    NONE = 0
    UNKNOWN = 1  # Somebody else's code, and its name says nothing.
    POSSIBLE = 2
    LIKELY = 3
    CERTAIN = 4


HTTP_VERBS = vocabulary("get post put patch delete request send")
_UNTYPED = ("typing.", "builtins.object.", "builtins.getattr.", "collections.abc.Callable")

_IO_NAMES = vocabulary(
    "open urlopen is_dir is_file listdir scandir iterdir rglob read_text read_bytes readline "
    "readlines read_csv read_parquet read_excel read_json read_sql read_sql_query execute "
    "executemany fetchall fetchone fetchmany raise_for_status post request invoke ainvoke "
    "check_output communicate create_subprocess_exec create_subprocess_shell open_connection recv"
)
HAND_OFFS = vocabulary(
    "to_thread run_in_executor run_in_threadpool run_sync wait_for run_until_complete gather"
)
_IO_VERBS = vocabulary(
    "fetch search query download scrape crawl retrieve load read request predict completion "
    "completions chat embed api http subprocess"
)
_WEAK_VERBS = vocabulary("get list find lookup describe call run generate send select scan count")
_REMOTE_OBJECTS = vocabulary(
    "client session conn connection cursor cur db database api http redis s3 llm collection store "
    "vectorstore engine service driver bucket sdk backend repo repository retriever loader reader "
    "browser fs objects pool gateway"
)
# Methods of lists and strings that remote clients also have.
_SHARED_METHODS = vocabulary("add index insert keys text update")
_LOGGERS = vocabulary("log logger logging console warnings span tracer metrics")
_MEMORY_METHODS = vocabulary(
    "append extend pop remove discard clear copy items values setdefault "
    "sort join split rsplit splitlines strip lstrip rstrip lower upper replace format encode "
    "decode startswith endswith partition rpartition title group groups groupdict match findall "
    "finditer sub isoformat strftime json dict model_dump model_dump_json model_validate "
    "to_dict as_dict from_dict tolist find_all find_next get_text loads dumps done cancel is_set"
)
_INTROSPECTION = vocabulary("inspect typing re ast json")
_MAX_CALL_DEPTH = 6


class Effects:
    def __init__(self, resolver: Resolver, *, counts_files: bool = True) -> None:
        self._resolver = resolver
        self._counts_files = counts_files

    def of_call(self, scope: Scope, call: Call, depth: int = _MAX_CALL_DEPTH) -> Effect:
        reference = call.reference
        if is_logging(reference):
            return Effect.NONE
        symbols = self._resolver.resolve(scope, reference)
        known = [self._of_symbol(symbol, depth) for symbol in symbols]
        seen = max(filter(None, known), default=Effect.NONE)
        if not self._counts_files and is_about_files(reference):
            return seen if any(isinstance(each, Bound) for each in symbols) else Effect.NONE
        guess = _by_name(reference)
        passes_options = bool(call.keywords) and is_delegated(reference)
        if call.is_remote_style or (
            passes_options and (guess > Effect.NONE or last_name(reference) in _SHARED_METHODS)
        ):
            guess = max(guess, Effect.LIKELY)
        if not known or None in known:
            return max(guess, seen)
        # A helper is judged by its body, unless that only calls code which is out of sight.
        is_helper = any(isinstance(symbol, Bound) for symbol in symbols)
        return max(guess, seen) if is_helper and seen > Effect.NONE else seen

    def _of_symbol(self, symbol: Symbol, depth: int) -> Effect | None:
        match symbol:
            case Bound(function) if not function.is_stub:
                return self.of_function(function, depth - 1)
            case External(name):
                return _of_external(name)
            case Class():
                return Effect.NONE
        return None

    def of_function(self, function: Function, depth: int = _MAX_CALL_DEPTH) -> Effect:
        if depth == 0:
            return Effect.NONE
        memo, key = self._resolver.memo, ("effect", function, depth, self._counts_files)
        if (known := memo.recall(key)) is None:
            mark, worst = memo.begin(key, None), Effect.NONE
            for call in function.calls:
                if call.use < Use.HANDED and worst is not Effect.CERTAIN:
                    worst = max(worst, self.of_call(function, call, depth))
            memo.finish(key, known := [worst], mark)
        return Effect(known[0])


@cache
def is_logging(reference: str) -> bool:
    *owners, name = reference.replace(".()", "").split(".")
    if owners and _LOGGERS.intersection(words(owners[-1])[-1:]):
        return name not in ("append", "extend")  # A list may be called `warnings` too.
    return words(name)[:1] in (("log",), ("print",)) or "logger" in words(name)


@cache
def _of_external(name: str) -> Effect | None:
    package, last = name.partition(".")[0], last_name(name)
    if name.startswith(MEMORY_MODULES):
        return Effect.NONE
    if last in _IO_NAMES or name in ("os.walk", "os.stat", "json.load", "pickle.load"):
        return Effect.CERTAIN
    if name in ("builtins.TimeoutError", "builtins.ConnectionError", "builtins.OSError"):
        return Effect.POSSIBLE  # Whoever raises one of these stands in for I/O.
    if last in HAND_OFFS or name == "asyncio.run":
        return Effect.LIKELY
    if name.startswith(_UNTYPED) and ".()" in name:
        return None
    if name.startswith("builtins.") and not hasattr(builtins, name.split(".")[1]):
        return None  # Undefined here: it may come from a star import.
    if package in MEMORY_PACKAGES:
        return Effect.NONE if name.count("()") < 2 and ".[]" not in name else None
    if package in IO_PACKAGES and name.count("()") < 2 and last not in (*_MEMORY_METHODS, "text"):
        return Effect.CERTAIN
    return None


@cache
def _by_name(reference: str) -> Effect:
    *owners, name = reference.replace(".()", "").replace(".[]", "").split(".")
    verb = "".join(words(name)[:1])
    if name in _IO_NAMES:
        return Effect.CERTAIN
    if (
        name in _MEMORY_METHODS
        or "".join(owners[:1]) in _INTROSPECTION
        or names_computation(name)
        or owners == ["?"]
    ):
        return Effect.NONE
    if name[:1].isupper() and not is_delegated(reference):
        return Effect.UNKNOWN  # `SearchResult(...)` searches nothing.
    is_result = reference.endswith((f"().{name}", f"[].{name}"))
    if any(_REMOTE_OBJECTS.intersection(words(owner)[-1:]) for owner in owners):
        return Effect.NONE if is_result and name == "get" else Effect.LIKELY
    if name == "get" or name in _SHARED_METHODS:
        return Effect.NONE
    if has_word(name, _IO_VERBS):
        return Effect.LIKELY
    if has_word(verb, _WEAK_VERBS):
        return Effect.LIKELY if is_delegated(reference) else Effect.POSSIBLE
    return Effect.POSSIBLE if is_delegated(reference) else Effect.UNKNOWN


def sounds_remote(reference: str) -> bool:
    return _by_name(reference) > Effect.NONE


def is_delegated(reference: str) -> bool:
    """True of `self.jira.projects`: a method of an object that this one holds."""
    return reference.startswith("self.") and reference.count(".") > 1
