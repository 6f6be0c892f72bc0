"""Watch the `miss_*` programs of tests/fix_programs, each a different shape of swallow.

    pip install 'mcp>=2' httpx requests && python tests/bench/watch_programs.py

Each is served over MCP with the watched wrapper added, and meets a service that is healthy, truly
empty, and down. Exits 1 if a true answer changes, or a swallow during the call goes unseen.
"""

import logging
import sys
import tempfile
from http.server import HTTPServer
from pathlib import Path

PROGRAMS = Path(__file__).parents[1] / "fix_programs"
sys.path.insert(0, str(PROGRAMS))

import run  # noqa: E402

# One fails at import, and the other makes no request.
INVISIBLE = {"miss_not_connected", "miss_no_api_key"}
WRAPPED = """@server.tool()
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="mcp", watch=True)"""


def outcomes(name, code, port):
    files = run.files_of(name, f"import emptyhanded\n{code}", run.NET % (port, 0))
    with tempfile.TemporaryDirectory() as folder:
        for file, text in files.items():
            Path(folder, file).write_text(text.replace("@server.tool()", WRAPPED))
        return [run.apart(run.observe, folder, mode)["tool"] for mode in ("ok", "empty", "500")]


def main():
    logging.disable()
    service = HTTPServer(("127.0.0.1", 0), run.Service)
    run.fork.Process(target=service.serve_forever, daemon=True).start()
    caught, missed, changed = [], [], []
    for program in (PROGRAMS / "programs.txt").read_text().split("\n### miss_")[1:]:
        name, code = f"miss_{program}".partition("\n### ")[0].split("\n", 1)
        if "except*" in code and sys.version_info < (3, 11):
            continue
        healthy, empty, down = outcomes(name, code, service.server_port)
        if healthy.startswith(("ERROR", "NO RESULTS")) or not empty.startswith("NO RESULTS"):
            changed.append(name)
        (caught if down.startswith("ERROR") and "TOOL FAILED" in down else missed).append(name)
    print(f"an error when the service is down: {len(caught)}; missed:", *missed)
    print(f"a true answer changed: {len(changed)}", *changed)
    return bool(changed) or set(missed) != INVISIBLE


if __name__ == "__main__":
    sys.exit(main())
