"""The actions that a scenario offers the models."""

from dataclasses import replace
from functools import partial

from studio.core.formatting import count, when
from studio.core.setup.tools import Tool
from studio.kinds.registry import kind_of
from studio.kinds.tool_call.dropped_keywords import dropped_in_words
from studio.kinds.tool_call.tool_edits import ToolEdit
from studio.ui.actions.action_list import ActionList
from studio.ui.scoring.schema_dialog import ask_for_tools
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.focus import reveal_focus
from studio.ui.widgets.labels import label, one_line, show_text
from studio.ui.widgets.layout import STRETCH, Card, heading, row


class ActionsCard(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._list = ActionList(self._store, self._remove)
        self._note = label(look="small", wrap=True)
        self._add = Button("Add an action…", self._list.edit, icon="plus")
        paste = Button(
            "Paste actions as JSON…", partial(ask_for_tools, self, document), look="link"
        )
        about = "What the models may call. Each case says which calls are right for it."
        buttons = row(self._add, paste, STRETCH)
        self.set_parts(heading("The actions", about), self._list, self._note, buttons)

    def display(self) -> None:
        scenario = self._document.scenario
        self.setVisible(kind_of(scenario).scoring_editor == "tools")
        if self.isHidden():
            return
        self._list.display(scenario.tools)
        own = sum(bool(case.tools) for case in scenario.cases)
        notes = (
            when(own, f"The Cases page shows the further actions of {count(own, 'case')}."),
            dropped_in_words(scenario.tools),
        )
        show_text(self._note, one_line(" ".join(notes)))

    def show_fault(self) -> None:
        self._add.setFocus()
        reveal_focus(self.window())

    def _store(self, edit: ToolEdit) -> None:
        text, size = "edit action" if edit.old else "add action", len(self._document.scenario.cases)
        self._document.change_scenario(text, edit.apply_to_scenario, size=size)

    def _remove(self, tool: Tool) -> None:
        scenario = self._document.scenario
        tools = tuple(each for each in scenario.tools if each != tool)
        self._add.setFocus()
        self._document.edit_scenario("remove action", replace(scenario, tools=tools))
        if users := sum(any(c.name == tool.name for c in e.calls or ()) for e in scenario.cases):
            self._document.messages.show(
                f"Removed {tool.name}. Change what is expected in {count(users, 'case')}, or Undo.",
                "warning",
            )
