"""Trying one model at several values of a setting."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.layout import GAP, STRETCH, row

# What the values are called together, those on offer, and those ticked at first.
SWEEPS = {
    "temperature": ("values of Variety", (0, 0.2, 0.4, 0.7, 1, 1.3), (0, 0.4, 0.7, 1)),
    "top_p": ("values of Word choice", (0.3, 0.5, 0.7, 0.9, 0.95, 1), (0.5, 0.9, 1)),
}


def ask_for_values(
    parent: QWidget, model: Model, setting: str, on_values: Callable[[list[float], bool], object]
) -> None:
    """`on_values` gets the values, and whether they are for every ticked model."""
    words, offered, ticked = SWEEPS[setting]
    dialog, own = Dialog(parent, f"Try several {words}"), getattr(model.settings, setting)
    ticks = {value: CheckBox(f"{value:g}") for value in sorted({*offered, own})}
    for value, tick in ticks.items():
        tick.setChecked(value in (*ticked, own))
    ticks[own].setEnabled(False)
    everyone = CheckBox("For every ticked model")
    dialog.accepted.connect(
        lambda: on_values(
            [v for v, tick in ticks.items() if tick.isChecked()], everyone.isChecked()
        )
    )
    about = (
        f"{plain_name(model.name)} gets an entry for each value, and Results plots the score "
        "against them. Each entry takes as long to run as the model does now."
    )
    dialog.present([row(*ticks.values(), STRETCH, spacing=GAP), everyone], "Add", about=about)
