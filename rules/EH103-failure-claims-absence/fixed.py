import requests
from sqlalchemy.exc import NoResultFound

NOTHING = "No matching orders."


def sentence(api, term):
    return "\n".join(api.search(term))


def constant(api):
    return "\n".join(api.search())


def mixed_with_true_absence(session, query):
    try:
        return session.execute(query).one()
    except NoResultFound:
        return {"error": "User not found"}


def by_way_of_empty(api):
    rows = api.search()
    if len(rows) == 0:
        return "There are no orders."
    return "\n".join(rows)


def any_status(url):
    reply = requests.get(url, timeout=5)
    if not reply.ok:
        if reply.status_code not in (404, 410):
            raise RuntimeError(f"any_status failed with status {reply.status_code}")
        return "That page does not exist."
    return reply.text
