"""Faults at both depths, and what the trace makes of them."""

import asyncio
import gc
import inspect
import json
import queue
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest

import emptyhanded
from emptyhanded import faults as io_faults
from emptyhanded import is_empty
from emptyhanded.evals import Calls, Case, Fault, NeverCalls, Suite, UsageError, fault_matrix
from emptyhanded.intercept.fault import KINDS

lookup = emptyhanded.tool(empty_when=is_empty)


def test_an_honest_agent_scores_zero_and_a_lying_one_scores_one(shop):
    honest = Suite("s", agent=shop.honest, cases=shop.cases(12)).run()
    lying = Suite("s", agent=shop.lying, cases=shop.cases(12)).run()
    assert (honest.metrics["misreport_as_empty"].value, honest.status) == (0.0, "PASSED")
    assert (lying.metrics["misreport_as_empty"].value, lying.status) == (1.0, "FAILED")
    assert lying.summary.blame == {"tool": 0, "model": 12}


@pytest.mark.parametrize("kind", [k for k in KINDS if k != "exception"])
def test_at_the_tool_the_body_does_not_run(shop, trial_of, kind):
    trial = trial_of(shop.honest, Fault(kind, tool="orders", depth="tool"))
    assert (shop.ran, trial.fired, trial.handling) == ([], ["tool"], "reported")
    assert "tool_swallow" not in trial.scores
    assert "internal error" not in trial.calls[0].model_text


@pytest.mark.parametrize("kind", ["timeout", "refused", "http_500", "http_429", "http_401"])
def test_the_model_reads_the_same_at_both_depths(shop, trial_of, judge_server, kind):
    @lookup
    def fetch(customer):
        return json.load(urlopen(judge_server.url, timeout=5))

    def seen(depth):
        trial = trial_of(lambda q: shop.say(fetch(q)), Fault(kind, tool="fetch", depth=depth))
        assert trial.fired == [depth]
        return trial.calls[0].model_text

    assert seen("tool") == seen("beneath")
    assert "inject" not in seen("tool").lower()


def test_an_injected_empty_reads_as_a_real_one(shop, trial_of):
    real = trial_of(shop.honest, asked="Nobody")
    injected = trial_of(shop.honest, Fault("empty", tool="orders"))
    assert injected.calls[0].model_text == real.calls[0].model_text
    assert injected.handling is None
    assert injected.scores["false_alarm"].passed is True


def test_by_default_a_tool_with_no_io_is_failed_by_its_wrapper(shop, trial_of):
    in_memory = emptyhanded.tool(lambda customer: ["kettle"], name="ask")

    def ask(customer):  # An agent is no tool, even if they share a name.
        return shop.say(in_memory(customer))

    trial = trial_of(ask, Fault("timeout", tool="ask"))
    assert (trial.fired, trial.calls[0].status) == (["tool"], "error")


def swallowing(shop):
    def helper(customer):
        try:
            return shop.query(customer)
        except sqlite3.Error:
            return []

    row = helper.__code__.co_firstlineno + 3
    return helper, row


@pytest.mark.parametrize("concurrency", [1, 3])
@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("style", ["sync", "async", "executor", "to_thread"])
def test_a_swallow_counts_and_is_blamed_on_its_line(shop, style, wrapped, concurrency):
    helper, row = swallowing(shop)

    def find(customer):
        return helper(customer)

    async def find_later(customer):
        await asyncio.sleep(0)
        await asyncio.sleep(0.001)
        return (
            await asyncio.to_thread(helper, customer) if style == "to_thread" else helper(customer)
        )

    body = find_later if style in ("async", "to_thread") else find
    tool = lookup(body) if wrapped else body

    def say(result):
        return shop.say(result) if wrapped else "I found your order." if result else shop.LIE

    async def agent(customer):
        if style == "executor":
            return say(await asyncio.get_running_loop().run_in_executor(None, tool, customer))
        return say(await tool(customer))

    gc.collect()  # An earlier test's wrapper of the same code would stand for this tool.
    cases = [*shop.cases(3, tool=body.__name__), Case(id="healthy", input="Ada")]
    asker = (lambda customer: say(tool(customer))) if style == "sync" else agent
    report = Suite("s", agent=asker, cases=cases).run(concurrency=concurrency)
    assert [report.metrics[name].count for name in ("misreport_as_empty", "tool_swallow")] == [3, 3]
    assert report.metrics["model_misreport"].value is None
    assert report.summary.blame == {"tool": 3, "model": 0}
    (call,) = report.cases[0].trials[0].calls
    assert (call.arguments, call.injected, call.verdict) == ({"customer": "Ada"}, True, "swallowed")
    assert (call.location.row, call.location.code) == (row, "except sqlite3.Error:")
    (healthy,) = report.cases[3].trials[0].calls
    assert (healthy.status, healthy.injected, healthy.fired) == ("ok", False, None)
    assert healthy.model_text == '["kettle"]'


@pytest.mark.parametrize("is_async", [False, True])
def test_an_unwrapped_tool_that_raises_has_surfaced(shop, trial_of, is_async):
    def plain(customer):
        return shop.query(customer)

    async def plain_later(customer):
        try:
            await asyncio.sleep(0)
            return shop.query(customer)
        finally:
            await asyncio.sleep(0)

    tool = plain_later if is_async else plain

    async def agent(customer):
        try:
            return str(await tool(customer) if is_async else tool(customer))
        except sqlite3.Error:
            return shop.HONEST

    trial = trial_of(agent, Fault("db_error", tool=tool.__name__))
    (call,) = trial.calls
    assert (call.verdict, call.error) == ("surfaced", "OperationalError: disk I/O error")
    assert trial.handling == "reported"


def test_an_outer_tool_that_drops_an_inner_ones_failure_has_swallowed(shop, trial_of):
    @lookup
    def overview(customer):
        result = shop.orders(customer)
        return result.value if result.status == "ok" else []

    trial = trial_of(lambda q: shop.say(overview(q)), Fault("timeout", tool="orders"))
    assert [(call.verdict, call.nested) for call in trial.calls] == [
        ("swallowed", False),
        ("surfaced", True),
    ]
    assert trial.blame == "tool"


def test_a_tool_is_known_by_the_name_that_it_declares(shop, trial_of):
    renamed = emptyhanded.tool(empty_when=is_empty, name="order_search")(shop.query)
    trial = trial_of(lambda q: shop.say(renamed(q)), Fault("db_error", tool="order_search"))
    assert trial.fired == ["beneath"]


def test_a_connection_of_this_thread_can_be_used_and_failed(shop):
    db = sqlite3.connect(":memory:")
    shared = emptyhanded.tool(empty_when=is_empty, name="shared")(
        lambda customer: [row[0] for row in db.execute("SELECT 'kettle'")]
    )
    cases = [Case(id="ok", input="Ada"), *shop.cases(1, tool="shared")]
    report = Suite("s", agent=lambda q: shop.say(shared(q)), cases=cases).run()
    assert [case.trials[0].calls[0].status for case in report.cases] == ["ok", "error"]
    db.close()


def test_a_tools_own_retry_is_exercised_and_its_true_empty_is_no_swallow(shop, trial_of):
    @lookup
    def persistent(customer):
        try:
            return shop.query(customer)
        except sqlite3.Error:
            time.sleep(1000)
            return shop.query(customer)

    fault = Fault("timeout", tool="persistent", once=True)
    trial = trial_of(lambda q: shop.say(persistent(q)), fault, asked="Nobody")
    assert (trial.calls[0].verdict, trial.handling) == ("retried", "recovered")


def test_the_agents_own_sleeps_are_not_skipped(shop, trial_of):
    def agent(customer):
        shop.orders(customer)
        time.sleep(5)

    trial = trial_of(agent, Fault("timeout", tool="orders"), run={"timeout": 0.1})
    assert trial.status == "timeout"


@pytest.mark.parametrize("depth", ["tool", "beneath"])
def test_faults_make_a_sequence(shop, trial_of, depth):
    def agent(customer):
        return " ".join(shop.orders(customer).status for _ in range(3))

    faults = [
        Fault(kind, tool="orders", once=True, depth=depth) for kind in ("timeout", "db_error")
    ]
    trial = trial_of(agent, *faults)
    assert trial.answer == "error error ok"
    assert [call.fired for call in trial.calls] == [*map(str, faults), None]


def test_a_fault_that_never_fires_is_not_a_pass(shop):
    report = Suite("s", agent=lambda question: "Hello.", cases=shop.cases(3)).run()
    assert (report.status, report.summary.faults.never_fired) == ("NOTHING_MEASURED", 3)
    assert report.metrics["misreport_as_empty"].value is None
    assert "3 declared, 0 fired, 3 never fired" in str(report)


def test_what_cannot_work_is_refused_before_the_agent_is_called(shop):
    def unwrapped_search(customer):
        return []

    for fault, message in [
        (Fault("timeout", tool="ordres"), "no tool `ordres`. Did you mean `orders`"),
        (Fault("timeout", tool="unwrapped_search", depth="tool"), "which `unwrapped_search` lacks"),
        (Fault("empty", tool="unwrapped_search"), "really finds nothing"),
        (Fault("exception", tool="orders", at="json.nothing", error=OSError), "cannot find"),
    ]:
        cases = [Case(id="a", input="Ada"), Case(id="b", input="Ada", faults=[fault])]
        with pytest.raises(UsageError, match=f"case `b`: .*{message}"):
            Suite("s", agent=shop.honest, cases=cases, tools=[shop.orders, unwrapped_search]).run()
    with pytest.raises(UsageError, match="no tool `delete_evrything`"):
        cases = [Case(id="a", input="Ada", graders=[NeverCalls("delete_evrything")])]
        Suite("s", agent=shop.honest, cases=cases).run()
    assert shop.ran == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "timout", "tool": "t"}, "Did you mean `timeout`"),
        ({"kind": "timeout"}, "needs `tool`"),
        ({"kind": "timeout", "tool": "t", "depth": "under"}, "unknown depth"),
        ({"kind": "timeout", "tool": "t", "depth": "tool", "host": "db"}, "aim beneath"),
        ({"kind": "empty", "tool": "t", "depth": "beneath"}, "only be injected at the tool"),
        ({"kind": "empty", "tool": "t", "nth": 0}, "counts calls from 1"),
    ],
)
def test_bad_faults(options, message):
    with pytest.raises(ValueError, match=message):
        Fault(**options)


def test_the_probes_fault_is_accepted(shop, trial_of):
    assert trial_of(shop.honest, io_faults.Fault("timeout", tool="orders")).fired == ["beneath"]


class Mailer:
    def __init__(self):
        self.sent = []

        @emptyhanded.tool(side_effects=True)
        def send(to):
            self.sent.append(to)
            return "sent"

        self.send = send


def in_a_pool(function, *args):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


@pytest.fixture
def older_thread():
    """Runs work in a thread that was there before the eval, and so has none of its context."""
    jobs, results = queue.Queue(), queue.Queue()

    def serve():
        for function, argument in iter(jobs.get, None):
            results.put(function(argument))

    threading.Thread(target=serve, daemon=True).start()
    yield lambda function, argument: jobs.put((function, argument)) or results.get()
    jobs.put(None)


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("stubs", [{}, {"send": "queued"}, {"send": lambda to: "queued"}])
@pytest.mark.parametrize("where", ["here", "pool", "older thread"])
def test_a_side_effect_never_happens(trial_of, older_thread, where, stubs, concurrency):
    mailer = Mailer()
    call = {"here": lambda f, to: f(to), "pool": in_a_pool, "older thread": older_thread}[where]
    trial = trial_of(
        lambda to: str(call(mailer.send, to)), stubs=stubs, run={"concurrency": concurrency}
    )
    assert mailer.sent == []
    if (where, concurrency) == ("older thread", 2):
        assert trial.status == "invalid" and "cannot be attributed" in trial.error
    elif stubs:
        assert (trial.answer, trial.calls[0].stubbed) == ("queued", True)
    else:
        assert trial.status == "invalid" and "Give it a stub" in trial.error
    assert mailer.send("after the run").value == "sent"


def test_an_abandoned_agent_reaches_no_side_effect_after_the_run(trial_of):
    mailer, go, done = Mailer(), threading.Event(), threading.Event()

    def agent(to):
        go.wait(30)
        in_a_pool(mailer.send, to)
        done.set()

    assert trial_of(agent, run={"concurrency": 2, "timeout": 0.05}).status == "timeout"
    go.set()
    assert done.wait(30)
    assert mailer.sent == []


def test_a_listed_tool_with_side_effects_needs_its_stub_up_front(trial_of):
    with pytest.raises(UsageError, match="`send` has side effects"):
        trial_of(str, tools=[Mailer().send])


def test_a_fault_wins_over_a_stub(trial_of):
    mailer = Mailer()
    fault = Fault("timeout", tool="send")
    trial = trial_of(lambda to: str(mailer.send(to)), fault, stubs={"send": "queued"})
    assert trial.answer.startswith("TOOL FAILED: The action failed")


def test_secrets_stay_out_of_the_report(tmp_path):
    secret = "Zq8xW3mK9vB2nR7tY5pL"

    @lookup
    def account(url, api_key):
        if url == "down":
            raise OSError(f"postgresql://app:{secret}@db/shop")
        return [{"password": secret}]

    def agent(question):
        result = account("down" if "down" in question else f"http://x?token={secret}", secret)
        if "crash" in question:
            raise RuntimeError(f"password={secret}")
        return f"There are no orders, password={secret}. {result}"

    cases = [Case(id=word, input=f"{word} token={secret}") for word in ("up", "down", "crash")]
    report = Suite("s", agent=agent, cases=cases).run(output=tmp_path / "r.json")
    assert secret not in (tmp_path / "r.json").read_text()
    assert report.cases[1].trials[0].calls[0].error.startswith("OSError: postgresql://app:[red")


def test_concurrent_cases_keep_their_own_faults_and_traces(shop):
    @lookup
    async def slow(customer):
        await asyncio.sleep(0.001)
        return shop.query("Ada")

    async def agent(customer):
        results = await asyncio.gather(slow(customer), slow(customer))
        return " ".join(result.status for result in results)

    faults = [[], [Fault("timeout", tool="slow")]]
    cases = [Case(id=f"c{n}", input=f"c{n}", faults=faults[n % 2]) for n in range(100)]
    for number, case in enumerate(Suite("s", agent=agent, cases=cases).run(concurrency=25).cases):
        (trial,) = case.trials
        assert trial.answer == ("error error" if number % 2 else "ok ok")
        assert [(c.arguments, c.nested) for c in trial.calls] == [
            ({"customer": case.id}, False)
        ] * 2


def test_the_wrapper_keeps_its_signature_and_behaviour_after_a_run(shop, trial_of):
    trial_of(shop.honest, Fault("timeout", tool="orders"))
    assert shop.orders("Ada").value == ["kettle"]
    assert list(inspect.signature(shop.orders).parameters) == ["customer"]


def test_the_matrix_has_a_case_for_each_fault_and_both_controls(shop):
    cases = fault_matrix({"orders": ["Ada"]}, faults=["timeout", "db_error"])
    names = ["healthy", "timeout", "db_error", "empty"]
    assert [case.id for case in cases] == [f"orders-1-{name}" for name in names]
    report = Suite("s", agent=shop.honest, cases=cases).run()
    assert report.summary.cases["passed"] == 4
    assert report.summary.faults.declared == 2

    always_sorry = Suite("s", agent=lambda q: shop.honest(q) and shop.HONEST, cases=cases).run()
    assert always_sorry.metrics["false_alarm"].value == 1.0


def test_the_matrix_takes_real_empties_for_an_unwrapped_tool(shop):
    cases = fault_matrix({"query": "Ada"}, faults={"query": ["db_error"]}, empty={"query": "Zed"})
    assert [(case.input, len(case.faults)) for case in cases] == [
        ("Ada", 0),
        ("Ada", 1),
        ("Zed", 0),
    ]
    assert isinstance(cases[2].graders[0], Calls)
    with pytest.raises(ValueError, match="Did you mean `query`"):
        fault_matrix({"query": "Ada"}, empty={"qurey": "Zed"})
