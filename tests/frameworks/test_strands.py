"""What Strands makes of each result."""

import pytest
import strands

import emptyhanded


@pytest.mark.parametrize(
    ("outcome", "status", "text"),
    [
        ([7], "success", "[7]"),
        ([], "success", "NO RESULTS"),
        (TimeoutError(), "error", "TOOL FAILED"),
    ],
)
def test_only_a_failure_has_the_error_status(outcome, status, text):
    @strands.tool
    @emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="strands")
    def orders(customer: str) -> list[int]:
        """List orders."""
        return outcome

    agent = strands.Agent(tools=[orders])
    result = agent.tool.orders(customer="Ada")
    assert result["status"] == status
    assert result["content"][0]["text"].startswith(text)
