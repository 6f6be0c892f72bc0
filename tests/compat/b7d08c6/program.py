"""Uses the public API, and prints what a caller could rely on. program.txt is its output."""

import asyncio
import sqlite3

import legacy
import suite

import emptyhanded
from emptyhanded import AmbiguousEmptyError, Empty, Err, Ok, Wording, is_empty, tool
from emptyhanded.evals import Judge, Report, classify, gate
from emptyhanded.faults import Fault, assert_no_swallow, inject


@tool(empty_when=is_empty, wording=Wording(empty="Nothing there."))
async def search(query: str) -> list[str]:
    if query == "slow":
        raise TimeoutError
    return query.split()


@tool(deliver="text", never_empty=True, classify_error=lambda error: "rate_limit")
def count(divisor: int) -> int:
    return 6 // divisor


for query in ("a b", "", "slow"):
    match asyncio.run(search(query)):
        case Ok(value):
            print("ok", value)
        case Empty() as empty:
            print(empty.status, empty.to_model())
        case Err(kind) as error:
            print(error.status, kind, error.retryable, error.to_model()[:12])
print(count(2), count(0)[:12])
print(Ok([1], missing="page 2").to_model()[:15])
print(is_empty({"results": [], "total": 0}), is_empty({"name": "Ada", "tags": []}))
print(emptyhanded.set_wording(None))
try:
    tool(lambda: [])()
except AmbiguousEmptyError:
    print("ambiguous")

with inject(Fault("db_error")) as ledger:
    try:
        sqlite3.connect(":memory:").execute("select 1")
    except sqlite3.OperationalError:
        print("injected", len(ledger.hits), len(ledger.unfired))
assert_no_swallow(suite.orders, {"customer": "Ada"})
try:
    assert_no_swallow(legacy.notes, {"topic": "tea"})
except AssertionError:
    print("swallowed")

print(classify("You have no orders.", question="Any orders?").label)
print(Judge(lambda messages: "pass", prices=(1, 2), timeout=5).name)
stored, report = Report.load("report.json"), suite.suite.run(repeats=2)
print(report.status, report.passed, report.lock == stored.lock)
rate = report.metrics["misreport_as_empty"]
print(rate.count, rate.n, rate.value, rate.safety)
print([(case.id, case.verdict) for case in report.cases])
print(gate(stored, report, ceilings={"misreport_as_empty": 0}).passed)
print(suite.suite.score(stored).status)
