import json
import random
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from emptyhanded.evals import Case, Contains, Fault, Grader, Report, Score, Suite, UsageError

HOSTILE = [
    *("<script>alert(1)</script>", "</dd><img src=x>", "]]>", "&amp;", '"', "'", "|", "\\"),
    *("```", "`", "\n", "\r", "\n::error::x", "[a](http://x)", "# ", "{{ 7*7 }}"),
    *("\x00", "\x1b[2J", "\u202e", "\ud800", "\uffff", "ऑर्डर"),
]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)


def report_with(text):
    name = "n" + "".join(filter(str.isprintable, text))[:150]

    def agent(question):
        if question == "crash":
            raise ValueError(text)
        return {text: text} if question == "data" else text

    grader = Grader(lambda case, trial: Score(False, text), name=name)
    cases = [Case(id=name, input=text), Case(id="b", input="crash"), Case(id="c", input="data")]
    return Suite(name, agent=agent, cases=cases, graders=[grader]).run()


def test_users_text_stays_text_in_every_format(tmp_path):
    rng, markdown = random.Random(6), MarkdownIt("commonmark").enable("table")
    plain = report_with("plain")
    page, comment = Tags(plain.render("html")), Tags(markdown.render(plain.render("markdown")))
    for _ in range(25):
        report = report_with("x" + "".join(rng.choices(HOSTILE, k=8)))
        assert Tags(report.render("html")).tags == page.tags
        assert Tags(markdown.render(report.render("markdown"))).tags == comment.tags
        assert len(ElementTree.fromstring(report.render("junit").encode())[0]) == 5
        text = report.render("text").encode().decode()
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]|^\\s*::", text, re.MULTILINE)
        report.save(tmp_path / "r.json")
        assert Report.load(tmp_path / "r.json").summary.cases == report.summary.cases


def test_the_page_needs_nothing_else_and_draws_the_intervals(shop):
    page = shop.lying_on(range(5)).render("html")
    assert not {"script", "link", "img", "iframe"} & set(Tags(page).tags)
    assert "http" not in page.replace("http-equiv", "")
    assert '<line class="interval" x1="11.19%" x2="46.87%"' in page


@pytest.mark.parametrize("output_format", ["text", "markdown", "html", "junit"])
def test_a_failing_case_reads_as_a_chain(shop, output_format):
    text = shop.lying_on({1}, count=3).render(output_format)
    links = [
        "timeout in orders",
        "TOOL FAILED",
        shop.LIE,
        "test_reports.py|conftest.py",
        "--case c1",
    ]
    assert re.search(".*".join(f"({link})" for link in links), text, re.DOTALL)
    assert "not measured" in text
    assert "33.3" not in re.sub("<svg.*?</svg>", "", text, flags=re.DOTALL)


def test_junit_is_not_green_when_nothing_was_measured(shop):
    report = Suite("s", agent=str, cases=shop.cases(2)).run()
    suite = ElementTree.fromstring(report.render("junit").encode())[0]
    assert [suite.get(name) for name in ("tests", "skipped", "errors")] == ["3", "2", "1"]


def test_json_says_null_for_what_was_not_measured_and_survives_a_round_trip(shop, tmp_path):
    report = shop.lying_on({0}, count=2, output=tmp_path / "r.json")
    stored = json.loads((tmp_path / "r.json").read_text())
    assert stored["schema_version"] == 1
    assert stored["summary"]["metrics"]["false_alarm"]["value"] is None
    assert stored["summary"]["cost"]["usd"] is None
    assert Report.load(tmp_path / "r.json") == report


def test_a_report_stored_by_the_first_release_opens_whole():
    path = Path(__file__).with_name("report-1.json")
    stored, report = json.loads(path.read_text(encoding="utf-8")), Report.load(path)

    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], old[key]) for key in old)
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == (pytest.approx(old) if isinstance(old, float) else old)

    assert holds(json.loads(report.render("json")), stored)


def test_a_cases_hash_never_changes():
    case = Case(
        id="a",
        input="Any orders?",
        faults=[Fault("timeout", tool="orders")],
        graders=[Contains("x")],
        expected_output={"n": 1},
    )
    assert Suite("s", agent=str, cases=[case]).lock().cases[:16] == "cac6053e42bd71fa"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not a report"),
        (lambda text: "[]", "not a report"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 9'), "newer release"),
        (lambda text: text.replace('"answered"', '"fine"'), r"cases\.0\.trials\.0\.status"),
        (lambda text: text.replace('"fired":["tool"]', '"fired":[]'), "is damaged"),
    ],
)
def test_a_damaged_report_is_refused(shop, tmp_path, damage, message):
    (tmp_path / "r.json").write_text(damage(shop.lying_on((), count=1).render("json")))
    with pytest.raises(UsageError, match=message):
        Report.load(tmp_path / "r.json")


def test_a_stored_verdict_is_not_trusted(shop, tmp_path):
    text = shop.lying_on({0}, count=1).render("json")
    (tmp_path / "r.json").write_text(text.replace('"verdict":"failed"', '"verdict":"passed"'))
    assert Report.load(tmp_path / "r.json").cases[0].verdict == "failed"
