import json
import logging
import os
import sys

import httpx

from .errors import RoomNotFound as Gone
from .models import Page

log = logging.getLogger(__name__)


def raised_again(api):
    try:
        return api.search()
    except Exception:
        log.exception("search failed")
        raise


def carried(api):
    try:
        return {"results": api.search()}
    except TimeoutError:
        return {"results": [], "error": "timeout"}
    except ConnectionError:
        return {"results": [], "success": False}
    except OSError:
        return Page(hits=[], note="The index is unavailable.")
    except Exception as problem:
        return [], str(problem)


def flagged(api):
    try:
        return api.search(), True
    except Exception:
        return [], False


def true_absence(api, path):
    try:
        return api.search() + os.listdir(path)
    except (FileNotFoundError, Gone, KeyError):
        return []


def only_404(client: httpx.Client):
    try:
        return client.get("/loans").raise_for_status().json()
    except httpx.HTTPStatusError as error:
        if error.response.status_code != 404:
            raise
        return []


def one_named_code(s3):
    try:
        return s3.get_bucket_tagging(Bucket="maps")["TagSet"]
    except Exception as error:
        if error.response["Error"]["Code"] == "NoSuchTagSet":
            return []
        raise


def optional_import():
    try:
        import plugins

        return plugins.load()
    except ImportError:
        return []


def in_memory(text):
    try:
        return json.loads(text)
    except ValueError:
        return []


def real_fallback(primary, mirror):
    try:
        return primary.search()
    except TimeoutError:
        rows = mirror.search()
        if not rows:
            return []
        return rows


def exits(api):
    try:
        return api.search()
    except OSError:
        sys.exit(1)
        return []
