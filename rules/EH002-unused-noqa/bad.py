def fixed(client):
    try:
        return client.search()
    except TimeoutError:  # noqa: EH101 - may come up short  # expect: EH002
        raise


def one_code_too_many(client):
    try:
        return client.search()
    except TimeoutError:  # noqa: BLE001, EH101, EH103  # expect: EH002
        return []


def on_the_wrong_line(client):
    try:
        return client.search()
    except TimeoutError:  # noqa: EH101
        return []  # noqa: EH101  # expect: EH002


LIMIT = 10  # noqa: EH999  # expect: EH002
PAGES = 10  # noqa: eh101  # expect: EH002
DEPTH = 10  # noqa: E501  # noqa: EH101  # expect: EH002
