import subprocess
from http import HTTPStatus

import aiohttp
import requests


def unequal(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code != HTTPStatus.OK:
        if reply.status_code not in (204, 304, 404, 410):
            raise RuntimeError(f"unequal failed with status {reply.status_code}")
        return []
    return reply.json()


def only_on_success(url):
    rows = []
    reply = requests.get(url, timeout=5)
    if 200 <= reply.status_code < 300:
        rows = reply.json()
    elif reply.status_code not in (304, 404, 410):
        raise RuntimeError(f"only_on_success failed with status {reply.status_code}")
    return rows


def rate_limited(url):
    reply = requests.get(url, timeout=5)
    status = reply.status_code
    if status == 404:
        return []
    if status in (429, 503):
        raise RuntimeError(f"rate_limited failed with status {status}")
    reply.raise_for_status()
    return reply.json()


def one_line(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code >= 400 and reply.status_code not in (404, 410):
        raise RuntimeError(f"one_line failed with status {reply.status_code}")
    return reply.json() if reply.ok else []


async def asynchronous(session: aiohttp.ClientSession, url):
    async with session.get(url) as reply:
        if reply.status >= 400:
            if reply.status not in (404, 410):
                raise RuntimeError(f"asynchronous failed with status {reply.status}")
            return {"results": []}
        return await reply.json()


def matched(url):
    reply = requests.get(url, timeout=5)
    match reply.status_code:
        case 200:
            return reply.json()
        case _:
            return []


def never_checked(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code not in (404, 410):
        reply.raise_for_status()
    return reply.json().get("results", [])


def exit_code():
    done = subprocess.run(["git", "tag"], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"exit_code failed with status {done.returncode}")
    return done.stdout.split()


def exit_code_never_checked():
    done = subprocess.run(["git", "tag"], capture_output=True, text=True)
    done.check_returncode()
    return done.stdout.splitlines()


def error_field(api):
    body = api.search()
    if "error" in body:
        raise RuntimeError(f"error_field failed: {body!r}")
    return body["rows"]


def status_word(api):
    body = api.search()
    if body["status"] != "ok":
        raise RuntimeError(f"status_word failed: {body!r}")
    return body["rows"]


def wrong_type(api):
    body = api.search()
    if not isinstance(body, list):
        raise TypeError("wrong_type got a malformed reply")
    return body
