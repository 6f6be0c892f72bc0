import asyncio

from emptyhanded import Ok


def says_what_is_missing(shops):
    offers, down = [], []
    for shop in shops:
        try:
            offers.extend(shop.search())
        except OSError:
            down.append(shop.name)
    return Ok(offers, missing=", ".join(down) or None)


def error_in_place(shops):
    offers = {}
    for shop in shops:
        try:
            offers[shop.name] = shop.search()
        except OSError as error:
            offers[shop.name] = {"error": str(error)}
    return offers


def item_is_kept(api, books):
    kept = []
    for book in books:
        kept.append(book)
        try:
            api.post("/seen", json=book)
        except OSError:
            continue
    return kept


def in_memory(words):
    numbers = []
    for word in words:
        try:
            numbers.append(int(word))
        except ValueError:
            continue
    return numbers


async def raises_first(shops):
    answers = await asyncio.gather(*(s.search() for s in shops), return_exceptions=True)
    for answer in answers:
        if isinstance(answer, Exception):
            raise answer
    return [each for each in answers if not isinstance(each, Exception)]
