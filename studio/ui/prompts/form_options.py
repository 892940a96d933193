"""A prompt's options for an answer that has a form, such as a label."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from studio.core.setup.edits import prompt_twin
from studio.core.setup.project import Prompt
from studio.kinds.registry import kind_of
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox, explained
from studio.ui.widgets.labels import tip
from studio.ui.widgets.layout import STRETCH, column, row


class FormOptions(QWidget):
    def __init__(self, document: Document, store: Callable[[str, Prompt], object]) -> None:
        """`store` takes the name of the edit, and a changed or a new prompt."""
        super().__init__()
        self._document, self._prompt = document, document.scenario.prompts[0]
        self._hold = CheckBox(
            "Allow only the right form",
            lambda on: store("change the form allowed", replace(self._prompt, hold=on)),
        )
        self._reasons = CheckBox(
            "Let it give its reasons first",
            lambda on: store("change reasons", replace(self._prompt, reasons=on)),
        )
        self._compare = Button(
            "Try it both ways",
            lambda: store("add prompt", prompt_twin(document.scenario, self._prompt)),
            icon="content-copy",
            look="link",
        )
        self._compare.setToolTip(tip("Adds this prompt again the other way, and Run tests both."))
        holding = "The model can then write only the kind of answer chosen on the Scoring page."
        reasons = "Slower, but it often helps with sums and hard cases. Only the answer is scored."
        self.setLayout(
            column(
                explained(self._hold, holding),
                row(self._compare, STRETCH, margin=(20, 0, 0, 0)),
                explained(self._reasons, reasons),
            )
        )

    def display(self, prompt: Prompt) -> None:
        self._prompt, scenario = prompt, self._document.scenario
        kind = kind_of(scenario)
        self.setVisible(kind.can_be_held)
        self._hold.setChecked(prompt.hold)
        self._reasons.setChecked(kind.gives_reasons(prompt))
        others = ((p.messages, p.hold, kind.gives_reasons(p)) for p in scenario.prompts)
        twin = (prompt.messages, not prompt.hold, kind.gives_reasons(prompt))
        self._compare.setVisible(twin not in others)
