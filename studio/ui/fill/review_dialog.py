"""Stepping through some rows of a filled sheet by keyboard, to confirm or correct each."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFormLayout, QWidget

from studio.core.formatting import listing, when
from studio.core.setup.attachments import Picture
from studio.core.setup.project import Case
from studio.kinds.registry import kind_of
from studio.operations.fill.result import FilledSheet
from studio.operations.fill.reviewing import cell_text
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import Dropdown, LineField, ignore
from studio.ui.widgets.labels import label, one_line
from studio.ui.widgets.layout import GAP, STRETCH, Part, column, row, scrolling
from studio.ui.widgets.notices import Notice
from studio.ui.widgets.text import TextBlock, TextField
from studio.ui.widgets.thumbnails import PictureStrip

SHORT_LINES, LINE_LENGTH = 8, 90  # about what fits above the answers
Editor = Dropdown | LineField | TextField
# Takes a row's position and case, what is right for it, and whether the model had that.
OnChecked = Callable[[int, Case, list[str], bool], object]


class ReviewDialog(Dialog):
    def __init__(
        self,
        window: QWidget,
        title: str,
        filled: FilledSheet,
        rows: Sequence[int],
        on_checked: OnChecked,
    ) -> None:
        # A long text gets the whole height, with its answers beside it.
        beside = any(_is_long(filled.rows[at].case) for at in rows)
        super().__init__(window, title, min(window.width() - 40, 960) if beside else 680)
        self._filled, self._rows, self._on_checked = filled, rows, on_checked
        self._scenario = scenario = filled.task.scenario
        self._at = 0
        self._typed: dict[int, list[str]] = {}
        self._place = label(look="strong")
        self._why = Notice()
        self._text = TextBlock(name="The row", most_lines=400)
        self._pictures = PictureStrip(200)
        kind, form = kind_of(scenario), QFormLayout()
        self._editors: list[Editor] = []
        for heading, options in zip(filled.headings, kind.sheet_options(scenario), strict=True):
            editor: Editor
            if options:
                editor = Dropdown(heading)
                editor.display([*((each, each) for each in options), ("", "(nothing)")], "")
            else:
                editor = (TextField if kind.compares_texts else LineField)(heading, ignore)
            self._editors.append(editor)
            form.addRow(label(one_line(heading, 30), "strong"), editor)
        steps = {"Previous": ("Alt+Up", -1), "Skip": ("Alt+Down", 1)}
        for keys, by in steps.values():
            QShortcut(QKeySequence(keys), self, partial(self._step, by))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.accept)
        enter = "Ctrl+Enter" if kind.compares_texts else "Enter"
        text = scrolling(column(self._pictures, self._text, STRETCH))
        text.setMinimumHeight(110)
        height = 400 + 40 * len(self._editors) + 100 * bool(_pictures_of(filled.rows[rows[0]].case))
        self.setMinimumHeight(min(window.height() - 60, 800 if beside else height))
        parts: list[Part] = [text, self._why, form]
        if beside:
            halves = row(spacing=GAP)
            halves.addWidget(text, 3)
            halves.addLayout(column(self._why, form, STRETCH), 2)
            parts = [halves]
        about = f"Correct the answer if it is wrong. {enter} confirms."
        if any(kind.sheet_options(scenario)):
            about += " Typing the start of a label picks it."
        self._step_buttons: list[Button] = []
        if len(rows) > 1:
            about += " Alt+Down skips, and Alt+Up goes back."
            self._step_buttons = [
                Button(name, partial(self._step, by)) for name, (_, by) in steps.items()
            ]
        self.present(
            [self._place, *parts],
            "Confirm",
            about=about,
            reject="Close",
            extra=self._step_buttons,
            grow=1,
        )
        self._draw()

    def accept(self) -> None:
        """Confirm the row on view. The dialog closes only after the last."""
        position, cells = self._rows[self._at], [_text_of(each) for each in self._editors]
        case = self._filled.rows[position].case
        assert case
        values = self._filled.values_of(case, cells)
        if values is None and any(cells):  # An off-topic row may be left without an answer.
            self._why.say("That cannot be read as an answer. Correct it, or skip this row.", "bad")
            return
        self._typed[position] = cells
        # Retyping 12.5 as 12.50 is no correction.
        same = cells == self._given(position) or values == self._filled.rows[position].values
        self._on_checked(position, case, cells, same)
        self._step(1)

    def _given(self, position: int) -> list[str]:
        return [cell_text(each, self._scenario) for each in self._filled.rows[position].values]

    def _step(self, by: int) -> None:
        if self._at + by == len(self._rows):
            super().accept()
        else:
            self._at = max(0, self._at + by)
            self._draw()

    def _draw(self) -> None:
        position = self._rows[self._at]
        row, source = self._filled.rows[position], self._filled.task.source
        values = row.case.values if row.case else {}
        named = (f"{name}: {text}" for name, text in values.items())
        self._text.display("\n\n".join(named if len(values) > 1 else values.values()))
        files = row.case.files.values() if row.case else ()
        pictures, title = _pictures_of(row.case), listing(f.name for f in files if f.pictures)
        self._pictures.setVisible(bool(pictures))
        self._pictures.display(title, pictures, self._scenario.picture_size)
        step = when(len(self._rows) > 1, f" · {self._at + 1:,} of {len(self._rows):,}")
        self._place.setText(f"Row {source.row_numbers[position]:,}{step}")
        if self._step_buttons:
            self._step_buttons[0].setEnabled(self._at > 0)
        self._why.say(row.review, "warning")
        cells = self._typed.get(position) or self._given(position)
        for editor, text in zip(self._editors, cells, strict=True):
            editor.select(text) if isinstance(editor, Dropdown) else editor.display(text)
        self._editors[0].setFocus()


def _is_long(case: Case | None) -> bool:
    lines = "\n\n".join(case.values.values()).splitlines() if case else []
    return sum(1 + len(line) // LINE_LENGTH for line in lines) > SHORT_LINES


def _pictures_of(case: Case | None) -> list[Picture]:
    return case.pictures if case else []


def _text_of(editor: Editor) -> str:
    return str(editor.value() or "") if isinstance(editor, Dropdown) else editor.text().strip()
