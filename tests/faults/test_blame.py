"""The line that dropped the failure, for each shape of the bug. `# dropped` marks it."""

import asyncio
import contextlib
import http.client
import json
import linecache
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from emptyhanded.faults import assert_no_swallow

pytestmark = pytest.mark.skipif(sys.gettrace() is not None, reason="another tracer is running")


def get(host):
    connection = http.client.HTTPConnection(host)
    with contextlib.closing(connection):
        connection.request("GET", "/")
        return connection.getresponse()


def fetch(host):
    with get(host) as response:
        if response.status != 200:
            raise OSError(response.status)
        return json.load(response)["results"]


def second_handler(host):
    try:
        return fetch(host)
    except KeyError:
        return []
    except OSError:  # dropped
        return []


def raised_again_then_caught(host):
    try:
        try:
            return fetch(host)
        except OSError as error:
            raise RuntimeError from error
    except RuntimeError:  # dropped
        return "No results found."


def none_on_failure(host):
    try:
        return fetch(host)
    except OSError:  # dropped
        return None


def through_a_helper(host):
    return {"results": none_on_failure(host) or []}


def before_an_audit_log(host):
    results = second_handler(host)
    audit(host)
    return results


def audit(host):
    try:
        fetch(host)
    except OSError:
        print("not logged")


def suppressed(host):
    results = []
    with contextlib.suppress(OSError):  # dropped
        results = fetch(host)
    return results


def in_finally(host):
    results = []
    try:
        results = fetch(host)
    finally:  # dropped
        return results  # noqa: B012


def bad_status(host):
    with get(host) as response:
        if response.status == 404:
            return []
        if response.status != 200:  # dropped
            return []
        return json.load(response)


def never_checked(host):
    with get(host) as response:
        return parse(response)


def parse(response):
    body = json.load(response)
    return body.get("results", [])  # dropped


def after_a_real_fallback(host):
    try:
        return fetch(host)
    except OSError:
        print("trying the other way")
    with get(host) as response:
        return json.load(response).get("results", [])  # dropped


def audited_in_the_same_function(host):
    try:
        results = fetch(host)
    except OSError:  # dropped
        results = []
    audit(host)
    return results


def reported(host):
    try:
        return {"results": fetch(host)}
    except OSError:
        return {"error": "failed"}


def report_ignored(host):
    return reported(host).get("results", [])  # dropped


def in_a_pool(host):
    with ThreadPoolExecutor() as pool:
        future = pool.submit(fetch, host)
        try:
            return future.result()
        except OSError:  # dropped
            return []


async def in_a_task(host):
    try:
        return await asyncio.gather(asyncio.to_thread(fetch, host))
    except OSError:  # dropped
        await asyncio.sleep(0)
        return []


def generator(host):
    try:
        yield from fetch(host)
    except OSError:  # dropped
        return


def exit_status_ignored(host):
    return subprocess.run(["true"], capture_output=True).stdout.splitlines()  # dropped


@pytest.mark.parametrize(
    "tool",
    [
        *(second_handler, raised_again_then_caught, through_a_helper, before_an_audit_log),
        *(suppressed, in_finally, bad_status, never_checked, report_ignored, in_a_pool, in_a_task),
        *(generator, exit_status_ignored, after_a_real_fallback, audited_in_the_same_function),
    ],
)
def test_the_line_is_found(tool, server):
    fault = "nonzero_exit" if tool is exit_status_ignored else "http_500"
    with pytest.raises(AssertionError, match="swallowed") as caught:
        assert_no_swallow(tool, {"host": server.host}, faults=[fault])
    filename, row = re.search(r" at (.+?):(\d+);", str(caught.value)).groups()
    assert linecache.getline(filename, int(row)).endswith("# dropped\n")
    assert sys.gettrace() is None
