"""The settings of the selected model."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from studio.backends.registry import capabilities_of
from studio.core.limits import MAX_TOKENS
from studio.core.setup.model import Model, Settings
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox, Dropdown, LineField, NumberField, setting
from studio.ui.widgets.fold import Fold
from studio.ui.widgets.labels import label, tip
from studio.ui.widgets.layout import GAP, STRETCH, Card, column, framed, row

# The title, the explanation, and the lowest value, the highest and the step.
_NUMBERS: dict[str, tuple[str, str, tuple[float, float, float]]] = {
    "temperature": (
        "Variety",
        "0 gives the same answer every time; 1 is adventurous. Also called temperature.",
        (0, 2, 0.1),
    ),
    "top_p": (
        "Word choice",
        "At 0.9 the unlikeliest words, a tenth in all, are never picked. Also called top-p.",
        (0.01, 1, 0.05),
    ),
    "max_tokens": (
        "Length limit",
        "The longest answer. 100 tokens are about 75 words.",
        (1, MAX_TOKENS, 32),
    ),
    "context": (
        "Context size",
        "Room for prompt and answer. 4096 tokens are about 3,000 words.",
        (16, MAX_TOKENS, 1024),
    ),
}
_USUAL = ("temperature", "max_tokens")  # The other settings are folded away.
_OWN_SAMPLING = (
    "It picks words by the further settings that its maker gave it, such as how far to avoid "
    "repeating itself, and not by those that the other models share."
)


def _changed_folded_settings(model: Model) -> set[str]:
    folded, default = {*_NUMBERS, "thinking"}.difference(_USUAL), Settings()
    return {name for name in folded if getattr(model.settings, name) != getattr(default, name)}


class SettingsCard(Card):
    def __init__(
        self,
        store: Callable[[str, Model, str], None],
        *,
        select: Callable[[Any], object],
        share: Callable[[], object],
        duplicate: Callable[[], object],
        remove: Callable[[], object],
        sweep: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._store = store
        self._model = Model("")
        self._title = Dropdown("Model to set up", select)
        self._numbers = {
            name: NumberField(title, *span, partial(self._set, name))
            for name, (title, _, span) in _NUMBERS.items()
        }
        self._thinking = CheckBox("", partial(self._set, "thinking"))
        self._thinking.setAccessibleName("Think first")
        self._label = LineField("Name in results", self._name, "Optional")
        self._label.setFixedWidth(170)
        self._label.setMaxLength(60)
        more = Button("More for this model", icon="dots-horizontal", look="icon")
        menu = more.with_menu()
        self._own_sampling = menu.addAction("Pick words in its maker's own way")
        self._own_sampling.setCheckable(True)
        self._own_sampling.triggered.connect(lambda on: self._set("own_sampling", on))
        self._about_sampling = label(_OWN_SAMPLING, "small", wrap=True)
        menu.addAction("Add it again, to compare settings", duplicate)
        menu.addAction("Remove from this project", remove)
        self._everywhere = everywhere = Button("Use for all models", share)
        self._several = Button("Try several", icon="chart-line")
        sweeps = self._several.with_menu()
        for name, title in (
            ("temperature", "Variety…"),
            ("top_p", "Word choice…"),
            ("thinking", "Thinking on and off"),
        ):
            sweeps.addAction(title, partial(sweep, name))
        everywhere.setToolTip(tip("Equal settings make for a fair comparison."))
        thinking = "For models that can reason before they answer. It uses up the length limit."
        rows = {
            name: framed(setting(*_NUMBERS[name][:2], field))
            for name, field in self._numbers.items()
        } | {"thinking": framed(setting("Think first", thinking, self._thinking))}
        self._rows, self._writes = rows, True
        self._fold = Fold("More settings", "", self._show_rows)
        self._rest = framed(
            column(
                setting("Name in results", "Such as “Careful”.", self._label),
                row(self._several, STRETCH),
                spacing=GAP,
            )
        )
        self.set_parts(
            row(label("Settings of", "heading"), self._title, more, grow=1),
            *(rows[name] for name in _USUAL),
            self._about_sampling,
            row(self._fold, everywhere, grow=0),
            *(each for name, each in rows.items() if name not in _USUAL),
            self._rest,
        )

    def display(
        self, model: Model, titles: Mapping[Any, str], selected: object, *, writes: bool
    ) -> None:
        changed = _changed_folded_settings(model)
        if changed and changed != _changed_folded_settings(self._model):
            self._fold.set_open(True)  # so that they are not overlooked
        self._model, self._writes = model, writes
        self._show_rows()
        self._title.display(titles.items(), selected)
        for name, field in self._numbers.items():
            field.display(getattr(model.settings, name))
        for each in (*self._numbers.values(), self._thinking, self._everywhere, self._several):
            each.setEnabled(capabilities_of(model).generates)
        for name in self._numbers.keys() & capabilities_of(model).ignored_settings:
            self._numbers[name].setEnabled(False)
        self._thinking.setChecked(model.settings.thinking)
        self._own_sampling.setChecked(model.settings.own_sampling)
        self._own_sampling.setVisible(writes and capabilities_of(model).generates)
        self._about_sampling.setVisible(writes and model.settings.own_sampling)
        self._label.display(model.label)

    def _show_rows(self) -> None:
        unfolded = self._fold.is_open
        for name, each in self._rows.items():
            if self._writes:
                each.setVisible(unfolded or name in _USUAL)
            else:
                each.setVisible(name == "context")
        self._several.setVisible(self._writes)
        self._rest.setVisible(unfolded)

    def _set(self, name: str, value: Any) -> None:
        settings = replace(self._model.settings, **{name: value})
        self._store("change setting", replace(self._model, settings=settings), name)

    def _name(self, text: str) -> None:
        self._store("name model", replace(self._model, label=text.lstrip()), "label")
