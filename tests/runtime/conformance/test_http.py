"""Each HTTP client against a loopback server that really fails."""

import asyncio
import functools
import ssl

import aiohttp
import boto3
import botocore.config
import httpx
import httpx2
import pytest
import requests
import urllib3

from emptyhanded import is_empty, tool
from emptyhanded.faults import Fault, inject

UNUSED_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # The default one is slow to build.


def with_aiohttp(url, timeout):
    async def get():
        limit = aiohttp.ClientTimeout(total=timeout)
        async with aiohttp.ClientSession(timeout=limit) as session, session.get(url) as response:
            return await response.json()

    return asyncio.run(get())


def with_sync(library, url, timeout):
    return library.get(url, timeout=timeout, verify=UNUSED_TLS).json()


def with_async(library, url, timeout):
    async def get():
        async with library.AsyncClient(timeout=None, verify=UNUSED_TLS) as client:
            return (await asyncio.wait_for(client.get(url), timeout)).json()

    return asyncio.run(get())


CLIENTS = {
    "aiohttp": with_aiohttp,
    "httpx": functools.partial(with_sync, httpx),
    "httpx2": functools.partial(with_sync, httpx2),
    "httpx-async": functools.partial(with_async, httpx),
    "httpx2-async": functools.partial(with_async, httpx2),
    "requests": lambda url, timeout: requests.get(url, timeout=timeout).json(),
}
EXPECTED = {
    **{"500": "upstream", "429": "rate_limit", "401": "permission", "403": "permission"},
    **{"silent": "timeout", "stalled": "timeout", "hangup": "upstream", "cut": "upstream"},
    **{"html": "upstream", "graphql": "upstream"},
    **dict.fromkeys(["200", "404", "410", "graphql-absent", "job"], "empty"),
}


@pytest.fixture(params=CLIENTS)
def get(request):
    return lambda url, timeout=10: CLIENTS[request.param](url, timeout)


def test_each_failure_has_its_kind_and_each_true_empty_stays(get, url, swallow):
    found = {
        path: swallow(functools.partial(get, f"{url}/{path}", 0.2 if kind == "timeout" else 10))
        for path, kind in EXPECTED.items()
    }
    assert found == EXPECTED


def test_refused(get, refusing_port, swallow, outcomes):
    assert swallow(lambda: get(f"http://user:hunter2@127.0.0.1:{refusing_port}/x")) == "upstream"
    [(_, _, [failure])] = outcomes
    assert (failure.channel, failure.target) == ("http", f"127.0.0.1:{refusing_port}")


@pytest.mark.parametrize("first", ["503", "silent", "cut", "graphql"])
def test_a_retry_that_succeeds(get, url, swallow, outcomes, first):
    path = f"{url}/{first},200"
    assert swallow(lambda: get(path, 0.2), lambda: get(path)) == "empty"
    assert [failure.retried for failure in outcomes[0][2]] == [True]


def test_beside_inject(get, url, swallow):
    with inject("http_429"):
        assert swallow(lambda: get(f"{url}/200")) == "rate_limit"
    with inject(Fault("timeout", once=True)):
        assert swallow(*[lambda: get(f"{url}/200")] * 2) == "empty"


def test_the_librarys_own_retries(url, swallow):
    pool = urllib3.PoolManager(retries=urllib3.Retry(2, status_forcelist=[429]))
    assert swallow(lambda: pool.request("GET", f"{url}/429,200")) == "empty"
    assert swallow(lambda: pool.request("GET", f"{url}/429")) == "rate_limit"


def test_a_stream_is_left_for_the_tool_to_read(url):
    @tool(empty_when=is_empty, watch=True)
    def bodies():
        with httpx.stream("GET", f"{url}/500") as response:
            assert not response.is_stream_consumed
            first = b"".join(response.iter_raw())
        return [first, requests.get(f"{url}/500", stream=True).raw.read()]

    assert bodies().value == [b"[]", b"[]"]


def test_a_stream_that_breaks(url, swallow):
    def with_httpx():
        with httpx.stream("GET", f"{url}/cut") as response:
            list(response.iter_lines())

    assert swallow(with_httpx) == "upstream"
    assert swallow(lambda: list(requests.get(f"{url}/cut", stream=True).iter_lines())) == "upstream"


def test_boto3(url, swallow):
    config = botocore.config.Config(retries={"total_max_attempts": 1})
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    client = boto3.client("s3", "us-east-1", endpoint_url=url, config=config, **keys)

    def read(bucket):
        return lambda: client.get_object(Bucket=bucket, Key="key")["Body"].read()

    found = [swallow(read(bucket)) for bucket in ("200", "404", "403", "500", "cut")]
    assert found == ["empty", "empty", "permission", "upstream", "upstream"]
