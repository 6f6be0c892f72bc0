import csv
import json

import pytest

from emptyhanded.evals import (
    Arguments,
    Calls,
    Case,
    Contains,
    Exact,
    Fault,
    NeverCalls,
    Suite,
    UsageError,
    load_cases,
)

CASES = [
    Case(
        id="007",
        input="Café\u2028ऑर्डर?",
        faults=[Fault("timeout", tool="orders", once=True)],
        graders=[Contains("no", "12:30"), Calls("a", "b", ordered=True)],
        must_pass=True,
    ),
    Case(id="2", input={"q": [1]}, expected_output="1.10", graders=[Exact(), Arguments("a", x=1)]),
]
RECORDS = [
    {
        "id": "007",
        "input": "Café\u2028ऑर्डर?",
        "faults": [{"kind": "timeout", "tool": "orders", "once": True}],
        "graders": [{"contains": ["no", "12:30"]}, {"calls": ["a", "b"], "ordered": True}],
        "must_pass": True,
    },
    {
        "id": 2,
        "input": {"q": [1]},
        "expected_output": "1.10",
        "faults": None,
        "graders": ["exact", {"arguments": {"a": {"x": 1}}}],
    },
]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
YAML = r"""# Typed as a person would.
- id: 007
  input: "Café\u2028ऑर्डर?"
  faults: {kind: timeout, tool: orders, once: true}
  graders:
    - contains: [no, 12:30]
    - {calls: [a, b], ordered: true}
  must_pass: true
- id: 2
  input: {q: [1]}
  expected_output: 1.10
  graders: [exact, {arguments: {a: {x: 1}}}]
"""
FILES = [
    ("c.jsonl", JSONL),
    ("c.jsonl", "\n" + JSONL.replace("\n", "  \n\n").rstrip()),
    ("c.jsonl", JSONL.replace("\n", "\n\ufeff", 1)),
    ("c.json", json.dumps(RECORDS, indent=2)),
    ("c.yaml", YAML),
    ("C.YML", "schema_version: 1\ncases:\n" + YAML),
    ("c.yaml", YAML.replace("- id: 2", "---\n- id: 2") + "---\n"),
]


def lock(cases):
    return Suite("s", agent=str, cases=cases).lock()


@pytest.mark.parametrize(("name", "text"), FILES, ids=range(len(FILES)))
def test_files_as_people_save_them_give_the_same_cases(tmp_path, name, text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        for newline in ("\n", "\r\n", "\r"):
            (tmp_path / name).write_bytes(text.replace("\n", newline).encode(encoding))
            assert lock(tmp_path / name) == lock(CASES)


GOOD = '{"id": "a", "input": "x"}\n'
BOMB = "- id: a\n  input:\n    k0: &k0 [x, x]\n" + "".join(
    f"    k{n}: &k{n} [*k{n - 1}, *k{n - 1}]\n" for n in range(1, 40)
)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (GOOD, r"the id `a` is already used at .*:1"),
        ('{"id": "b", "inptu": "x"}', "unknown key `inptu`. Did you mean `input`"),
        ('{"id": "b"}', "`input` is missing"),
        ('{"id": "b", "input": "x"\n' + GOOD, "not valid JSON: the object is not closed"),
        ('{"id": "b", "input": "x', "not valid JSON: Unterminated string"),
        ('{"id": "b", "input": "x", "faults": [], "faults": []}', "`faults` is given twice"),
        ('{"id": "b", "input": 1, "faults": {"kind": "timout"}}', "Did you mean `timeout`"),
        ('{"id": "b", "input": 1, "faults": ["timeout"]}', "a fault is written"),
        ('{"id": "b", "input": 1, "graders": [{"contain": "x"}]}', "Did you mean `contains`"),
        ('{"id": "b", "input": 1, "graders": [{"regex": "("}]}', "not a regular expression"),
        ('{"id": "b", "input": 1, "graders": ["regex"]}', "`regex` needs a value"),
        ('{"id": "b", "input": 1, "graders": {"calls": "t", "only": "no"}}', "`only` takes"),
        ('{"id": "b", "input": 1, "must_pass": "false"}', "takes true or false"),
        ('{"id": "b", "input": 1, "schema_version": 2}', "needs a newer release"),
        ('"text"', "expected an object"),
        ('{"id": "b", "input": 1, }', "take out the comma"),
        ("// a note", "JSON has no comments"),
        ("```", "take the Markdown fence out"),
        ('{"id": "b", "input": ' + "[" * 60 + "]" * 60 + "}", "nested more than 50"),
        ('{"id": "b", "input": ' + "[" * 100_000, "nested more than 50"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, message):
    (tmp_path / "c.jsonl").write_text(GOOD + "\n" + line)
    with pytest.raises(UsageError, match=rf"c\.jsonl:3:.*{message}"):
        load_cases(tmp_path / "c.jsonl")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("c.jsonl", b"\n", "holds no cases"),
        ("c.yaml", b"# nothing\n", "holds no cases"),
        ("c.jsonl", GOOD.encode() + '"é"'.encode("latin-1"), ":2: this is not UTF-8"),
        ("c.yaml", b"- id: a\n  input: x\n  input: y\n", ":3: .*`input` is given twice"),
        ("c.yaml", b"- id: a\n  input: x\n- id: b\n  imput: y\n", ":3: unknown key `imput`"),
        ("c.yaml", b"- id: a\n  input: Note: this\n", ":2: this is not valid YAML"),
        ("c.yaml", b"- id: a\n  input: !!python/name:os.getcwd\n", ":2: this is not valid YAML"),
        ("c.yaml", b"- id: a\n  input: \x00\n", ":2: .*control character"),
        ("c.yaml", b"- id: a\n  input: &loop [*loop]\n", ":1: .*more than 100,000 values"),
        ("c.yaml", "- id:\xa0a\n  input: x\n".encode(), ":2: .*no-break space"),
        ("c.yaml", BOMB.encode(), ":1: .*more than 100,000 values"),
        ("c.yaml", b"- " * 2000 + b"x", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UsageError, match=message):
        load_cases(tmp_path / name)


def test_yaml_cases_can_inherit_from_one_another(tmp_path):
    text = "- &a {id: a, input: x}\n- &b {<<: *a, id: b}\n- {<<: *b, id: c}\n"
    (tmp_path / "c.yaml").write_text(text)
    assert [(case.id, case.input) for case in load_cases(tmp_path / "c.yaml")][2] == ("c", "x")


@pytest.mark.parametrize("value", ["order #123", "#123"])
def test_yaml_warns_of_a_value_that_a_comment_cuts(tmp_path, value):
    (tmp_path / "c.yaml").write_text(f"- id: a\n  input: x\n  graders:\n  - contains: {value}\n")
    with pytest.warns(UserWarning, match="reads `#123` as a comment") as caught:
        load_cases(tmp_path / "c.yaml")
    assert [(each.filename, each.lineno) for each in caught] == [(str(tmp_path / "c.yaml"), 4)]


def test_yaml_does_not_warn_of_a_plain_comment(tmp_path, recwarn):
    (tmp_path / "c.yaml").write_text('- id: a # first\n  input: "order #1" #quoted\n')
    assert load_cases(tmp_path / "c.yaml")[0].input == "order #1" and not recwarn


TABLE = [
    ["ID", "Input", "Fault", "Tool", "Contains", "contains", "Never calls", "Must pass", "graders"],
    ["007", 'Café, "big";\nor small?', "Timeout", "orders", "no", "12:30", "a, b", "TRUE", ""],
    ["2", "[1]", "", "", "", "1.10", "", "", '{"arguments": {"a": {"x": 1}}}'],
]
TABLE_CASES = [
    Case(
        id="007",
        input='Café, "big";\nor small?',
        faults=[Fault("timeout", tool="orders")],
        graders=[Contains("no", "12:30"), NeverCalls("a", "b")],
        must_pass=True,
    ),
    Case(id="2", input="[1]", graders=[Contains("1.10"), Arguments("a", x=1)]),
]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "rows",
    [
        TABLE,
        [["Cases, for March"], [], *TABLE],
        [TABLE[0], [""] * 9, TABLE[1], [], TABLE[0], TABLE[2]],
        [["", *row, ""] for row in TABLE],
    ],
    ids=["clean", "title", "gaps", "margins"],
)
def test_tables_as_spreadsheets_save_them_give_the_same_cases(tmp_path, rows, delimiter):
    path = tmp_path / ("c.tsv" if delimiter == "\t" else "C.CSV")
    for encoding, quoting in [("utf-8-sig", csv.QUOTE_MINIMAL), ("utf-16", csv.QUOTE_ALL)]:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
        assert lock(path) == lock(TABLE_CASES)


def test_a_conversation_has_a_column_for_each_turn(tmp_path):
    (tmp_path / "c.csv").write_text("id,turns,turns,grounded\na,Any orders?,Thanks,yes\n")
    (case,) = load_cases(tmp_path / "c.csv")
    assert case.turns == ("Any orders?", "Thanks")
    assert [grader.name for grader in case.graders] == ["invented_data"]


def test_other_columns_are_metadata(tmp_path):
    (tmp_path / "c.csv").write_text("id,input,Notes,Owner,Priority\na,x,from support,Bo,1\n")
    with pytest.warns(UserWarning, match="check nothing: owner, priority$"):
        (case,) = load_cases(tmp_path / "c.csv")
    assert case.metadata == {"notes": "from support", "owner": "Bo", "priority": "1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,Any orders?\n", "has no header"),
        ("id,input\n", "holds no cases"),
        ("id,input,contians\na,x,y\n", "unknown column `contians`. Did you mean `contains`"),
        ('id,input\na,"x\ny"\nb,Hello, any orders?\n', ":4: the cell 'any orders.' is under no"),
        ('id,input\na,"x\nb,y\n', ":2: .*quotation mark is not closed"),
        ("id,input,input\na,x,y\n", ":2: the column `input` is given twice"),
        ("id,input,fault\na,x,timeout\n", ":2: `tool` is missing"),
        ("id,input,faults\na,x,timeout\n", ":2: .*use the columns `fault` and `tool`"),
        ("id,input,must_pass\na,x,maybe\n", ":2: `must_pass` takes true or false"),
        ("id,input\na,é\n", ':2: .*Save the file as "CSV UTF-8"'),
        ("id,input\na," + "x" * 200_000, r":2: .*limit \(131072\)"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tables(tmp_path, text, message):
    (tmp_path / "c.csv").write_bytes(text.encode("cp1252"))
    with pytest.raises(UsageError, match=message):
        load_cases(tmp_path / "c.csv")


def test_a_saved_call_that_failed_with_no_message_is_readable(tmp_path):
    call = {"tool": "orders", "status": "error"}
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "answer": "Hi", "calls": [call]}))
    suite = Suite("s", agent=str, cases=[Case(id="a", input="x", graders=[Contains("Hi")])])
    assert "as in orders: no message was saved" in str(suite.score(tmp_path / "a.jsonl"))
