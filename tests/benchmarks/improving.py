"""Improve on real data, with the Ollama at OLLAMA_HOST.

    python -m tests.benchmarks.improving DATA FOLDER banking SEED [--length Quick]
    python -m tests.benchmarks.improving DATA FOLDER receipts|replies [--rewriter SPEC] [--budget N]
    python -m tests.benchmarks.improving DATA FOLDER receipts [--model SPEC] [--receipts N]
    python -m tests.benchmarks.improving DATA FOLDER null

DATA holds banking77/train.csv and receipts/texts.csv. The projects are kept in FOLDER, so a trial
that is started again reuses its answers, and its times then mean nothing.
"""

import argparse
import csv
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from studio.analysis.scores.lookup import lookup_scores
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Project, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.exchange.cases.task_columns import TaskColumns
from studio.exchange.tables.sheet import Table
from studio.operations.improve.evaluator import Budget, Evaluator
from studio.operations.improve.wording import conclusion
from studio.operations.start_from_table import TableTask, project_for, scenario_from_table
from studio.running.worker import WorkerChannels
from studio.scoring.rules import entries_for_rules
from studio.store.project_file import ProjectFile
from tests.support import null_searches
from tests.support.banking_draws import banking_draw
from tests.support.driven_window import driven_window
from tests.support.improving import improved

MODEL = "ollama:smollm2:360m"
RULES = 'At most 25 words\nMention "sorry"'


def project_of(headers, rows, model=MODEL):
    columns = TaskColumns((0,), tuple(range(1, len(headers))))
    table = Table("Sheet", list(headers), [list(row) for row in rows], [])
    project = project_for(scenario_from_table(table, TableTask(columns)).scenario)
    return project.with_model(Model(model, settings=project.settings))


def opened(path, project):
    return ProjectFile.open(path) if path.exists() else ProjectFile.create(path, project)


def show(found):
    for each in found.tried:
        print(f"  {each.score or 0:.2f} on {each.cases:3} {each.idea.title}")
    print(*filter(None, (*conclusion(found), *found.notes)), sep="\n")
    print(f"{found.generated} new answers, {found.reused} reused", flush=True)


def banking(arguments):
    """The search is made in the window, and its prompt then answers rows that were never cases."""
    solved, fresh = banking_draw(arguments.data, arguments.seed)
    path = arguments.folder / f"banking {arguments.seed}.evalstudio"
    began = time.monotonic()
    with driven_window(arguments.folder) as user:
        user.open(opened(path, project_of(("text", "category"), solved)))
        user.click("Improve")
        user.pick("How long to spend", arguments.length)
        user.click("Start improving")
        user.sees("Improving the prompt for", 120)
        user.wait_until(lambda: not user.window.bench.job.busy, 7200)
        user.settle()
        user.window.grab().save(str(path.with_suffix(".png")))
        [found] = user.page.commands.results.values()
    searched = time.monotonic()
    show(found)
    scenario = replace(found.searched, solved=found.task.scenario.cases)
    cases = [Case(text, {"text": text}, (label,)) for text, label in fresh]
    channels = WorkerChannels(JobControl(), 20)
    with closing(ProjectFile.open(path)) as file:
        model, budget = found.task.model, Budget(len(cases))
        evaluator = Evaluator(file, scenario, model, Servers(), channels, budget, lambda _: None)
        with closing(evaluator):
            right = sum(each.points for each in evaluator.score(found.best.prompt, cases))
    lookup = lookup_scores(scenario, found.best.prompt, cases).mean()
    print(f"Fresh rows: {right / len(cases):.1%} of {len(cases)} right; the lookup {lookup:.1%}")
    print(f"Search {searched - began:.0f} s, fresh rows {time.monotonic() - searched:.0f} s")


def receipts(arguments):
    """The shortest receipts, since a small computer takes long to read the others."""
    headers = ("receipt", "company", "date", "address", "total")
    with (arguments.data / "receipts" / "texts.csv").open(encoding="utf-8", newline="") as file:
        rows = [[row[name] for name in headers] for row in csv.DictReader(file)]
    rows = sorted(rows, key=lambda row: len(row[0]))[: arguments.receipts]
    name = f"{len(rows)} receipts on {arguments.model.rpartition(':')[2]}"
    search(arguments, name, project_of(headers, rows, arguments.model), arguments.budget or 90)


def replies(arguments):
    messages = (Message("system", "Reply to the bank's customer."), Message("user", "{{text}}"))
    rows, _ = banking_draw(arguments.data, 0, solved=60)
    cases = tuple(Case(text, {"text": text}) for text, _ in rows)
    recipe = Recipe(tuple(entries_for_rules(RULES)))
    scenario = Scenario(
        "Replies", (Prompt("Plain", messages),), cases, recipe, answer=AnswerFormat()
    )
    model = Model(MODEL, settings=Settings(temperature=0, max_tokens=48))
    search(
        arguments, "replies", Project("Replies", (scenario,), (model,), 1), arguments.budget or 130
    )


def search(arguments, name, project, budget):
    rewriter = Model(arguments.rewriter) if arguments.rewriter else None
    with closing(opened(arguments.folder / f"{name}.evalstudio", project)) as file:
        found = improved(file, rewriter=rewriter, budget=budget)
    show(found)
    for each in found.tried:
        print(f"{each.idea.title}: {each.idea.prompt.messages[0].content!r}")


def null(arguments):
    found = null_searches.outcomes(200, arguments.folder)
    changed, proved = (sum(getattr(each, name) for each in found) for name in ("is_new", "proved"))
    print(f"Of {len(found)} searches, {changed} chose another prompt and {proved} called it proved")


if __name__ == "__main__":
    trials = {each.__name__: each for each in (banking, receipts, replies, null)}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    parser.add_argument("--length", default="Quick")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--rewriter")
    parser.add_argument("--budget", type=int)
    parser.add_argument("--receipts", type=int, default=120)
    given = parser.parse_args()
    given.folder.mkdir(exist_ok=True)
    trials[given.trial](given)
