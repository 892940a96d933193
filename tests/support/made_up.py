"""Figures from scores that a test chooses, without a project file."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace

import numpy as np

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.standings import Scores
from studio.core.runs.run import FrozenRun, MemoryUse, Run
from studio.core.setup.model import Model
from studio.core.setup.project import Case
from studio.store.columns import ResultColumns
from tests.support.projects import echo_project, with_scenario


@cache
def _setup(models, prompts, groups, average_by, questions):
    project = echo_project()
    prompt = project.scenarios[0].prompts[0]
    return with_scenario(
        replace(project, models=tuple(Model(f"ollama:{n}", id=n) for n in "ABCDEFGHIJKL"[:models])),
        prompts=tuple(replace(prompt, name=f"P{n}", id=f"P{n}") for n in range(prompts)),
        cases=tuple(
            Case(f"C{n}", {"text": str(question)}, ("x",), tags={"g": group}, id=str(n))
            for n, (group, question) in enumerate(zip(groups, questions, strict=True))
        ),
        average_by=average_by,
    )


def made_up(
    scores,
    groups="",
    average_by="",
    chosen=None,
    seconds=np.nan,
    sizes=None,
    uneven=False,
    questions=(),
    memory=(),
    backends=(),
):
    """`scores` goes by model, prompt, case and repeat; `seconds`, `sizes` and `memory` by model.
    Cases with the same number in `questions` are copies."""
    scores = np.array(scores, dtype=float)
    models, prompts, cases, _ = scores.shape
    model, prompt, case, repeat = np.indices(scores.shape).reshape(4, -1)
    zeros, taken = np.zeros(scores.size, dtype=int), np.broadcast_to(seconds, models)[model]
    columns = ResultColumns(
        prompt,
        model,
        case,
        repeat + 1,
        zeros,
        zeros > 0,
        zeros,
        *[taken] * 4,
        {"exact": scores.ravel()},
    )
    setup = _setup(
        models, prompts, tuple(groups or "x" * cases), average_by, tuple(questions) or range(cases)
    )
    setup = replace(setup, stop_when_clear=True) if uneven else setup
    if backends:
        pairs = zip(backends, setup.models, strict=True)
        setup = replace(setup, models=tuple(replace(m, spec=f"{b}:{m.name}") for b, m in pairs))
    run = Run(1, datetime.now(UTC), True, None, False)
    uses = {(n, "ask"): MemoryUse(total, 0) for n, total in enumerate(memory) if total}
    frozen = FrozenRun(run, setup, [""] * models, "", sizes or [None] * models, uses)
    file = SimpleNamespace(
        runs=SimpleNamespace(
            columns=lambda *_: columns, results_of_cases=lambda *_: [], answer_origins=lambda *_: []
        )
    )
    file.ratings = SimpleNamespace(by_everyone=lambda _: [])
    return Figures(Scores(RunData(file, frozen, ()).scenario(0)), chosen)
