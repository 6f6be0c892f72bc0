"""Run the support example's evals on a real model, and replace the reports beside this file.

    pip install huggingface_hub gguf && python tests/bench/real_model/measure.py FOLDER

FOLDER keeps the model, llama.cpp and every reply, about 8 GB, so a second run is quick.
docs/real-model.md gives the method and the results.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from local_model import SLOTS, served

HERE = Path(__file__).resolve().parent
SUPPORT = HERE.parents[2] / "examples" / "support"
REPORTS = HERE / "reports"
RUNNING = ["--concurrency", SLOTS, "--timeout", 900]


def emptyhanded(project, *arguments):
    command = [sys.executable, "-m", "emptyhanded", *map(str, arguments)]
    subprocess.run(command, cwd=project, check=True)


def measure(before, after):
    emptyhanded(after, "fix", "--unsafe-fixes")
    for text in ("error", "empty"):
        wordings = ["--wordings", f"wordings/{text}.yaml", "--output", REPORTS / text]
        emptyhanded(after, "compare", "choosing.py", *wordings, *RUNNING)

    for project in (before, after):
        output = REPORTS / f"{project.name}.json"
        emptyhanded(project, "eval", "suite.py", "--output", output, "--exit-zero", *RUNNING)

    # The one other wording that these questions were asked under.
    other = yaml.safe_load((after / "wordings/empty.yaml").read_bytes())[0]
    (after / "pair.yaml").write_text(yaml.safe_dump([{"name": "default"}, other]))
    emptyhanded(after, "compare", "suite.py", "--wordings", "pair.yaml", "--output", ".", *RUNNING)
    shutil.copy(after / f"{other['name']}.json", REPORTS / f"after-{other['name']}.json")

    emptyhanded(REPORTS, "compare", "before.json", "after.json", f"after-{other['name']}.json")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with served(folder) as url, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SUPPORT_URL=url, SUPPORT_MODEL="default", SUPPORT_API_KEY="")
        without = shutil.ignore_patterns("after")
        copies = (Path(scratch, name) for name in ("before", "after"))
        measure(*(shutil.copytree(SUPPORT, copy, ignore=without) for copy in copies))


if __name__ == "__main__":
    main()
