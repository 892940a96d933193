"""Chooses the encoder for the meaning metrics, and the bounds that rescale its values."""

from dataclasses import replace

from studio.core.setup.recipe import Recipe
from studio.scoring.encoders import ENCODERS
from studio.scoring.recipes import encoder_of
from studio.ui.state.document import Document
from studio.ui.widgets.fields import Dropdown, NumberField, setting
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import Card, column, heading


class EncoderCard(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._recipe = Recipe(())
        self._encoder = Dropdown("Meaning model", self._choose)
        self._about = label(look="small", wrap=True)
        self._low = NumberField("Unrelated at", 0, 0.99, 0.01, self._set_low)
        self._high = NumberField("The same at", 0.01, 1, 0.01, self._set_high)
        self.set_parts(
            heading(
                "How meaning is judged",
                "A small language model on this computer compares the texts.",
            ),
            column(self._encoder, self._about, spacing=4),
            setting("Unrelated at", "A likeness (BERTScore) up to this counts as 0.", self._low),
            setting(
                "The same at", "From this up it counts as 1; halfway between, as 0.5.", self._high
            ),
        )

    def display(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.setVisible(encoder_of(recipe) is not None)
        self._encoder.display(
            ((name, each.title) for name, each in ENCODERS.items()), recipe.encoder
        )
        encoder = ENCODERS[recipe.encoder]
        self._about.setText(
            f"{encoder.explanation} It reads about the first 400 words. Each model has its own "
            f"scale; this one's runs from about {encoder.bounds[0]:.2f} to {encoder.bounds[1]:.2f}."
        )
        self._low.display(recipe.bounds[0])
        self._high.display(recipe.bounds[1])

    def _choose(self, name: str) -> None:
        recipe = replace(self._recipe, encoder=name, bounds=ENCODERS[name].bounds)
        self._document.edit_recipe("change meaning model", recipe)

    def _set_low(self, low: float) -> None:
        self._set_bounds(low, max(self._recipe.bounds[1], round(low + 0.01, 2)))

    def _set_high(self, high: float) -> None:
        self._set_bounds(min(self._recipe.bounds[0], round(high - 0.01, 2)), high)

    def _set_bounds(self, low: float, high: float) -> None:
        self._document.edit_recipe(
            "change bounds", replace(self._recipe, bounds=(low, high)), "bounds"
        )
