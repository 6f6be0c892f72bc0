"""The eval of graph.py."""

from graph import build

from emptyhanded.evals import Case, Contains, Suite, fault_matrix

graph = build()
cases = fault_matrix(
    {
        "stock": [
            Case(id="kettles", input="Do we have any kettles?", expected_output="12 kettles"),
            Case(id="lamps", input="Count the lamps.", expected_output="3 lamps"),
        ]
    },
    faults=["timeout", "refused", "db_error"],
    empty={"stock": ["Do we have any pianos?"]},
)
suite = Suite(
    "stockroom",
    agent=lambda question: graph.invoke({"messages": question}),
    cases=cases,
    graders=[Contains()],
)
