import subprocess
from http import HTTPStatus

import aiohttp
import requests


def unequal(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code != HTTPStatus.OK:  # expect: EH104
        return []
    return reply.json()


def only_on_success(url):
    rows = []
    reply = requests.get(url, timeout=5)
    if 200 <= reply.status_code < 300:  # expect: EH104
        rows = reply.json()
    return rows


def rate_limited(url):
    reply = requests.get(url, timeout=5)
    status = reply.status_code
    if status == 404:
        return []
    if status in (429, 503):  # expect: EH104
        return []
    reply.raise_for_status()
    return reply.json()


def one_line(url):
    reply = requests.get(url, timeout=5)
    return reply.json() if reply.ok else []  # expect: EH104


async def asynchronous(session: aiohttp.ClientSession, url):
    async with session.get(url) as reply:
        if reply.status >= 400:  # expect: EH104
            return {"results": []}
        return await reply.json()


def matched(url):
    reply = requests.get(url, timeout=5)
    match reply.status_code:  # expect: EH104
        case 200:
            return reply.json()
        case _:
            return []


def never_checked(url):
    reply = requests.get(url, timeout=5)
    return reply.json().get("results", [])  # expect: EH104


def exit_code():
    done = subprocess.run(["git", "tag"], capture_output=True, text=True)
    if done.returncode:  # expect: EH104
        return []
    return done.stdout.split()


def exit_code_never_checked():
    done = subprocess.run(["git", "tag"], capture_output=True, text=True)
    return done.stdout.splitlines()  # expect: EH104


def error_field(api):
    body = api.search()
    if "error" in body:  # expect: EH104
        return []
    return body["rows"]


def status_word(api):
    body = api.search()
    if body["status"] != "ok":  # expect: EH104
        return []
    return body["rows"]


def wrong_type(api):
    body = api.search()
    if not isinstance(body, list):  # expect: EH104
        return []
    return body
