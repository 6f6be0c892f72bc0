import asyncio
import logging

import requests

log = logging.getLogger(__name__)


def skipped_source(shops):
    offers = []
    for shop in shops:
        try:
            offers.extend(shop.search())
        except OSError:  # expect: EH105
            continue
    return offers


def skipped_page(url):
    rows = []
    while url:
        reply = requests.get(url, timeout=5)
        if not reply.ok:  # expect: EH105
            break
        rows += reply.json()["rows"]
        url = reply.json()["next"]
    return rows


def second_source(web, wiki):
    hits = list(web.search())
    try:
        hits.extend(wiki.search())
    except OSError:  # expect: EH105
        log.warning("the wiki is down")
    return {"hits": hits}


async def gathered(shops):
    offers = []
    for answer in await asyncio.gather(*(s.search() for s in shops), return_exceptions=True):
        if isinstance(answer, Exception):  # expect: EH105
            continue
        offers.extend(answer)
    return offers


async def filtered(shops):
    answers = await asyncio.gather(*(s.search() for s in shops), return_exceptions=True)
    return [each for each in answers if not isinstance(each, BaseException)]  # expect: EH105
