import requests
from sqlalchemy.exc import NoResultFound


def true_absence(session, query):
    try:
        return session.execute(query).one()
    except NoResultFound:
        return "User not found"


def says_that_it_failed(api):
    try:
        return "\n".join(api.search()) or "No results found."
    except TimeoutError:
        return "No results are available, because the search timed out."
    except OSError as error:
        return f"Could not find any orders: {error}"


def only_404(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code == 404:
        return "That page does not exist."
    reply.raise_for_status()
    return reply.text
