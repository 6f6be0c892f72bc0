"""Watching beside other libraries that patch the same functions, or that copy the wrapper."""

import subprocess
import sys

import httpx
import pytest
import respx

TOOLS = """
import sqlite3, sys, threading
import httpx, redis, requests
import emptyhanded

url, redis_port = sys.argv[1], int(sys.argv[2])

def attempt(step):
    try:
        step()
    except Exception:
        pass

def lookup(step):
    thread = threading.Thread(target=attempt, args=[step])
    thread.start()
    thread.join()
    return []

def watch():
    global lookup
    lookup = emptyhanded.tool(lookup, empty_when=emptyhanded.is_empty, watch=True)

def check():
    cache = redis.Redis("127.0.0.1", redis_port)
    for step, healthy, failing in [
        (httpx.get, f"{url}/200", f"{url}/500"),
        (requests.get, f"{url}/200", f"{url}/500"),
        (lambda sql: sqlite3.connect(":memory:").cursor().execute(sql), "SELECT 1", "nonsense"),
        (cache.execute_command, "PING", "NONSENSE"),
    ]:
        found = [lookup(lambda: step(each)).status for each in (healthy, failing)]
        assert found == ["empty", "error"], (failing, found)
"""
OPENTELEMETRY = """
from opentelemetry import metrics, trace
from opentelemetry.instrumentation import httpx as a, redis as b, requests as c, sqlite3 as d
from opentelemetry.instrumentation.threading import ThreadingInstrumentor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

spans, reader, provider = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
metrics.set_meter_provider(MeterProvider([reader]))
instrumentors = [
    a.HTTPXClientInstrumentor(), b.RedisInstrumentor(), c.RequestsInstrumentor(),
    d.SQLite3Instrumentor(), ThreadingInstrumentor(),
]

def instrument():
    for each in instrumentors:
        each.instrument()

def verify():
    check()
    assert len(spans.get_finished_spans()) == 8
    for each in instrumentors:
        each.uninstrument()
    check()
"""
SENTRY = """
import sentry_sdk
from sentry_sdk.transport import Transport

class Nowhere(Transport):
    def capture_envelope(self, envelope):
        pass

crumbs = []

def instrument():
    sentry_sdk.init(
        "http://key@sentry.invalid/1",
        transport=Nowhere,
        before_breadcrumb=lambda crumb, hint: crumbs.append(crumb["category"]),
    )

def verify():
    check()
    assert crumbs.count("httplib") >= 4 and "redis" in crumbs, crumbs
"""
SIGNAL = """
watch()
for name, call in {
    "ok": emptyhanded.tool(lambda: [1], deliver="text"),
    "empty": lambda: lookup(int),
    "error": emptyhanded.tool(lambda: TimeoutError("hunter2"), deliver="text"),
    "swallowed": lambda: lookup(lambda: requests.get(f"{url}/429")),
}.items():
    with trace.get_tracer("test").start_as_current_span(name):
        call()
found = [
    (span.attributes["emptyhanded.outcome"], span.attributes.get("error.type"), span.status.is_ok)
    for span in spans.get_finished_spans()
]
assert found == [
    ("ok", None, True), ("empty", None, True),
    ("error", "timeout", False), ("swallowed", "rate_limit", False),
], found
[scope] = [
    each for each in reader.get_metrics_data().resource_metrics[0].scope_metrics
    if each.scope.name == "emptyhanded"
]
[counter] = scope.metrics
counts = {each.attributes["emptyhanded.outcome"]: each.value for each in counter.data.data_points}
assert counter.name == "emptyhanded.tool.calls"
assert counts == {"ok": 1, "empty": 1, "error": 1, "swallowed": 1}, counts
"""
CLOUDPICKLE = """
import subprocess, cloudpickle

async def lookup_async(step):
    attempt(step)
    return []

tools = [
    emptyhanded.tool(each, empty_when=emptyhanded.is_empty, watch=True)
    for each in (lookup, lookup_async)
]
child = '''
import asyncio, pickle, sqlite3, sys
plain, asynchronous = pickle.load(sys.stdin.buffer)
step = lambda: sqlite3.connect(":memory:").execute("nonsense")
assert plain(step).status == asyncio.run(asynchronous(step)).status == "error"
'''
subprocess.run([sys.executable, "-c", child], input=cloudpickle.dumps(tools), check=True)
"""


@pytest.fixture
def run(url, redis_port):
    def run(*parts):
        command = [sys.executable, "-c", "\n".join([TOOLS, *parts]), url, str(redis_port)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]

    return run


@pytest.mark.parametrize("order", ["watch(); instrument()", "instrument(); watch()"])
@pytest.mark.parametrize("neighbour", [OPENTELEMETRY, SENTRY], ids=["opentelemetry", "sentry"])
def test_both_see_every_call_in_either_order(run, neighbour, order):
    run(neighbour, order, "verify()")


def test_the_span_and_the_counter(run):
    run(OPENTELEMETRY, SIGNAL)


def test_cloudpickle(run):
    run(CLOUDPICKLE)


def test_respx(url, swallow):
    with respx.mock:
        respx.get(f"{url}/200").respond(503)
        assert swallow(lambda: httpx.get(f"{url}/200")) == "upstream"
    assert swallow(lambda: httpx.get(f"{url}/200")) == "empty"


def test_respx_first(run):
    run(
        "import respx\n"
        "with respx.mock:\n"
        "    respx.get(f'{url}/200').respond(503)\n"
        "    watch()\n"
        "    assert lookup(lambda: httpx.get(f'{url}/200')).status == 'error'\n"
        "check()"
    )
