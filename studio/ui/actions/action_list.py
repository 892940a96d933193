"""Actions in a list, each with buttons to edit and to remove it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.core.setup.tools import Tool
from studio.kinds.tool_call.tool_edits import ToolEdit, signature
from studio.ui.actions.action_dialog import ActionDialog
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.focus import tab_after
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import column, framed, refill, row, rule


class ActionList(QWidget):
    def __init__(
        self, on_edit: Callable[[ToolEdit], object], on_remove: Callable[[Tool], object]
    ) -> None:
        super().__init__()
        self._on_edit, self._on_remove = on_edit, on_remove
        self._tools: tuple[Tool, ...] = ()
        self._list = column(spacing=6)
        self.setLayout(self._list)

    def display(self, tools: tuple[Tool, ...]) -> None:
        self.setVisible(bool(tools))
        if tools != self._tools:
            self._tools, rows = tools, list(map(self._row, tools))
            refill(self._list, *rows)
            tab_after(self, rows)

    def edit(self, tool: Tool | None = None) -> None:
        ActionDialog(self, tool, self._tools, self._on_edit)

    def _row(self, tool: Tool) -> QWidget:
        about = tool.description or "Say what it does, so that the models know when to call it."
        words = column(
            ElidedLabel(signature(tool), "strong"), ElidedLabel(about, "small"), spacing=1
        )
        edit = Button(
            f"Edit {tool.name}", partial(self.edit, tool), icon="pencil-outline", look="icon"
        )
        remove = Button(
            f"Remove {tool.name}", partial(self._on_remove, tool), icon="close", look="icon"
        )
        return framed(column(rule(), row(words, edit, remove, spacing=4, grow=0), spacing=6))
