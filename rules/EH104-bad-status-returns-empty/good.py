import subprocess

import requests


def checked(url):
    reply = requests.get(url, timeout=5)
    reply.raise_for_status()
    if reply.status_code != 200:
        return []
    return reply.json().get("results", [])


def every_status_answered(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code == 200:
        return reply.json().get("results", [])
    elif reply.status_code in (204, 404):
        return []
    raise RuntimeError(f"status {reply.status_code}")


def carried(url):
    reply = requests.get(url, timeout=5)
    if not reply.ok:
        return {"results": [], "status": reply.status_code}
    return reply.json()


def checked_by_a_helper(url, verify):
    reply = requests.get(url, timeout=5)
    verify(reply)
    return reply.json().get("results", [])


def checked_in_the_body(url):
    body = requests.get(url, timeout=5).json()
    if body.get("error"):
        raise RuntimeError(body["error"])
    return body.get("results", [])


def no_match_is_exit_1(term):
    done = subprocess.run(["grep", term, "notes"], capture_output=True, text=True)
    if done.returncode == 1:
        return []
    done.check_returncode()
    return done.stdout.splitlines()


def raises_by_itself():
    return subprocess.run(["git", "tag"], capture_output=True, check=True).stdout.splitlines()


def status_of_a_thing(api):
    order = api.fetch_order()
    if order["status"] != "shipped":
        return []
    return order["parcels"]


def type_of_an_argument(rows):
    if not isinstance(rows, list):
        return []
    return sorted(rows)
