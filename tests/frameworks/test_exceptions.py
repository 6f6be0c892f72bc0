"""What the wrapper makes of the real exceptions of frameworks and service clients."""

import agent_framework
import anthropic.lib.tools
import celery.exceptions
import github
import httplib2
import livekit.agents
import mcp
import openai
import pydantic_ai.exceptions
import pymongo.errors
import pytest
import requests
import urllib3
from google.api_core import exceptions as google
from mcp.server.mcpserver.exceptions import ResourceError

from emptyhanded import tool


def result_of(error):
    def lookup():
        raise error

    return tool(lookup)()


def diagnosis(action):
    result = tool(action)()
    return result.kind, result.retryable


@pytest.mark.parametrize(
    "signal",
    [
        agent_framework.MiddlewareFailure("stop"),
        agent_framework.MiddlewareTermination(),
        agent_framework.exceptions.UserInputRequiredException([]),
        livekit.agents.StopResponse(),
        mcp.MCPError(-32021, "The client cannot sample."),
        pydantic_ai.exceptions.UsageLimitExceeded("spent"),
        celery.exceptions.Retry(),
    ],
    ids=lambda signal: type(signal).__name__,
)
def test_control_flow_passes_through(signal):
    with pytest.raises(type(signal)):
        result_of(signal)


def test_another_mcp_error_is_a_failure():
    assert result_of(mcp.MCPError(-32603, "Internal error")).status == "error"


@pytest.mark.parametrize(
    "kind", [anthropic.lib.tools.ToolError, livekit.agents.ToolError, ResourceError]
)
def test_a_message_for_the_model_is_kept(kind):
    assert result_of(kind("Give a customer number.")).hint == "Give a customer number."


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (google.InternalServerError("x"), ("upstream", True)),
        (google.BadGateway("x"), ("upstream", True)),
        (google.NotFound("x"), ("not_found", False)),
        (google.Forbidden("The caller does not have permission"), ("permission", False)),
        (google.Forbidden("User Rate Limit Exceeded"), ("rate_limit", True)),
        (github.GithubException(403, {}, {"X-RateLimit-Remaining": "0"}), ("rate_limit", True)),
        (httplib2.ServerNotFoundError("x"), ("upstream", True)),
        (pymongo.errors.CursorNotFound("x", 43), ("upstream", True)),
    ],
    ids=repr,
)
def test_kinds(error, expected):
    result = result_of(error)
    assert (result.kind, result.retryable) == expected


def test_retries_that_ran_out_are_known_by_the_last_status(serve):
    url = serve(lambda handler: handler.reply(int(handler.path[1:]), {}))
    session = requests.Session()
    retry = urllib3.Retry(1, status_forcelist=[429, 503])
    session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
    assert diagnosis(lambda: session.get(f"{url}/429")) == ("rate_limit", True)
    assert diagnosis(lambda: session.get(f"{url}/503")) == ("upstream", True)


def test_a_403_is_a_rate_limit_only_if_the_reply_says_so(serve):
    limited = serve(lambda handler: handler.reply(403, {"message": "API rate limit exceeded"}))
    denied = serve(lambda handler: handler.reply(403, {}))
    assert diagnosis(lambda: requests.get(limited).raise_for_status()) == ("rate_limit", True)
    assert (
        diagnosis(lambda: requests.get(f"{denied}/rate_limit").raise_for_status())[0]
        == "permission"
    )


@pytest.mark.parametrize(("code", "retryable"), [("insufficient_quota", False), ("slow", True)])
def test_waiting_does_not_refill_a_quota(serve, code, retryable):
    url = serve(lambda handler: handler.reply(429, {"error": {"code": code}}))
    client = openai.OpenAI(base_url=url, api_key="test", max_retries=0)
    assert diagnosis(lambda: client.models.list()) == ("rate_limit", retryable)
