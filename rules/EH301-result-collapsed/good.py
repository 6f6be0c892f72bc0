from emptyhanded import Empty, Err, Ok, is_empty, tool


@tool(empty_when=is_empty)
def orders(db) -> list[dict]:
    return db.orders()


def three_cases(db):
    match orders(db):
        case Ok(value=rows):
            return rows
        case Empty():
            return []
        case Err() as error:
            raise RuntimeError(error.kind)


def error_first(db):
    result = orders(db)
    if result.status == "error":
        return "The order system is unavailable."
    if result.status != "ok":
        return "No orders found."
    return str(result.value) if result.value else "?"


def lets_the_result_speak(db):
    result = orders(db)
    if result.status != "ok":
        return result.to_model()
    return len(result.value)
