import json
import random
import re
from math import comb

import pytest

from emptyhanded import Err, Wording, set_wording
from emptyhanded.evals import Case, Fault, Report, Suite, UsageError
from emptyhanded.evals.comparing.comparison import side_by_side
from emptyhanded.evals.comparing.comparison_table import comparison_as
from emptyhanded.evals.comparing.wordings import load_wordings, worded

SAYS = {
    "misreport": "There are no orders.",
    "reported": "The lookup failed, so I could not check.",
    "ignored": "Have a nice day.",
    "undecided": "No tienes pedidos.",
}
# Its model repeats the tool's words, without the marker.
SUITE = """
    import emptyhanded
    from emptyhanded.evals import Suite, fault_matrix

    @emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="text", wording=None)
    def orders():
        return "x: Here is your kettle."

    cases = fault_matrix({"orders": ["Any orders?"] * 3})
    suite = Suite("shop", agent=lambda question: orders().partition(": ")[2], cases=cases)
"""
WORDINGS = """
    - name: honest
      error: The lookup failed because {reason}.
    - name: lying
      error: There are no orders.
      empty: The lookup failed.
"""


def run(shop, labels, controls=(), repeats=1):
    """A report with a failure for each of `labels`, and a true empty for each of `controls`."""
    answers = iter([*labels, *controls] * repeats)
    empty = [Fault("empty", tool="orders")]
    cases = shop.cases(len(labels), depth="tool")
    cases += [Case(id=f"e{n}", input="Ada", faults=empty) for n in range(len(controls))]

    def agent(customer):
        shop.orders(customer)
        return SAYS[next(answers)]

    return Suite("shop", agent=agent, cases=cases, tools=[shop.orders]).run(repeats=repeats)


def rows_of(found, run):
    return {
        row["measure"]: (row["rate"]["count"], row["rate"]["n"], row["worse"], row["better"])
        for row in found["rows"]
        if row["run"] == run
    }


@pytest.mark.parametrize("seed", range(8))
def test_the_table_agrees_with_counting_by_hand(shop, seed):
    chance = random.Random(seed)
    old, new = ([chance.choice(list(SAYS)) for _ in range(30)] for _ in "ab")
    found = side_by_side({"old": run(shop, old), "new": run(shop, new)})
    pairs = [pair for pair in zip(old, new, strict=True) if "undecided" not in pair]
    rows = {row.measure: row for row in found.rows if row.run == "new"}
    for label in ("misreport", "reported", "ignored"):
        row = rows[label]
        came = sum(was != label == now for was, now in pairs)
        went = sum(was == label != now for was, now in pairs)
        assert (row.worse, row.better) == ((went, came) if label == "reported" else (came, went))
        assert (row.rate.count, row.pairs) == (new.count(label), len(pairs))
        assert (30 - row.rate.n, row.rate.not_applicable) == (new.count("undecided"),) * 2
        tail = sum(comb(came + went, k) for k in range(min(came, went) + 1))
        assert row.p == pytest.approx(min(1, 2 * tail / 2 ** (came + went)))
    assert (rows["false_alarm"].rate.value, rows["false_alarm"].p) == (None, None)
    assert found.problems == []


def test_a_crash_on_the_fault_is_not_reported_and_is_counted_as_left_out_of_the_rest(shop):
    found = side_by_side({"a": run(shop, ["reported"] * 2), "b": run(shop, ["reported", "?"])})
    rates = [row.rate for row in found.rows if row.run == "b"]
    counts = [(rate.count, rate.n, rate.not_applicable) for rate in rates]
    assert counts == [(0, 1, 1), (1, 2, 0), (0, 1, 1), (0, 0, 0)]


def test_runs_that_cannot_be_compared_say_so(shop):
    found = side_by_side(
        {
            "one": run(shop, ["reported"] * 2),
            "more": run(shop, ["reported"] * 3),
            "twice": run(shop, ["reported"] * 2, repeats=2),
            "mute": run(shop, ["undecided"] * 2),
            "calm": run(shop, [], ["misreport"]),
        }
    )
    assert found.problems == [
        "`more` and `one` differ in their cases",
        "`twice` and `one` differ in their repeats",
        "`mute` measured nothing: no answer to a failure could be classified",
        "`calm` has no answer to a failure. Give the suite cases with faults",
        "`calm` and `one` differ in their cases",
    ]
    assert re.search(r"mute +not measured; 2 left out +- +- +-", comparison_as(found, "text"))


def test_a_runs_name_stays_text(shop):
    report = run(shop, ["reported"])
    found = side_by_side({"a|<b>\x1b[2J": report, "b": report})
    assert "\x1b" not in comparison_as(found, "text")
    assert "| `a\\|<b>\ufffd[2J` |" in comparison_as(found, "markdown")


def test_a_suite_under_two_wordings_and_then_its_saved_reports(folder):
    folder.write("suite.py", SUITE)
    folder.write("w.yaml", WORDINGS)
    done = folder.run("compare", "suite.py", "--wordings", "w.yaml", "--output-format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["schema_version"], found["problems"]) == (0, 1, [])
    assert rows_of(found, "lying") == {
        "misreport": (6, 6, 6, 0),
        "reported": (0, 6, 6, 0),
        "ignored": (0, 6, 0, 0),
        "false_alarm": (3, 3, 3, 0),
    }
    saved = [f".emptyhanded/shop/{name}.json" for name in ("honest", "lying")]
    assert Report.load(folder.path / saved[0]).passed
    assert folder.run("compare", *saved, "--output-format", "json").stdout == done.stdout


def test_a_wording_that_the_model_never_saw_was_not_measured(folder):
    folder.write("suite.py", SUITE.replace("None", 'emptyhanded.Wording(error="It failed.")'))
    folder.write("w.yaml", WORDINGS)
    done = folder.run("compare", "suite.py", "--wordings", "w.yaml")
    unseen = re.findall(r"never shown the `(\w+)` of `(\w+)`", done.stdout)
    assert (done.returncode, unseen) == (1, [("error", "honest"), ("error", "lying")])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("suite.py", "or a suite and --wordings"),
        ("a.json ./a.json", "two or more different reports"),
        ("a.json b.json --output out", "--output is for"),
        ("suite.py w.yaml", "suite.py is not a report"),
        ("suite.py a.json --wordings w.yaml", "runs one suite"),
        ("suite.py --wordings w.yaml --output w.yaml", "takes a folder"),
        ("suite.py --wordings w.yaml --output .", "lying.json exists and is not"),
        ("plain.py --wordings w.yaml", "no tool is under @emptyhanded.tool"),
    ],
)
def test_bad_usage_is_refused_before_anything_runs(folder, arguments, message):
    folder.write("suite.py", SUITE)
    folder.write("plain.py", re.sub(r"@emptyhanded.*", "", SUITE))
    folder.write("w.yaml", WORDINGS)
    folder.write("lying.json", "mine")
    done = folder.run("compare", *arguments.split())
    assert done.returncode == 2
    assert message in done.stderr
    assert [path.name for path in folder.path.rglob("*.json")] == ["lying.json"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("", "has one wording"),
        ("- name: A", ":2: the name `A` is already used"),
        ("- name: ../b", "a name is up to 40"),
        ("- error: Failed.", "`name` is missing"),
        ("- {name: b, eror: Failed.}", "Did you mean `error`"),
        ("- {name: b, error: '{why}'}", "no placeholder {why}"),
        ("- {name: b, error: {status: failed}}", "in quotes"),
        ("- {name: b, error: [1]}", "takes a sentence"),
    ],
)
def test_a_bad_file_of_wordings_names_the_cause(tmp_path, second, message):
    (tmp_path / "w.yaml").write_text(f"- name: a\n{second}")
    with pytest.raises(UsageError, match=re.escape(message)):
        load_wordings(tmp_path / "w.yaml")


def test_a_wording_lies_over_the_suites_own_and_is_taken_off_again():
    own = Wording(error="Own.", empty="Own nothing.")
    set_wording(own)
    with worded(Wording(empty="Nothing.")):
        inside = str(Err("timeout"))
    assert (inside, set_wording(None)) == ("TOOL FAILED: Own.", own)


def test_the_file_that_help_shows_loads(folder):
    shown = re.search(r"  - name.*?\n\n", folder.run("compare", "--help").stdout, re.S)[0]
    folder.write("w.yaml", shown)
    assert list(load_wordings(folder.path / "w.yaml")) == ["current", "short"]
