from emptyhanded import Empty, Err, Ok, is_empty, tool


@tool(empty_when=is_empty)
def orders(db) -> list[dict]:
    return db.orders()


def truthiness(db):
    result = orders(db)
    if result:  # expect: EH301
        print(result.value)


def default(db):
    return orders(db) or []  # expect: EH301


def all_but_ok(db):
    result = orders(db)
    if result.status != "ok":  # expect: EH301
        return "No orders found."
    return str(result.value)


def by_class(db):
    result = orders(db)
    return result.value if isinstance(result, Ok) else []  # expect: EH301


def by_attribute(db):
    return getattr(orders(db), "value", [])  # expect: EH301


def shared_case(db):
    match orders(db):  # expect: EH301
        case Ok(value=rows):
            return rows
        case Empty() | Err():
            return []
