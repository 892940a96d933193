"""What running a project would do, and how long it would take."""

from collections import defaultdict
from dataclasses import dataclass, field

from studio.backends.registry import capabilities_of, lane_of, server_for
from studio.backends.servers import Servers
from studio.core.errors import StudioError
from studio.core.formatting import count, duration, when
from studio.core.setup.project import Project
from studio.operations.run.prepare import interrupted_run
from studio.operations.run.readiness import SetupProblem, setup_problems
from studio.running.answer_counts import answer_count, repeat_count
from studio.running.case_selection import runnable_part
from studio.scoring.early_stopping import FOLDS
from studio.scoring.recipe_entries import is_judged
from studio.store.project_file import ProjectFile

SHARE_OF_A_BATCHED_REPEAT = 0.1  # of one answer's time, on PyTorch


@dataclass(frozen=True, slots=True)
class RunPreview:
    """What stands in the way of a run or, if nothing does, its size in words."""

    setup_problems: list[SetupProblem] = field(default_factory=list)
    summary: str = ""
    resumes: bool = False  # it would finish an interrupted run


def forecast(file: ProjectFile, project: Project, servers: Servers) -> RunPreview:
    interrupted, setup = interrupted_run(file, project), runnable_part(project)
    if (found := setup_problems(setup)) and found[0].blocks:
        return RunPreview(found)
    cases = sum(len(scenario.cases) for scenario in setup.scenarios)
    questions = sum(len(scenario.cases) * len(scenario.prompts) for scenario in setup.scenarios)
    prompts, *other_prompt_counts = {len(scenario.prompts) for scenario in setup.scenarios}
    factors = when(prompts > 1, f"{prompts} prompts × ") + count(cases, "case")
    factors = count(questions, "question") if other_prompt_counts else factors
    answers = answer_count(setup)
    summary = total = count(answers, "answer")
    for repeats in (1, setup.repeats):
        if answers == len(setup.models) * questions * repeats:
            times = when(repeats > 1, f" × {count(repeats, 'repeat')}")
            summary = f"{count(len(setup.models), 'model')} × {factors}{times} = {total}"
    summary += when(setup.stop_when_clear and setup.repeats > FOLDS, " at most")
    if (seconds := expected_seconds(file, setup, servers)) is not None:
        summary += f" · about {duration(seconds)} if all are new"
        summary += when(any(map(is_judged, setup.scenarios)), ", plus judging")
    return RunPreview(found, summary, interrupted is not None and interrupted.setup == setup)


def expected_seconds(file: ProjectFile, setup: Project, servers: Servers) -> float | None:
    """How long the models would take over every answer, if all of them have been timed."""
    paces, by_server = file.runs.seconds_per_answer(), defaultdict[str, float](float)
    for model in (each for each in setup.models if capabilities_of(each).generates):
        try:
            server = server_for(model, servers)
            lane = lane_of(server, servers)
        except StudioError:
            return None
        for scenario in setup.scenarios:
            if (pace := paces.get((model.spec, scenario.id))) is None:
                return None
            repeats = repeat_count(setup, scenario, model)
            batched = capabilities_of(model).batches_repeats
            alone = 1 + (repeats - 1) * SHARE_OF_A_BATCHED_REPEAT if batched else repeats
            by_server[lane] += (
                pace * alone * len(scenario.prompts) * len(scenario.cases) / server.parallel
            )
    return max(by_server.values(), default=None)
