"""What lm-evaluation-harness writes with --log_samples, as scenarios with their answers."""

import json
import re
from dataclasses import replace
from math import isfinite
from pathlib import Path

from studio.core.cases.choices import named_positions
from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.setup.answer_format import MultipleChoiceOptions
from studio.core.setup.project import HARNESS, Case, Message, Project, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.exchange.benchmarks import PASS_MARK
from studio.exchange.benchmarks.dataset_files import Row, cases_from, question, rows_of
from studio.exchange.imported_project import ImportedProject
from studio.kinds.multiple_choice.methods import multiple_choice
from studio.scoring.recipes import weighted

_FILE = re.compile(r"samples_(?P<task>.+?)(_\d{4}-\d\d-\d\dT[\d.-]+)?\.jsonl")


def log_files(path: Path) -> list[Path]:
    """The file itself, or a folder's logs and those of the models' folders in it."""
    found = [path]
    if path.is_dir():
        found = [*path.glob("samples_*.jsonl"), *path.glob("*/samples_*.jsonl")]
    return sorted(each for each in found if _FILE.fullmatch(each.name))


def read_logs(path: Path) -> ImportedProject:
    tasks: dict[str, dict[tuple[object, ...], Case]] = {}
    normalised, written = set(), []
    # Sorted by time, so that a task's latest log wins.
    for file in log_files(path) or [path]:
        task = found["task"] if (found := _FILE.fullmatch(file.name)) else file.stem
        rows = rows_of(file)
        if rows and isinstance(rows[0], dict) and _call_left_as_text(rows[0]):
            written.append(task)
            continue
        subject = task.removeprefix("mmlu_") if task.startswith("mmlu_") else ""
        name, model = "mmlu" if subject else task, file.resolve().parent.name.replace("__", "/")
        cases = tasks.setdefault(name, {})
        for case in _cases(file, rows, model, subject):
            known = cases.get(key := (case.name, case.values["text"], case.choices), case)
            cases[key] = replace(known, answers=known.answers | case.answers)
        if "acc_norm" in rows[0] and not subject:
            normalised.add(name)
    if not tasks:
        raise InputError(f"{path.name} holds no multiple-choice task, only {listing(written)}.")
    scenarios = tuple(
        _scenario(name, tuple(cases.values()), name in normalised) for name, cases in tasks.items()
    )
    title = scenarios[0].name if len(scenarios) == 1 else "Harness results"
    left_out = f"Left out {listing(written)}: only multiple-choice tasks can be imported."
    return ImportedProject(
        Project(title, scenarios), notes=[left_out] if written else [], answered=True
    )


def _call_left_as_text(row: Row) -> bool:
    responses = row.get("filtered_resps")
    if not isinstance(responses, list):
        return False
    return len(responses) < 2 or not isinstance(responses[0], list)


def _cases(file: Path, rows: list[Row], model: str, subject: str) -> list[Case]:
    def case(row: Row, at: int) -> Case:
        contexts, options = zip(
            *((a["arg_0"], a["arg_1"]) for a in row["arguments"].values()), strict=True
        )
        if len(set(contexts)) > 1:
            raise ValueError("its choices each have a context of their own, which is not supported")
        values = [float(response[0]) for response in row["filtered_resps"]]
        if len(values) != len(options) or not all(map(isfinite, values)):
            raise ValueError("it does not have a likelihood for each choice")
        choices, target = [option.removeprefix(" ") for option in options], str(row["target"])
        labels = row["doc"].get("mc2_targets", {}).get("labels", ()) if "mc2" in file.name else ()
        right = [place for place, true in enumerate(labels) if true]
        if not right and target.isdecimal() and int(target) < len(choices):
            right = [int(target)]
        return question(
            f"{subject.replace('_', ' ') or 'Question'} {int(row['doc_id']) + 1}",
            {"text": contexts[0]},
            choices,
            right or named_positions(target, choices),
            tags={"subject": subject} if subject else {},
            answers={model: json.dumps(values)},
        )

    return cases_from([file], case, lambda _: rows)


def _scenario(task: str, cases: tuple[Case, ...], normalised: bool) -> Scenario:
    metrics = {"acc_norm": 1.0, "acc": 0} if normalised else {"acc": 1.0}
    if "mc2" in task:
        metrics = {"mc2": 1.0}
    return Scenario(
        f"{task} (harness)",
        (Prompt("As logged", (Message("user", "{{text}}"),)),),
        cases,
        Recipe(weighted(metrics), threshold=PASS_MARK),
        "subject" if cases[0].tags else "",
        answer=multiple_choice(MultipleChoiceOptions("likelihood", show=False, shuffle=False)),
        benchmark=f"{HARNESS}{task}",
    )
