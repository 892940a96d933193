"""Small projects, and running them."""

import json
from dataclasses import replace
from pathlib import Path

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.standings import Scores
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.setup.answer_format import AnswerField, AnswerFormat, MultipleChoiceOptions
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message, Project, Prompt, Scenario
from studio.core.setup.recipe import MetricOptions, Recipe, WeightedMetric
from studio.exchange.attachments import read_attachment
from studio.kinds.multiple_choice.methods import RIGHT_CHOICE, multiple_choice
from studio.operations.run import record
from studio.running.case_selection import runnable_part
from studio.scoring.recipes import weighted
from tests.support.files import picture

EXACT = Recipe(weighted({"exact": 1}))
AWKWARD_TEXTS = [
    *("007", "1.50", "no", "null", "None", "~", "2024-01-02", "=1+1", "<b>bold</b>", "a & b"),
    *("{{x}}", "{# ", "'; DROP TABLE cases; --", 'say "hi"', "a, b; c\td", "two\nlines", "- dash"),
    *("Ünï çödé", "日本語", "🙂", "non\u00a0breaking", "next\x85line", "back\\slash", "a: b # c"),
]


def echo_project(words=("one", "two", "three"), models=("ollama:alpha",), repeats=2, recipe=EXACT):
    """Each case's expected answer is its question, which the scripted Ollama echoes."""
    cases = tuple(Case(f"Case {word}", {"text": word}, (word,)) for word in words)
    prompt = Prompt("Plain", (Message("user", "{{text}}"),))
    scenario = Scenario("Echo", (prompt,), cases, recipe)
    return Project("Test", (scenario,), tuple(Model(spec) for spec in models), repeats)


def check(metric, weight=1.0, must_pass=False, **options):
    return WeightedMetric(metric, weight, must_pass, MetricOptions(**options))


def choosing(*method, **options):
    return multiple_choice(MultipleChoiceOptions(*method, **options))


def choice_project(size=3, models=("ollama:alpha",)):
    """The first choice is always the right one."""
    choices = ("right", "wrong", "false")
    cases = tuple(
        Case(f"Q{n}", {"text": f"Number {n}"}, ("right",), choices=choices) for n in range(size)
    )
    return with_scenario(echo_project((), models, 1, RIGHT_CHOICE), cases=cases, answer=choosing())


def receipt_project(dates=("31/01/2026", "02/03/2025", "1 Feb 2026")):
    types = {"shop": "text", "date": "date", "total": "number", "paid": "yes-no"}
    rows = zip(
        ("Aldi", "Boots", "Coop"),
        dates,
        ("€ 12.50", "3", "(4.00)"),
        ("yes", "no", "no"),
        strict=True,
    )
    cases = tuple(
        Case(row[0], {"text": " ".join(row)}, fields=dict(zip(types, row, strict=True)))
        for row in rows
    )
    answer = AnswerFormat("fields", fields=tuple(AnswerField(*each) for each in types.items()))
    project = echo_project((), repeats=1, recipe=Recipe(weighted({"fields": 1})))
    return with_scenario(project, cases=cases, answer=answer)


def with_scenario(project, **changes):
    return project.with_scenario(replace(project.scenarios[0], **changes))


def with_photos(project, folder):
    """Each case gets a picture of its own, `N.png`."""
    cases = (
        read_attachment(picture(folder / f"{n}.png", (n % 256, n // 256, 0))).put_in(case, "text")
        for n, case in enumerate(project.scenarios[0].cases)
    )
    return with_scenario(project, cases=tuple(cases))


def run(file, project=None, control=None, report=lambda progress: None, **how):
    file.save(project or file.project)
    setup = runnable_part(file.project)
    return record.run(file, file.project, setup, Servers(), control or JobControl(), report, **how)


def figures_of(file, run_id, chosen=None, position=0):
    data = RunData(file, file.runs.get(run_id), file.project.models)
    return Figures(Scores(data.scenario(position)), chosen)


def standings_of(file, run_id):
    return figures_of(file, run_id).standings


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def reference(name):
    return json_lines((Path(__file__).parents[1] / "reference" / name).read_text(encoding="utf-8"))
