"""Pasting a JSON schema, which gives the fields or the actions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from studio.core.errors import InputError
from studio.core.formatting import count, quoted, when
from studio.core.setup.answer_format import AnswerField
from studio.core.setup.project import Scenario
from studio.core.setup.tools import Tool
from studio.kinds.tool_call.definitions import tools_from_json
from studio.kinds.tool_call.tool_edits import with_tools_added
from studio.kinds.typed.field_edits import with_fields_replaced
from studio.kinds.typed.json_schema import fields_from_schema
from studio.ui.state.document import Document
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import label, one_line
from studio.ui.widgets.text import wrap_quickly

T = TypeVar("T", AnswerField, Tool)


def ask_for_schema(parent: QWidget, document: Document) -> None:
    about = "Its properties become the fields, in place of today's. The cases keep their values."
    _ask(parent, document, "field", about, fields_from_schema, with_fields_replaced)


def ask_for_tools(parent: QWidget, document: Document) -> None:
    about = (
        "One action or a list of them, as a “tool” of OpenAI, Ollama, Anthropic or an MCP server. "
        "Each is added, or takes the place of the action that has its name."
    )
    _ask(parent, document, "action", about, tools_from_json, with_tools_added)


def _ask(
    parent: QWidget,
    document: Document,
    noun: str,
    about: str,
    read: Callable[[str], Sequence[T]],
    change: Callable[[Scenario, tuple[T, ...]], Scenario],
) -> None:
    dialog = Dialog(parent, "Paste a JSON schema", 620)
    text = QPlainTextEdit(tabChangesFocus=True)
    wrap_quickly(text)
    text.setAccessibleName("JSON schema")
    outcome = label(wrap=True)

    def check() -> None:
        names, typed = [], text.toPlainText().strip()
        try:
            names = [each.name for each in read(typed)]
            outcome.setText(f"{count(len(names), noun)}: {quoted(names)}.")
        except InputError as error:
            outcome.setText(when(typed, one_line(str(error))))
        dialog.accept_button.setEnabled(bool(names))

    def store() -> None:
        found, size = tuple(read(text.toPlainText().strip())), len(document.scenario.cases)
        document.change_scenario("use schema", lambda scenario: change(scenario, found), size=size)

    text.textChanged.connect(check)
    dialog.accepted.connect(store)
    dialog.setMinimumHeight(480)
    dialog.present([text, outcome], f"Use these {noun}s", about=about, grow=0)
    check()
    text.setFocus()
