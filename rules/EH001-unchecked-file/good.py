# This is newer than Python 3.10, but it is valid, so it is checked.
type Rows[T] = list[T]


def search[T](client, term: T) -> Rows[T]:
    return client.search(f"{term["name"]}")
