"""Choosing the model that grades by the rubrics."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from studio.backends.base import ModelInfo
from studio.core.formatting import when
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels
from studio.core.setup.project import Scenario
from studio.scoring.judge import SMALL_JUDGE_PARAMETERS, judging_blind, self_judging
from studio.scoring.recipe_entries import is_judged
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary, generating
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.layout import Card, heading
from studio.ui.widgets.notices import Notice


def _usable(library: ModelLibrary) -> list[ModelInfo]:
    """Those that need no download come first, and a large one before a small one."""
    listed = (info for info in library.offered if not info.trouble)
    return sorted(listed, key=lambda i: (i.downloadable, -(i.parameters or 0), -(i.size or 0)))


def suggested_judge(library: ModelLibrary) -> str:
    """The largest model that needs no download and keeps the cases on this computer, if any."""
    here = (info.spec for info in _usable(library) if not info.downloadable)
    return next((spec for spec in here if not library.leaves_computer(spec)), "")


def judge_options(
    library: ModelLibrary, models: Sequence[Model], chosen: str
) -> list[tuple[str, str]]:
    used = (model.spec for model in generating(models))
    candidates = [*(info.spec for info in _usable(library)), *used, chosen]
    specs = list(dict.fromkeys(filter(None, candidates)))
    absent = {info.spec for info in library.offered if info.downloadable}
    named = zip(specs, short_labels(list(map(Model, specs))), strict=True)
    return [(spec, name + when(spec in absent, " (to download)")) for spec, name in named]


def judge_warning(library: ModelLibrary, scenario: Scenario, models: Sequence[Model]) -> str:
    info = library.info(scenario.recipe.judge)
    small = info and info.parameters and info.parameters < SMALL_JUDGE_PARAMETERS
    sentences = (
        when(small, "A model this small often judges wrongly."),
        self_judging(scenario, models),
        judging_blind(scenario),
        when(
            info and info.leaves_computer, "The cases and answers leave this computer to be judged."
        ),
    )
    return " ".join(filter(None, sentences))


class JudgeCard(Card):
    def __init__(self, document: Document, library: ModelLibrary) -> None:
        super().__init__()
        self._document, self._library = document, library
        self.choice = Dropdown("Model that judges", self._choose)
        self.choice.setPlaceholderText("Choose a model")
        self._warning = Notice()
        about = (
            "It grades after the other models have answered. Choose the ablest that you have, and "
            "rate some answers yourself to see whether it agrees with you."
        )
        self.set_parts(heading("The judge", about), self.choice, self._warning)

    def display(self, *, wanted: bool) -> None:
        scenario, models = self._document.scenario, self._document.project.models
        shown = wanted and is_judged(scenario)
        self.setVisible(shown)
        if not shown:
            return
        judge, library = scenario.recipe.judge, self._library
        self.choice.display(judge_options(library, models, judge), judge)
        if not judge and (largest := suggested_judge(library)):
            [name] = short_labels([Model(largest)])
            text = f"{name} is the largest model on this computer."
            self._warning.say(text, "info", ("Let it judge", partial(self._choose, largest)))
        else:
            ticked = [model for model in models if model.ticked]
            self._warning.say(judge_warning(library, scenario, ticked), "warning")

    def _choose(self, spec: str) -> None:
        self._document.edit_recipe(
            "choose judge", replace(self._document.scenario.recipe, judge=spec)
        )
