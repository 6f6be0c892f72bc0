import operator

from emptyhanded import tool


@tool(empty_when=lambda stock: not stock)  # expect: EH203
def units_in_stock(db, item: str) -> int | None:
    return db.stock(item)


@tool(empty_when=operator.not_)  # expect: EH203
def unannotated(db, item):
    return db.stock(item)
