"""Improving one prompt for one model, from the split to the final test."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from wakepy import keep

from studio.backends.registry import capabilities_of
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import Cancelled, InputError
from studio.core.limits import MAX_SEARCH_ANSWERS, require_between
from studio.kinds.registry import kind_of
from studio.operations.improve.evaluator import Budget, Evaluator
from studio.operations.improve.ideas import Idea
from studio.operations.improve.improvement import LEAST_BUDGET, Improvement, ImproveTask
from studio.operations.improve.proof import final_test
from studio.operations.improve.search import Search
from studio.operations.improve.split import Split, split_cases
from studio.operations.run.readiness import setup_problems
from studio.operations.run.record import UNATTENDED_PATIENCE
from studio.running.progress import Progress, ProgressCallback
from studio.running.worker import WorkerChannels
from studio.scoring.recipe_entries import all_entries
from studio.store.project_file import ProjectFile


def checked_split(file: ProjectFile, task: ImproveTask) -> Split:
    """Raise `InputError` if the task cannot be carried out. No server is contacted."""
    require_between("The number of answers", task.budget, LEAST_BUDGET, MAX_SEARCH_ANSWERS)
    setup = task.setup
    if not all(capabilities_of(model).generates for model in setup.models):
        raise InputError("Imported answers cannot be asked for again. Choose a model that runs.")
    if any(entry.metric == "rating" and entry.counts for entry in all_entries(task.scenario)):
        raise InputError(
            "This task is scored by your ratings, and a search would need hundreds of them. "
            "Give it rules or expected answers on the Scoring page."
        )
    if (problems := setup_problems(setup)) and problems[0].blocks:
        raise InputError(problems[0].message)
    return split_cases(task.scenario, task.prompt, file.held_back.split(task.scenario.id))


def improve(
    file: ProjectFile,
    task: ImproveTask,
    servers: Servers,
    control: JobControl,
    report: ProgressCallback,
    watch: Callable[[Improvement], object] = lambda improvement: None,
    *,
    patience: float = UNATTENDED_PATIENCE,
) -> Improvement:
    """Search, and test the winner. If it is stopped, return the best so far without a proof."""
    report(Progress("holding back some cases"))
    split = checked_split(file, task)
    file.held_back.keep_split(task.scenario.id, split.stored)
    answer = kind_of(task.scenario).settled(task.scenario)
    searched = replace(task.scenario, answer=answer, prompts=(task.prompt,), cases=split.searched)
    start = Improvement(task, searched, split.held_back, Idea(task.prompt))
    budget = Budget(task.budget)

    def so_far() -> Improvement:
        return replace(
            start,
            best=search.best.idea,
            tried=search.tried,
            made_from=search.made_from,
            notes=tuple(search.notes),
            generated=budget.generated,
            reused=budget.reused,
        )

    channels = WorkerChannels(control, patience)
    with _evaluating(file, start, budget, servers, channels, report) as evaluator:
        search = Search(evaluator, task.prompt, lambda: watch(so_far()))
        try:
            search.run(task.budget - 2 * start.test_size, task.rewriter)
            return _tested(file, so_far(), evaluator)
        except Cancelled:
            return so_far()


def prove(
    file: ProjectFile,
    stopped: Improvement,
    servers: Servers,
    control: JobControl,
    report: ProgressCallback,
    *,
    patience: float = UNATTENDED_PATIENCE,
) -> Improvement:
    """Give the best prompt of a stopped search its final test."""
    budget = Budget(0, generated=stopped.generated, reused=stopped.reused)
    channels = WorkerChannels(control, patience)
    with _evaluating(file, stopped, budget, servers, channels, report) as evaluator:
        return _tested(file, stopped, evaluator)


@contextmanager
def _evaluating(
    file: ProjectFile,
    improvement: Improvement,
    budget: Budget,
    servers: Servers,
    channels: WorkerChannels,
    report: ProgressCallback,
) -> Iterator[Evaluator]:
    scenario, model = improvement.searched, improvement.task.model
    evaluator = Evaluator(file, scenario, model, servers, channels, budget, report)
    with closing(evaluator), file.changing_runs(), keep.running(on_fail="pass"):
        yield evaluator


def _tested(file: ProjectFile, found: Improvement, evaluator: Evaluator) -> Improvement:
    budget, prompts = evaluator.budget, (found.task.prompt, found.best.prompt)
    budget.total = budget.spent + found.test_size * len(set(prompts))
    proof = final_test(file.held_back, evaluator, *prompts, found.held_back, found.test_size)
    return replace(found, proof=proof, generated=budget.generated, reused=budget.reused)
