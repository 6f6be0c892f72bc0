import requests
from sqlalchemy.exc import NoResultFound, SQLAlchemyError

NOTHING = "No matching orders."


def sentence(api, term):
    try:
        return "\n".join(api.search(term))
    except TimeoutError:  # expect: EH103
        return f"No results found for {term}."


def constant(api):
    try:
        return "\n".join(api.search())
    except Exception:  # expect: EH103
        return NOTHING


def mixed_with_true_absence(session, query):
    try:
        return session.execute(query).one()
    except (NoResultFound, SQLAlchemyError):  # expect: EH103
        return {"error": "User not found"}


def by_way_of_empty(api):
    try:
        rows = api.search()
    except OSError:  # expect: EH103
        rows = []
    if len(rows) == 0:
        return "There are no orders."
    return "\n".join(rows)


def any_status(url):
    reply = requests.get(url, timeout=5)
    if not reply.ok:  # expect: EH103
        return "That page does not exist."
    return reply.text
