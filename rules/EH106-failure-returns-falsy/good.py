def delete_user(db, name):
    try:
        db.execute("DELETE FROM user WHERE name = ?", (name,))
        return True
    except Exception:
        return False


def is_healthy(db):
    try:
        db.execute("SELECT 1")
        return True
    except Exception:
        return False


def save_order(db, order):
    try:
        return db.insert(order)
    except OSError:
        return None


def search(api) -> list[str] | None:
    """None means that it failed. Nothing found is an empty list."""
    try:
        return api.search()
    except OSError:
        return None


def read_notes(path):
    try:
        return path.read_text()
    except FileNotFoundError:
        return ""
