"""These tests need the real libraries and servers, and fail without them. See `.ci/watching`."""

import os

import pytest

os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_PROXY="127.0.0.1")


@pytest.fixture
def postgres_port():
    return int(os.environ["EMPTYHANDED_TEST_POSTGRES_PORT"])


@pytest.fixture
def redis_port():
    return int(os.environ["EMPTYHANDED_TEST_REDIS_PORT"])
