"""Scoring a run's answers again, with today's expected answers and recipes. No model is asked."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from studio.backends.servers import Servers
from studio.core.cases.copies import compared_values, whole_question
from studio.core.cases.problems import has_expected
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.runs.run import AnswerSlot, FrozenRun, Run
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case, Project, Scenario, find
from studio.core.setup.recipe import Recipe
from studio.kinds.registry import kind_of
from studio.operations.run.readiness import scoring_problems
from studio.operations.store_measurements import measure_answers
from studio.running.case_selection import runnable_part
from studio.running.measurer import Measurer
from studio.running.progress import Progress, ProgressCallback
from studio.scoring.metrics import METRICS
from studio.scoring.recipes import stored_metrics
from studio.store.project_file import ProjectFile

T = TypeVar("T")


def rescored_setup(frozen: Project, project: Project) -> Project:
    """Update `frozen` with all from `project` that has no bearing on what models were asked."""
    scenarios = tuple(
        _rescored_scenario(scenario, find(project.scenarios, scenario.id) or scenario)
        for scenario in frozen.scenarios
    )
    return replace(frozen, scenarios=scenarios)


def asks_differently(frozen: Project, project: Project) -> bool:
    """Whether a run of `project` would put other questions, or put them to other models."""

    def request_inputs(setup: Project) -> object:
        scenarios = [
            (
                [prompt.request_inputs for prompt in each.prompts],
                _examples_on_offer(each),
                [(whole_question(case), case.answers) for case in each.cases],
                (each.values, each.files, each.tools, each.picture_size),
                each.answer,
            )
            for each in setup.scenarios
        ]
        return (
            scenarios,
            [(model.spec, model.settings) for model in setup.models],
            setup.repeats,
            setup.stop_when_clear,
        )

    current = runnable_part(project)
    formats = (
        replace(each, answer=_format_for(each, find(current.scenarios, each.id) or each))
        for each in frozen.scenarios
    )
    return request_inputs(replace(frozen, scenarios=tuple(formats))) != request_inputs(current)


def _examples_on_offer(scenario: Scenario) -> list[object]:
    used = any(prompt.uses_solved_cases for prompt in scenario.prompts)
    solved = scenario.solved if used else ()
    return [(whole_question(case), case.expected[:1], case.fields, case.right) for case in solved]


def measures_suffice(then: Recipe, now: Recipe) -> bool:
    """Whether scoring by the recipe `now` needs only values that were measured for `then`."""
    if {METRICS[entry.metric].category for entry in (*then.metrics, *now.metrics)} == {"reading"}:
        return True  # a reading is always measured in every way that it can be
    before, after = ((set(each.cleanup), each.encoder, each.judge) for each in (then, now))
    return before == after and stored_metrics(now) <= stored_metrics(then)


def recipe_for(then: Scenario, now: Scenario) -> Recipe:
    """Today's recipe, unless it is for another kind or method than the answers were made with."""
    alike = kind_of(then) is kind_of(now) and then.method == now.method
    return now.recipe if alike else then.recipe


def _format_for(then: Scenario, now: Scenario) -> AnswerFormat:
    kind = kind_of(then)
    return kind.rescored_format(then, now) if kind is kind_of(now) else then.answer


def _rescored_scenario(then: Scenario, now: Scenario) -> Scenario:
    current = {case.id: case for case in now.cases if case.enabled}
    if kind_of(then).answer_columns != kind_of(now).answer_columns:
        current = {}  # today's expected values are for another kind of answer
    # Cases that were deleted or switched off stop counting, unless that would leave none.
    cases = tuple(
        _rescored_case(case, current[case.id]) for case in then.cases if case.id in current
    )
    return replace(
        then,
        cases=cases or then.cases,
        recipe=recipe_for(then, now),
        average_by=now.average_by,
        answer=_format_for(then, now),
    )


def asks_the_same(then: Case, now: Case) -> bool:
    """Whether an answer to the case as it was is still an answer to it."""
    values = compared_values(now)
    return (now.choices, now.history, now.tools) == (
        then.choices,
        then.history,
        then.tools,
    ) and all(values.get(name, value) == value for name, value in compared_values(then).items())


def _rescored_case(then: Case, now: Case) -> Case:
    # New expected answers for a question that has itself changed say nothing of the old answers.
    emptied = has_expected(then) and not (has_expected(now) or now.checks)
    if now == then or not asks_the_same(then, now) or emptied:
        return then
    return replace(
        then,
        expected=now.expected,
        wrong=now.wrong,
        tags=now.tags,
        right=now.right,
        checks=now.checks,
        fields=now.fields,
        accepted=now.accepted,
        calls=now.calls,
    )


def rescore(
    file: ProjectFile,
    parent: FrozenRun,
    project: Project,
    control: JobControl,
    report: ProgressCallback,
    servers: Servers | None = None,
    *,
    supersede: bool = False,
) -> int:
    """Add a run that points at `parent`'s answers, and return its id. If stopped, none is added.

    With `supersede`, the new run takes the place of `parent`, unless the user has given that a
    name, a note or a probe.
    """
    setup = rescored_setup(parent.setup, project)
    for scenario in setup.scenarios:
        if problem := next(scoring_problems(scenario), None):
            raise InputError(f"{scenario.name}: {problem.message}")
    places = [{case.id: at for at, case in enumerate(each.cases)} for each in setup.scenarios]

    def carried_over(pairs: Iterable[tuple[AnswerSlot, T]]) -> Iterator[tuple[AnswerSlot, T]]:
        for slot, item in pairs:
            case_id = parent.setup.scenarios[slot.scenario].cases[slot.case].id
            if case_id in places[slot.scenario]:
                yield slot._replace(case=places[slot.scenario][case_id]), item

    texts = list(carried_over(file.runs.answers_to_score(parent.run.id, again=True)))
    measured: list[tuple[AnswerSlot, int]] = []
    report(Progress("scoring", 0, len(texts)))
    with closing(Measurer(file.measurements, servers or Servers(), control)) as measurer:
        for links in measure_answers(file, measurer, setup, texts):
            measured += links
            report(Progress("scoring", len(measured), len(texts)))
    with file.transaction():
        supersede = supersede and _is_disposable(parent.run.id, file.runs.all())
        run_id = file.runs.create(
            setup,
            parent.identities,
            sizes=parent.sizes,
            parent=parent.run.parent if supersede else parent.run.id,
            recorded=parent.run.recorded,
        )
        file.runs.record_memory(run_id, parent.memory)
        file.runs.link_answers(run_id, carried_over(file.runs.answer_ids(parent.run.id).items()))
        file.runs.link_measurements(run_id, measured)
        if parent.run.finished:
            file.runs.finish(run_id)
        if supersede:
            file.runs.delete(parent.run.id, keep_cache=True)
    return run_id


def _is_disposable(run_id: int, runs: list[Run]) -> bool:
    annotated = any(run.id == run_id and (run.name or run.note) for run in runs)
    return not annotated and all(run.parent != run_id for run in runs)
