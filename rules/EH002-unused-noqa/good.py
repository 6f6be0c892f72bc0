def accepted(client):
    try:
        return client.search()
    except TimeoutError:  # noqa: EH101 - autocomplete may come up short
        return []


def by_prefix(client):
    try:
        return client.search()
    except TimeoutError:  # noqa: EH10
        return []


def continued(client):
    try:
        return client.search()
    except \
            TimeoutError:  # noqa: EH101
        return []


ADVICE = "write # noqa: EH101 on the handler"
OTHERS = 1  # noqa: E501
BARE = 2  # noqa
RULE_IS_OFF = 3  # noqa: EH105
KEPT_ON_PURPOSE = 4  # noqa: EH101, EH002
