"""Defining one action in a form: its name, what it does, and its arguments."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QFrame, QWidget

from studio.core.formatting import quoted
from studio.core.limits import MAX_ARGUMENTS
from studio.core.setup.tools import Tool
from studio.kinds.tool_call.definitions import NO_ARGUMENTS, name_objection
from studio.kinds.tool_call.tool_edits import (
    ARGUMENT_TYPES,
    ONE_OF,
    OTHER,
    Argument,
    ToolEdit,
    arguments_of,
    with_arguments,
)
from studio.kinds.typed.field_types import joined_items
from studio.scoring.readers.labels import split_labels
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox, Dropdown, LineField, captioned, ignore
from studio.ui.widgets.focus import reveal_focus, tab_before
from studio.ui.widgets.labels import label, one_line, tip
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, column, heading, row, scrolling
from studio.ui.widgets.text import TextField

LONGEST_NAME = 200


def _name_field(title: str, name: str, hint: str, on_change: Callable[[], object]) -> LineField:
    field = LineField(title, lambda _: on_change(), hint)
    field.setMaxLength(max(LONGEST_NAME, len(name)))
    field.display(name)
    return field


def _name_in(field: LineField, old: str) -> str:
    """Servers allow no space in a name, so “set light” becomes set_light."""
    return old if field.text() == old else "_".join(field.text().split())


class _ArgumentRow(QFrame):
    def __init__(
        self,
        argument: Argument,
        on_change: Callable[[], object],
        on_remove: Callable[["_ArgumentRow"], object],
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self._given = argument
        self.name = _name_field("Name of the argument", argument.name, "Such as room", on_change)
        self._type = Dropdown("Type of the argument", lambda _: on_change())
        types = {name: title for name, (title, _) in ARGUMENT_TYPES.items()}
        if argument.type == OTHER:
            types[OTHER] = "As in its schema"
        self._type.display(types.items(), argument.type)
        self._required = CheckBox("Required")
        self._required.setChecked(argument.required)
        self._required.setToolTip(tip("The model must give it in every call."))
        hint = "Its values, with semicolons between them"
        self._options = LineField("Values of the argument", lambda _: on_change(), hint)
        self._options.display(joined_items(argument.options))
        self._shown_options = self._options.text()
        self._about = TextField("Meaning of the argument", ignore, "Optional: what it means")
        self._about.display(argument.description)
        remove = Button("Remove this argument", lambda: on_remove(self), icon="close", look="icon")
        top = row(self.name, self._type, 4, self._required, remove, grow=0)
        self.setLayout(column(top, self._options, self._about, spacing=6, margin=NEAR))

    def show_options(self) -> None:
        self._options.setVisible(self._type.value() == ONE_OF)

    @property
    def argument(self) -> Argument:
        options = self._given.options
        if self._options.text() != self._shown_options:
            options = tuple(dict.fromkeys(split_labels(self._options.text())))
        return replace(
            self._given,
            name=_name_in(self.name, self._given.name),
            type=self._type.value(),
            description=self._about.text(),
            required=self._required.isChecked(),
            options=options,
        )


class ActionDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        tool: Tool | None,
        others: Sequence[Tool],
        on_edit: Callable[[ToolEdit], object],
    ) -> None:
        """Without a `tool`, it makes a new one."""
        super().__init__(parent, "Edit action" if tool else "New action", 640)
        self._old, self._tool = tool, tool or Tool("", "", NO_ARGUMENTS)
        self._taken = [each.name for each in others if each != tool]
        self._name = _name_field("Name", self._tool.name, "Such as set_light", self._check)
        self._about = TextField("What it does", ignore, "Such as: Switch a room's light on or off.")
        self._about.display(self._tool.description)
        self._rows: list[_ArgumentRow] = []
        self._list = column()
        self._add = Button("Add an argument", self._add_argument, icon="plus")
        self._objection = label(look="small", wrap=True)
        for argument in arguments_of(self._tool):
            self._append(argument)
        body = column(
            captioned("Name", self._name),
            captioned("What it does", self._about),
            heading("Arguments", "The details that the model fills in when it calls the action."),
            self._list,
            row(self._add, STRETCH),
            STRETCH,
            spacing=GAP,
        )
        self.setMinimumHeight(min(620, parent.window().height() - 60))
        self.accepted.connect(lambda: on_edit(self._edit()))
        about = "The models choose an action by its name and by these words."
        accept = "Save" if tool else "Add"
        self.present([scrolling(body), self._objection], accept, about=about, grow=0)
        tab_before(self._add, self._rows)
        self._check()
        self._name.setFocus()

    def _append(self, argument: Argument) -> None:
        self._rows.append(_ArgumentRow(argument, self._check, self._remove))
        self._list.addWidget(self._rows[-1])

    def _add_argument(self) -> None:
        self._append(Argument())
        self._rows[-1].show()
        tab_before(self._add, self._rows)
        self._check()
        self._rows[-1].name.setFocus()
        reveal_focus(self)

    def _remove(self, removed: _ArgumentRow) -> None:
        self._rows.remove(removed)
        self._add.setFocus()
        removed.hide()
        removed.deleteLater()
        self._check()

    def _arguments(self) -> list[Argument]:
        """A row that was added and left blank is no argument."""
        every = (each.argument for each in self._rows)
        return [each for each in every if each.name or each.old_name or each.description]

    def _edit(self) -> ToolEdit:
        arguments = self._arguments()
        name = _name_in(self._name, self._tool.name)
        tool = replace(self._tool, name=name, description=self._about.text())
        names = {each.old_name: each.name for each in arguments if each.old_name}
        return ToolEdit(self._old, with_arguments(tool, arguments), names)

    def _check(self) -> None:
        self._add.setEnabled(len(self._rows) < MAX_ARGUMENTS)
        for each in self._rows:
            each.show_options()
        name = _name_in(self._name, self._tool.name)
        objection = (name and name_objection(name, self._taken)) or _fault_in(self._arguments())
        self._objection.setText(one_line(objection))
        self.accept_button.setEnabled(bool(name) and not objection)


def _fault_in(arguments: Sequence[Argument]) -> str:
    names = [each.name for each in arguments]
    for each in arguments:
        if not each.name:
            return "Give every argument a name."
        if names.count(each.name) > 1:
            return f"Two arguments are called {quoted([each.name])}."
        if each.name != each.old_name and (objection := name_objection(each.name, ())):
            return f"{quoted([each.name])}: {objection}"
        if each.type == ONE_OF and not each.options:
            return f"List the values that {quoted([each.name])} can have."
    return ""
