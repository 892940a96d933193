"""The calls that a case expects, each an action with the accepted values of its arguments."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from studio.core.cases.call_text import format_accepted, parse_accepted
from studio.core.formatting import shortened, when
from studio.core.limits import MAX_TOOLS
from studio.core.setup.project import Case, Scenario
from studio.core.setup.tools import ExpectedCall, Tool
from studio.kinds.tool_call.expected_calls import calls_problem, offered_tools
from studio.kinds.tool_call.tool_edits import (
    ARGUMENT_TYPES,
    OTHER,
    Argument,
    ToolEdit,
    arguments_of,
)
from studio.ui.actions.action_list import ActionList
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox, LineField, complete_from
from studio.ui.widgets.focus import tab_before
from studio.ui.widgets.labels import ElidedLabel, label, literal, one_line, show_text, tip
from studio.ui.widgets.layout import NEAR, STRETCH, column, framed, refill, row
from studio.ui.widgets.notices import Notice

MOST_ARGUMENTS = 40  # any further ones are edited in the grid
# Takes the name of the edit, the change, and the key under which edits in a row are merged.
ChangeCase = Callable[[str, Callable[[Case], Case], str], object]
_BLANK = "A blank is not scored. Expect an action, or tick the box below."
_HOW = (
    "If several values are right, put | between them. Type (anything) if any value is right, "
    "and (left out) if the model need not give one."
)


def _shown_arguments(call: ExpectedCall, tool: Tool | None) -> list[Argument]:
    """The tool's arguments, and any others that the call names, so that they can be cleared."""
    known = {each.name: each for each in arguments_of(tool)} if tool else {}
    unknown = (Argument(n, OTHER, required=False) for n in call.arguments if n not in known)
    return [*known.values(), *unknown][:MOST_ARGUMENTS]


def _accepted(text: str) -> list[object] | None:
    return parse_accepted(text) if text.strip() else None


def _value_list(name: str, options: list[str], field: LineField) -> Button:
    """The field stays a text, because it can hold several values."""
    button = Button(f"Choose a value for {name[:60]}", icon="chevron-down", look="icon")
    menu = button.with_menu()
    for option in options:
        menu.addAction(literal(shortened(one_line(option), 60)), partial(field.setText, option))
    return button


class _CallForm(QFrame):
    def __init__(
        self,
        name: str,
        arguments: list[Argument],
        on_typed: Callable[[str, str], object],
        on_remove: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setObjectName("inset")
        self.fields: dict[str, LineField] = {}
        remove = Button(f"Do not expect {name[:60]}", on_remove, icon="close", look="icon")
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setSpacing(6)
        for each in arguments:
            hint = "Any value" if each.required else "Left out"
            field = LineField(f"Accepted for {each.name}", partial(on_typed, each.name), hint)
            options = list(each.options) or ["yes", "no"] * (each.type == "yes-no")
            if options:
                complete_from(field, sorted(options, key=str.casefold))
            title = "; ".join(each.options) or ARGUMENT_TYPES.get(each.type, ("",))[0]
            field.setToolTip(tip("\n".join(filter(None, (each.name, title, each.description)))))
            self.fields[each.name] = field
            line = row(field, spacing=2, grow=0)
            if options:
                line.addWidget(_value_list(each.name, options, field))
            form.addRow(label(shortened(one_line(each.name), 14), "muted"), line)
        top = row(ElidedLabel(name, "strong"), remove, grow=0)
        self.setLayout(
            column(top, form, spacing=2, margin=(NEAR, 2, NEAR, NEAR if arguments else 2))
        )

    def display(self, call: ExpectedCall, *, afresh: bool) -> None:
        for name, field in self.fields.items():
            values = call.arguments.get(name)
            # What is being typed stays as it is, for as long as it means the same.
            if afresh or not field.hasFocus() or _accepted(field.text()) != values:
                field.display(format_accepted(values or (), bare_commas=True))


class ExpectedCallsEditor(QWidget):
    def __init__(self, change: ChangeCase, define_actions: Callable[[], object]) -> None:
        super().__init__()
        self._change, self._define_actions = change, define_actions
        self._tools: dict[str, Tool] = {}
        self._built: object = None
        self._forms: list[_CallForm] = []
        self._list = column(spacing=6)
        self._how = label(look="small", wrap=True)
        self._problem = Notice()
        self._add = Button("Expect an action", icon="plus", look="link")
        self._menu = self._add.with_menu()
        self._menu.aboutToShow.connect(self._fill_menu)
        self._none = CheckBox("The model should call no action", self._expect_none)
        self._own = ActionList(self._edit_own, self._remove_own)
        caption = label("Actions that only this case offers", "caption")
        self._own_part = framed(column(4, caption, self._own, spacing=4))
        self.setLayout(
            column(
                label("Expected actions", "caption"),
                self._list,
                self._how,
                self._problem,
                row(self._add, STRETCH),
                self._none,
                self._own_part,
                spacing=4,
            )
        )

    def display(self, scenario: Scenario, case: Case, *, afresh: bool) -> None:
        self._tools, calls = offered_tools(scenario, case), (case.calls or ())[:MAX_TOOLS]
        wanted = [(c.name, _shown_arguments(c, self._tools.get(c.name))) for c in calls]
        if wanted != self._built:
            self._built = wanted
            self._forms = [
                _CallForm(*each, partial(self._type, at), partial(self._remove, at))
                for at, each in enumerate(wanted)
            ]
            refill(self._list, *self._forms)
            tab_before(self._add, self._forms)
        for form, call in zip(self._forms, calls, strict=True):
            form.display(call, afresh=afresh)
        how = when(calls[1:], "They may come in any order. ")
        show_text(self._how, how + when(any(form.fields for form in self._forms), _HOW))
        problem = calls_problem(scenario, case)
        blank = when(case.calls is None and not case.checks, _BLANK)
        self._problem.say(one_line(problem.advice) if problem else blank, "warning")
        self._add.setEnabled(len(calls) < MAX_TOOLS)
        self._none.setChecked(case.calls == ())
        self._none.setVisible(not calls)
        self._own.display(case.tools)
        self._own_part.setVisible(bool(case.tools))

    def _fill_menu(self) -> None:
        self._menu.clear()
        for name in self._tools:
            self._menu.addAction(literal(shortened(name, 60)), partial(self._expect, name))
        self._menu.addSeparator()
        self._menu.addAction("Define the actions…", self._define_actions)

    def _set_calls(
        self, text: str, change: Callable[[list[ExpectedCall]], object], merge: str = ""
    ) -> None:
        def changed(case: Case) -> Case:
            change(calls := list(case.calls or ()))
            return replace(case, calls=tuple(calls) or None)

        self._change(text, changed, merge)

    def _expect(self, name: str) -> None:
        self._set_calls("expect an action", lambda calls: calls.append(ExpectedCall(name)))
        for form in self._forms[-1:]:
            form.show()
            next(iter(form.fields.values()), self._add).setFocus()

    def _remove(self, at: int) -> None:
        self._add.setFocus()
        self._set_calls("remove expected action", lambda calls: calls.pop(at))

    def _type(self, at: int, name: str, text: str) -> None:
        def store(calls: list[ExpectedCall]) -> None:
            arguments = calls[at].arguments | {name: _accepted(text) or []}
            calls[at] = replace(calls[at], arguments={n: v for n, v in arguments.items() if v})

        self._set_calls("typing", store, f"call {at} {name}")

    def _expect_none(self, on: bool) -> None:
        self._change("expect no action", lambda case: replace(case, calls=() if on else None), "")

    def _edit_own(self, edit: ToolEdit) -> None:
        self._change("edit action", edit.apply_to_case, "")

    def _remove_own(self, tool: Tool) -> None:
        def without(case: Case) -> Case:
            return replace(case, tools=tuple(each for each in case.tools if each != tool))

        self._add.setFocus()
        self._change("remove action", without, "")
