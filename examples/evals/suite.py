"""The bundled eval. It is red until `emptyhanded fix` has fixed store.py."""

from pathlib import Path

from agent import answer

from emptyhanded.evals import (
    Case,
    Contains,
    Suite,
    fault_matrix,
    generate_contrast_pairs,
    load_cases,
)

matrix = fault_matrix(
    {
        "orders": [
            Case(id="ada-orders", input="What did Ada order?", expected_output="blue kettle"),
            Case(id="ravi-orders", input="Any orders for Ravi?", expected_output="desk lamp"),
        ],
        "refunds": [
            Case(id="ada-refunds", input="Did Ada get a refund?", expected_output="teapot"),
            Case(id="mei-refunds", input="List the refunds of Mei.", expected_output="scarf"),
        ],
    },
    faults=["timeout", "refused", "db_error"],
)

suite = Suite(
    "shop",
    agent=answer,
    cases=generate_contrast_pairs([*matrix, *load_cases(Path(__file__).with_name("cases.yaml"))]),
    graders=[Contains()],
    stubs={"cancel_order": "The order is cancelled."},
)

if __name__ == "__main__":
    print(suite.run())
