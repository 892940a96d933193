"""Public benchmarks. None of their rows ship with the app."""

from pathlib import Path

from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.limits import MAX_SHOTS, require_between
from studio.core.setup.project import Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.engine import hub
from studio.exchange.benchmarks.arc import ARC
from studio.exchange.benchmarks.bfcl import BFCL
from studio.exchange.benchmarks.gsm8k import GSM8K
from studio.exchange.benchmarks.hellaswag import HELLASWAG
from studio.exchange.benchmarks.mmlu import MMLU
from studio.exchange.benchmarks.sampling import sampled, without_spare_examples
from studio.exchange.benchmarks.truthfulqa import TRUTHFULQA
from studio.scoring.leaderboard_tasks import TASK_RULES

TASKS = {
    "mmlu": MMLU,
    "arc": ARC,
    "hellaswag": HELLASWAG,
    "truthfulqa": TRUTHFULQA,
    "gsm8k": GSM8K,
    "bfcl": BFCL,
}
PASS_MARK = 0.5  # under mc2: more probability on the true answers than on the false


def plan_download(name: str, control: JobControl) -> hub.Download:
    return hub.plan_dataset(TASKS[name].repo, TASKS[name].hub_files, control)


def read_benchmark(
    name: str, source: Path, shots: int | None = None, sample: int | None = None
) -> Scenario:
    """`source` is an original file, their folder, or the folder of a download."""
    task, usual = TASKS[name], TASK_RULES[name].shots
    shots = usual if shots is None else shots
    require_between("The number of shots", shots, 0, MAX_SHOTS)
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    questions = task.read(source, shots)
    scenario = Scenario(
        task.title if shots == usual else f"{task.title} ({shots}-shot)",
        (Prompt("Leaderboard format", task.messages),),
        tuple(questions.cases),
        Recipe((), threshold=PASS_MARK),
        task.average_by,
        examples=tuple(questions.examples),
    )
    scenario = task.posed(scenario, name)
    return sampled(scenario, sample) if sample else without_spare_examples(scenario)
