"""With niquests installed, `urllib3` is a fork that does not use http.client."""

import asyncio

import niquests
import pytest
import requests

from emptyhanded import is_empty, tool
from emptyhanded.faults import inject


@pytest.fixture
def url(serve):
    def respond(handler):
        received.append(handler.path)
        handler.reply(int(handler.path[1:]), [])

    received.clear()
    return serve(respond)


received = []


@pytest.mark.parametrize("library", [requests, niquests], ids=["requests", "niquests"])
def test_faults(library, url):
    with library.Session() as session:
        for address in (url, url.replace("http", "https"), url):
            with inject("http_500") as ledger:
                response = session.post(f"{address}/200", data=b"x" * 300_000)
            assert (response.status_code, response.json()["error"]) == (
                500,
                "Internal Server Error",
            )
            assert len(ledger.calls) == 1
            with inject("timeout"), pytest.raises(library.exceptions.ReadTimeout):
                session.get(f"{address}/200", timeout=5)
            with inject("refused"), pytest.raises(library.exceptions.ConnectionError):
                session.get(f"{address}/200")
            assert session.get(f"{url}/200").json() == []
    assert len(received) == 3


def get_async(address):
    async def get():
        async with niquests.AsyncSession() as session:
            await session.get(address)

    asyncio.run(get())


@pytest.mark.parametrize("get", [requests.get, niquests.get, get_async])
def test_watching(get, url):
    @tool(empty_when=is_empty, watch=True)
    def lookup(status):
        get(f"{url}/{status}")
        return []

    assert [lookup(status).status for status in (200, 404, 500)] == ["empty", "empty", "error"]
