"""Compares our pass or fail on Granite's real replies with that of bfcl-eval's own checker.

    pip install --no-deps --target CHECKER bfcl-eval==2026.3.23
    python -m tests.benchmarks.bfcl_agreement DATA CHECKER PROJECT [--no-run]

DATA holds the leaderboard's files. PROJECT keeps the replies as they arrive, so the command can be
stopped and started again. The exit status is 1 if under 98% of the verdicts agree.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from studio.core.setup.model import Settings
from studio.exchange.benchmarks.dataset_files import json_lines
from studio.store.project_file import ProjectFile
from tests.benchmarks.held_replies import command
from tests.support import gguf_models
from tests.support.real_ollama import ONE_THREAD, RealOllama

MODEL = "granite4:350m"


def collect(data, project, scratch):
    if not project.exists():
        command("new", project, "--benchmark", "bfcl", "--from", data)
        with closing(ProjectFile.open(project)) as file:
            file.save(replace(file.project, settings=Settings(0, max_tokens=256), repeats=1))
    with RealOllama(scratch) as ollama:
        ollama.create(MODEL, gguf_models.granite().modelfile + ONE_THREAD)
        os.environ["OLLAMA_HOST"] = ollama.address
        command("run", project, "--model", f"ollama:{MODEL}")


def their_checker(data, folder):
    """Returns a function that gives their objection to a case's calls, or "" if they pass."""
    sys.path.append(str(folder))
    # Their table of models imports every vendor's client. The checker reads one flag from it.
    table = defaultdict(lambda: SimpleNamespace(underscore_to_dot=True))
    sys.modules["bfcl_eval.constants.model_config"] = SimpleNamespace(MODEL_CONFIG_MAPPING=table)
    from bfcl_eval.constants.enums import Language
    from bfcl_eval.eval_checker.ast_eval.ast_checker import ast_checker

    rows, answers = (
        {row["id"]: row for path in data.glob(pattern) for row in json_lines(path)}
        for pattern in ("*.json", "possible_answer/*.json")
    )

    def objection(name, calls):
        category = name.rpartition("_")[0]
        if "irrelevance" in category:  # their runner's rule, which is outside the checker
            return "A call was made." if calls else ""
        if not calls or any(isinstance(call["arguments"], str) for call in calls):
            return "No call could be decoded."
        output = [{call["name"]: call["arguments"]} for call in calls]
        truth = answers[name]["ground_truth"]
        found = ast_checker(rows[name]["function"], output, truth, Language.PYTHON, category, MODEL)
        return "" if found["valid"] else str(found["error"])

    return objection


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("data", "checker", "project"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--no-run", action="store_true", help="use the replies that are stored")
    arguments = parser.parse_args()
    objection = their_checker(arguments.data, arguments.checker)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVAL_STUDIO_HOME"] = scratch
        if not arguments.no_run:
            collect(arguments.data, arguments.project, Path(scratch))
        command("export", arguments.project, out := Path(scratch, "answers.jsonl"))
        # A request that failed has no reply to agree about.
        lines = [line for line in json_lines(out) if line["score"] is not None]
    sets = defaultdict(Counter)
    for line in lines:
        why = objection(line["case"], line.get("calls", []))
        ours, theirs = line["score"] == 1, not why
        for name in (line["case"].rpartition("_")[0], "all"):
            sets[name].update(rows=1, ours=ours, theirs=theirs, agree=ours == theirs)
        if ours != theirs:
            said = why or ", ".join(line["mistakes"]) or line["status"]
            print(
                f"{line['case']}: only {'we' if ours else 'they'} pass {line['answer']!r}. {said}"
            )
    for name, counts in sorted(sets.items()):
        print(
            f"{name:20} {counts['agree']:d} of {counts['rows']} agree; "
            f"we pass {counts['ours']:d}, they pass {counts['theirs']:d}"
        )
    return int(sets["all"]["agree"] < 0.98 * sets["all"]["rows"])


if __name__ == "__main__":
    sys.exit(main())
