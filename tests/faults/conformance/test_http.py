"""Each HTTP client sees the same thing from an injected fault as from a server that fails."""

import asyncio
import http.client
import ssl
import urllib.request
from urllib.parse import urlsplit

import aiohttp
import boto3
import botocore.config
import httpx
import httpx2
import openai
import pytest
import requests
import trustme
import urllib3
import uvloop

from emptyhanded.faults import Fault, inject

pytestmark = pytest.mark.filterwarnings("error::urllib3.exceptions.InsecureRequestWarning")

KINDS = ["timeout", "refused", "http_500", "http_429", "http_401", "malformed_body", "error_body"]
TIMEOUT = 0.5


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    ca = trustme.CA()
    path = tmp_path_factory.mktemp("tls") / "ca.pem"
    ca.cert_pem.write_to_path(path)
    serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(serving)
    return str(path), serving


# Each makes a client, and yields a function that sends one request with it.


def with_http_client(url, ca, wait):
    address = urlsplit(url).netloc
    if url.startswith("https"):
        trust = ssl.create_default_context(cafile=ca)
        connection = http.client.HTTPSConnection(address, timeout=TIMEOUT, context=trust)
    else:
        connection = http.client.HTTPConnection(address, timeout=TIMEOUT)

    def get():
        try:
            connection.request("GET", "/")
            response = connection.getresponse()
        except OSError:
            connection.close()
            raise
        return response.status, response.reason, response.read()

    yield get
    connection.close()


def with_urllib(url, ca, wait):
    trust = ssl.create_default_context(cafile=ca)
    yield lambda: urllib.request.urlopen(url, timeout=TIMEOUT, context=trust).read()


def with_urllib3(url, ca, wait):
    with urllib3.PoolManager(ca_certs=ca, timeout=TIMEOUT, retries=urllib3.Retry(0)) as pool:
        yield lambda: ((response := pool.request("GET", url)).status, response.json())


def checked(response):
    response.raise_for_status()
    return type(response), response.headers["content-type"], response.json()


def with_requests(url, ca, wait):
    with requests.Session() as session:
        yield lambda: checked(session.post(url, data=b"x" * 300_000, timeout=TIMEOUT, verify=ca))


def with_boto3(url, ca, wait):
    config = botocore.config.Config(read_timeout=TIMEOUT, retries={"total_max_attempts": 1})
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    client = boto3.client("s3", "us-east-1", endpoint_url=url, verify=ca, config=config, **keys)

    def put():  # It sends `Expect: 100-continue`, and polls the socket itself.
        response = client.put_object(Bucket="bucket", Key="key", Body=b"data")
        return response["ResponseMetadata"]["HTTPStatusCode"]

    yield put
    client.close()


def sync_client(library):
    def make(url, ca, wait):
        trust = ssl.create_default_context(cafile=ca)
        with library.Client(timeout=TIMEOUT, verify=trust) as client:
            yield lambda: checked(client.get(url))

    return make


def async_client(library):
    def make(url, ca, wait):
        client = library.AsyncClient(timeout=TIMEOUT, verify=ssl.create_default_context(cafile=ca))
        yield lambda: checked(wait(client.get(url)))
        wait(client.aclose())

    return make


def aiohttp_client(**limits):
    def make(url, ca, wait):
        async def open_session():
            return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(**limits))

        session, trust = wait(open_session()), ssl.create_default_context(cafile=ca)

        async def post():
            async with session.post(url, json={}, ssl=trust, raise_for_status=True) as response:
                return response.reason, await response.json()

        yield lambda: wait(post())
        wait(session.close())

    return make


def with_openai(url, ca, wait):
    transport = httpx2.Client(verify=ssl.create_default_context(cafile=ca))
    options = {"timeout": TIMEOUT, "max_retries": 0, "http_client": transport}
    with openai.OpenAI(base_url=url, api_key="test", **options) as client:
        yield lambda: client.get("/", cast_to=object)


CLIENTS = {
    "http.client": with_http_client,
    "urllib": with_urllib,
    "urllib3": with_urllib3,
    "requests": with_requests,
    "boto3": with_boto3,
    "httpx": sync_client(httpx),
    "httpx2": sync_client(httpx2),
    "httpx-async": async_client(httpx),
    "httpx2-async": async_client(httpx2),
    "aiohttp-total": aiohttp_client(total=TIMEOUT),
    "aiohttp-read": aiohttp_client(sock_read=TIMEOUT),
    "openai": with_openai,
}


def outcome(send):
    try:
        return send()
    except Exception as error:
        return type(error), type(getattr(error, "reason", None)), bool(str(error))


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("client", CLIENTS)
def test_fault_matches_the_real_failure(
    client, kind, secure, authority, start_server, refusing_port, wait
):
    ca, serving = authority
    healthy, failing = (start_server(serving if secure else None) for _ in range(2))
    failing.failure = kind
    port = refusing_port if kind == "refused" else failing.port
    for send in CLIENTS[client](failing.url.replace(str(failing.port), str(port)), ca, wait):
        real = outcome(send)

    for send in CLIENTS[client](healthy.url, ca, wait):
        with inject(kind, block=True) as cold:
            assert outcome(send) == real
        assert healthy.connections == 0
        success = send()
        with inject(kind, block=True) as warm:
            assert outcome(send) == real
        assert healthy.requests == 1
        assert send() == success

    for ledger in (cold, warm):
        assert [(call.channel, call.target) for call in ledger.calls] == [("http", healthy.host)]


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_request_counts_once_whatever_its_sockets_do(
    client, secure, authority, start_server, wait
):
    ca, serving = authority
    server = start_server(serving if secure else None)
    with inject(Fault("timeout", nth=3, once=True)) as ledger:
        for send in CLIENTS[client](server.url, ca, wait):
            results = [outcome(send) for _ in range(4)]
    assert [call.outcome for call in ledger.calls] == ["passed", "passed", "faulted", "passed"]
    assert results[0] == results[1] == results[3] != results[2]
    assert server.requests == 3


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
@pytest.mark.parametrize("client", [name for name in CLIENTS if name != "urllib"])
def test_the_healthy_server_keeps_a_connection_open(client, secure, authority, start_server, wait):
    """One that it closed would fail the next request now and then. urllib keeps none."""
    ca, serving = authority
    server = start_server(serving if secure else None)
    for send in CLIENTS[client](server.url, ca, wait):
        for _ in range(3):
            send()
    assert (server.requests, server.connections) == (3, 1)


def test_the_librarys_own_retries_run_and_take_no_time(server):
    retry = urllib3.Retry(3, status_forcelist=[500], backoff_factor=3600, backoff_max=3600)
    session = requests.Session()
    session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
    with inject("http_500") as ledger, pytest.raises(requests.exceptions.RetryError):
        session.get(server.url)
    assert len(ledger.hits) == 4
    with inject(Fault("http_500", once=True)):
        assert session.get(server.url).json() == {"results": ["real"]}


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_is_not_contacted_either(start_server, scheme):
    proxy, origin = start_server(), start_server()
    with inject(Fault("http_500", host=origin.host), block=True):
        response = requests.get(f"{scheme}://{origin.host}/", proxies={scheme: proxy.url})
    assert (response.status_code, proxy.connections, origin.connections) == (500, 0, 0)


def test_streams_and_head_requests(server):
    with inject("http_500"):
        with httpx.stream("GET", server.url) as response:
            assert b"Internal Server Error" in b"".join(response.iter_bytes())
        assert b"Internal" in next(requests.get(server.url, stream=True).iter_content(100))
        assert httpx.head(server.url).content == requests.head(server.url).content == b""


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
@pytest.mark.parametrize("aim", ["by scope", "by tool"])
def test_the_models_calls_on_the_same_client_are_never_faulted(server, aim, run):
    tasks = 1000

    async def main():
        room = asyncio.Semaphore(10)  # The client's pool is slow to search when its queue is long.
        async with httpx2.AsyncClient(timeout=60) as client:

            async def status():
                async with room:
                    return (await client.get(server.url)).status_code

            async def revenue():
                return (await asyncio.gather(status()))[0]

            async def agent():
                before = await status()
                if aim == "by tool":
                    during = await revenue()
                else:
                    with inject("http_500"):
                        during = await revenue()
                return before, during, await status()

            return await asyncio.gather(*(agent() for _ in range(tasks)))

    with inject(*([Fault("http_500", tool="revenue")] if aim == "by tool" else [])):
        assert run(main()) == [(200, 500, 200)] * tasks
    assert server.requests == 2 * tasks
