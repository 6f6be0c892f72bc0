from emptyhanded import is_empty, tool


@tool(empty_when=lambda stock: stock is None)
def units_in_stock(db, item: str) -> int | None:
    return db.stock(item)


@tool(empty_when=is_empty)
def unannotated(db, item):
    return db.stock(item)


@tool(empty_when=lambda rows: not rows)
def only_ever_a_list(db) -> list[int]:
    return db.stock_levels()


@tool(empty_when=lambda page: not page["rows"])
def a_field(db):
    return db.page()
