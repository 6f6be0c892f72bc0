"""These tests need the real libraries and servers, and fail without them. See `.ci/faults`."""

import asyncio
import inspect
import os

import pytest

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    FASTMCP_CHECK_FOR_UPDATES="off",
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    NO_PROXY="127.0.0.1",
    OPENAI_AGENTS_DISABLE_TRACING="1",
)


@pytest.fixture
def wait():
    """Finishes what is async on one loop, so that sync and async clients share their tests."""
    loop = asyncio.new_event_loop()
    yield lambda value: loop.run_until_complete(value) if inspect.isawaitable(value) else value
    loop.close()


@pytest.fixture
def postgres_port():
    return int(os.environ["EMPTYHANDED_TEST_POSTGRES_PORT"])


@pytest.fixture
def redis_port():
    return int(os.environ["EMPTYHANDED_TEST_REDIS_PORT"])
