"""Run the support example's evals on a real model, and replace the reports beside this file.

    pip install huggingface_hub gguf && python tests/bench/real_model/measure.py FOLDER

FOLDER keeps the model, llama.cpp and every reply, about 8 GB, so a second run is quick.
It needs Linux on x86-64, micromamba, cmake and a C++ compiler, and about 70 minutes of one core.
docs/benchmarks.md gives the results, and `emptyhanded compare` on the reports gives all of them.

The model is HuggingFaceTB/SmolLM2-1.7B-Instruct at Q8_0, served on loopback by llama.cpp 9222:
temperature 0, one trial a case, at most 64 tokens a reply. An identical request is computed once,
so the reports' timings mean nothing. Batching moves the arithmetic, so a few answers may differ.

The model's own chat template drops tools. Ours shows a result as a user's turn, and was settled on
a few of the choosing questions; the results depend on it. The questions are model-written, in one
style, and nearly all take one lookup, so the intervals are too narrow for questions at large, and
retrying is not measured. "I couldn't find any", with no failure mentioned, counts as a misreport.

Wordings were chosen on questions apart from the suite's. The default for an empty result was chosen
after the suite had shown false alarms under `found-nothing`, so that rate is a second look.
model-labelled.jsonl has a model's label for each distinct answer, given before seeing ours.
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
