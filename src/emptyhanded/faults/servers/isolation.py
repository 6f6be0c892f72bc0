"""Say what is held back in a launched server, and what can really go out."""

from emptyhanded.faults.probe.rows import Plan


def describe(plan: Plan, *, is_python: bool, has_namespace: bool, has_own_files: bool) -> str:
    real = ["start-up"]
    if is_python:
        held = "Python's network, database and subprocess calls, and its writes under the working "
        held += "and home folders"
        real += ["DNS", "compiled drivers that ignore proxy variables", "other files"]
    elif has_namespace:
        held = "the whole network, in a namespace"
        held += ", and writes under the working and home folders" if has_own_files else ""
        real += ["Unix sockets", "other files" if has_own_files else "files"]
    else:
        held = "Node's TCP connections, and HTTP that obeys proxy variables"
        real += ["any other client (no network namespace could be used)", "files"]
    real += [f"calls to {host}" for host in plan.allow]
    real += ["the calls that no fault failed (--let-through)"] if plan.let_through else []
    return f"Held back: {held}.\nReal: {'; '.join(real)}."
