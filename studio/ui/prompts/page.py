"""Editing a scenario's prompts, beside a live preview."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QBoxLayout, QMenu, QTabBar, QWidget

from studio.core.formatting import when
from studio.core.prompts.advice import advice, filled_variables
from studio.core.prompts.template import variable_name_objection, variables
from studio.core.setup.edits import prompt_copy, with_example, with_variable_renamed
from studio.core.setup.project import Message, Prompt, find, put, without
from studio.kinds.registry import kind_of
from studio.operations.run.readiness import SetupProblem
from studio.ui.attaching.attacher import Attacher
from studio.ui.importing.exporter import Exporter
from studio.ui.page import Page
from studio.ui.prompts.differences import PromptDiffCard
from studio.ui.prompts.example_options import ExampleOptions
from studio.ui.prompts.form_options import FormOptions
from studio.ui.prompts.message_card import MessageCard, part_of
from studio.ui.prompts.preview import PromptPreview
from studio.ui.prompts.shared_files import SharedFiles
from studio.ui.scoring.kind_card import switch_kind
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary
from studio.ui.theme import theme
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action, ask_for_new_name, ask_text, taken
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.focus import tab_after
from studio.ui.widgets.fold import Fold
from studio.ui.widgets.labels import literal, tip
from studio.ui.widgets.layout import (
    MARGIN,
    ROOM,
    STRETCH,
    card,
    column,
    framed,
    refill,
    row,
    scrolling,
)
from studio.ui.widgets.notices import Notice


class PromptsPage(Page):
    def __init__(
        self, document: Document, library: ModelLibrary, attacher: Attacher, exporter: Exporter
    ) -> None:
        super().__init__(document)
        self._exporter = exporter
        self._prompt_id = ""
        self._parts: list[str] = []
        self._surveyed = replace(document.scenario, cases=(), values={})
        self._filled: list[str] = []
        self.cards: list[MessageCard] = []

        self._tabs = QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideRight)
        self._tabs.setAccessibleName("Prompt to edit")
        self._tabs.currentChanged.connect(self._choose)
        self._tabs.tabBarDoubleClicked.connect(self._rename)
        compare = Button("Compare a rewording", self._duplicate, icon="content-copy", look="link")
        compare.setToolTip(tip("Copies this prompt. Change the copy, and Run tests both."))
        self._more = more = Button("More for this prompt", icon="dots-horizontal", look="icon")
        menu = more.with_menu()
        menu.addAction("Rename prompt…", self._rename)
        self._delete = menu.addAction("Delete prompt", self._remove)
        menu.addSeparator()
        menu.addAction("Export as a prompt file (Prompty)…", partial(self._export, 2))
        menu.addAction("Export as a prompt file (Prompty, version 1)…", partial(self._export, 1))
        self._enabled = CheckBox("Use in runs", self._switch)
        self._advice = Notice()

        self._card_list = column()
        self._add_instructions = Button("Add instructions", self._with_instructions, icon="plus")
        example = Button("Add an example", self._with_example, icon="plus")
        example.setToolTip(
            tip("A question with its ideal answer. Small models learn best from these.")
        )
        self._form = FormOptions(document, self._store)
        self._examples = ExampleOptions(self._store)
        self._fold = Fold("More options", "How the model is asked", self.draw)
        self._options = framed(column(self._form, self._examples))
        self._options_seen: object = None
        self._shared = SharedFiles(document, attacher)
        adding = row(example, self._add_instructions, STRETCH, self._enabled)
        self._scroll = scrolling(
            column(self._card_list, self._shared, adding, self._fold, self._options, STRETCH)
        )
        editor = card(
            row(self._tabs, compare, more, grow=0), self._advice, self._scroll, spacing=4, grow=2
        )
        self.preview = PromptPreview(document, library)
        layout = row(spacing=ROOM, margin=MARGIN)
        layout.addWidget(editor, 3)
        self.differences = PromptDiffCard()
        beside = column(spacing=ROOM)
        beside.addWidget(self.preview, 1)
        beside.addWidget(self.differences, 1)
        layout.addLayout(beside, 2)
        self.setLayout(layout)
        self.document.changed.connect(self.redraw)

    @property
    def prompt(self) -> Prompt:
        prompts = self.document.scenario.prompts
        return find(prompts, self._prompt_id) or prompts[0]

    def draw(self) -> None:
        prompts, prompt = self.document.scenario.prompts, self.prompt
        with QSignalBlocker(self._tabs):
            while self._tabs.count() > len(prompts):
                self._tabs.removeTab(0)
            for position, each in enumerate(prompts):
                if position == self._tabs.count():
                    self._tabs.addTab("")
                self._tabs.setTabText(
                    position, literal(each.name) + when(not each.enabled, " (off)")
                )
                icon = QIcon() if each.enabled else theme().icon("pause-circle-outline", "muted")
                self._tabs.setTabIcon(position, icon)
            self._tabs.setCurrentIndex(prompts.index(prompt))
        self._delete.setEnabled(len(prompts) > 1)
        self._enabled.setChecked(prompt.enabled)
        self._enabled.setVisible(len(prompts) > 1 or not prompt.enabled)
        self._shared.display(prompt)
        self._draw_options(prompt)

        parts = [part_of(prompt.messages, at) for at in range(len(prompt.messages))]
        if parts != self._parts:
            self._parts = parts
            self.cards = [self._card(position, part) for position, part in enumerate(parts)]
            refill(self._card_list, *self._card_rows())
            tab_after(self._more, self.cards)
        for each_card, message in zip(self.cards, prompt.messages, strict=True):
            each_card.field.display(message.content)
        self._add_instructions.setVisible("system" not in parts)
        self.preview.display(prompt)
        self.differences.display(self.document.scenario, prompt)
        self._draw_advice(prompt)

    def _draw_options(self, prompt: Prompt) -> None:
        """Options that are not at their defaults unfold, so that they are not overlooked."""
        scenario = self.document.scenario
        kind = kind_of(scenario)
        changed = (not prompt.hold, prompt.reasons, prompt.uses_solved_cases, prompt.greedy)
        if any(changed) and (prompt.id, changed) != self._options_seen:
            self._fold.set_open(True)
        self._options_seen = (prompt.id, changed)
        self._fold.setVisible(kind.can_be_held or kind.takes_examples or prompt.greedy)
        self._options.setVisible(self._fold.is_open)
        self._form.display(prompt)
        self._examples.display(scenario, prompt)

    def _draw_advice(self, prompt: Prompt) -> None:
        scenario = self.document.scenario
        if (
            scenario.cases is not self._surveyed.cases
            or scenario.values is not self._surveyed.values
        ):
            self._surveyed, self._filled = scenario, filled_variables(scenario)
        if not prompt.enabled:
            switch_on = ("Switch it on", partial(self._switch, True))
            self._advice.say(
                "This prompt is switched off, so runs leave it out.", "info", switch_on
            )
        elif found := advice(scenario, prompt, self._filled):
            apply = partial(self.document.change_scenario, "mend prompt", size=len(scenario.cases))
            mends: list[Action] = [(title, partial(apply, mend)) for title, mend in found.fixes]
            if found.expects_labels and kind_of(scenario).compares_texts:
                mends = [("Make them labels", partial(switch_kind, self.document, "label"))]
            self._advice.say(found.message, "warning", *mends)
        else:
            text = "This imported prompt has conditions or loops, in a notation called Jinja."
            self._advice.say(when(prompt.logic, text))

    def initial_focus(self) -> QWidget:
        unwritten = (each.field for each in self.cards if not each.field.text())
        return next(unwritten, self._tabs)

    def show_problem(self, problem: SetupProblem) -> None:
        self._prompt_id = problem.item_id
        self.draw()
        if self.cards:
            self._focus(len(self.cards) - 1)

    def _card_rows(self) -> list[QBoxLayout]:
        """An example's question and answer stand side by side."""
        rows: list[QBoxLayout] = []
        for position, each in enumerate(self.cards):
            if not self._answers_example(position):
                rows.append(row())
            rows[-1].addWidget(each, 1, Qt.AlignmentFlag.AlignTop)
        return rows

    def _answers_example(self, position: int) -> bool:
        return position > 0 and self._parts[position - 1] == "user"

    def _card(self, position: int, part: str) -> MessageCard:
        stays = position == len(self._parts) - 1 and part == "question"
        first = position - self._answers_example(position)
        on_remove = None if stays or part == "user" else partial(self._drop, first, position)
        new = MessageCard(part, partial(self._type, position), on_remove)
        if part in ("system", "question"):
            insert = Button("Insert a column", icon="code-braces", look="link")
            insert.setToolTip(tip("Each case puts its own text from that column here."))
            menu = insert.with_menu()
            menu.aboutToShow.connect(lambda: self._list_variables(menu, new))
            new.header.insertWidget(2, insert)
        return new

    def _list_variables(self, menu: QMenu, target: MessageCard) -> None:
        scenario = self.document.scenario
        menu.clear()
        for name in dict.fromkeys((*variables(scenario.prompts), *self._filled)):
            menu.addAction(literal(name), partial(target.insert_variable, name))
        menu.addSeparator()
        menu.addAction("New column…", lambda: self._new_variable(target))
        for name in variables([self.prompt]):
            menu.addAction(literal(f"Rename “{name}”…"), partial(self._rename_variable, name))

    def _rename_variable(self, old: str) -> None:
        def apply(new: str) -> None:
            change = partial(with_variable_renamed, old=old, new=new)
            self.document.change_scenario(
                "rename column", change, size=len(self.document.scenario.cases)
            )

        about = "Every prompt follows, and the cases keep their values."
        ask_for_new_name(self, "column", about, old, apply, variable_name_objection)

    def _export(self, version: int) -> None:
        self._exporter.export_prompty(self.prompt, version)

    def _new_variable(self, target: MessageCard) -> None:
        ask_text(
            self,
            "New column",
            "Name what each case fills in here, such as “message”. It becomes a column in Cases.",
            target.insert_variable,
            accept="Insert",
            objection=variable_name_objection,
        )

    def _focus(self, position: int) -> None:
        self.cards[position].field.setFocus()
        shown = self.cards[position]  # not laid out until the next turn of the event loop
        QTimer.singleShot(20, shown, lambda: self._scroll.ensureWidgetVisible(shown))

    def _choose(self, position: int) -> None:
        self._prompt_id = self.document.scenario.prompts[position].id
        self.draw()

    def _store(self, text: str, prompt: Prompt, merge: str = "") -> None:
        scenario = self.document.scenario
        self._prompt_id = prompt.id
        edited = replace(scenario, prompts=put(scenario.prompts, prompt))
        self.document.edit_scenario(text, edited, merge=merge)

    def _switch(self, on: bool) -> None:
        self._store(f"switch prompt {'on' if on else 'off'}", replace(self.prompt, enabled=on))

    def _type(self, position: int, text: str) -> None:
        prompt = self.prompt
        messages = list(prompt.messages)
        messages[position] = replace(messages[position], content=text)
        self._store("typing", replace(prompt, messages=tuple(messages)), f"{prompt.id} {position}")

    def _drop(self, first: int, last: int) -> None:
        messages = self.prompt.messages
        remaining = (*messages[:first], *messages[last + 1 :]) or (Message("user", ""),)
        self._store("remove message", replace(self.prompt, messages=remaining))

    def _with_example(self) -> None:
        self._store("add example", with_example(self.prompt))
        self._focus(max(0, len(self.cards) - 3))

    def _with_instructions(self) -> None:
        messages = (Message("system", ""), *self.prompt.messages)
        self._store("add instructions", replace(self.prompt, messages=messages))
        self._focus(0)

    def _duplicate(self) -> None:
        self._store("duplicate prompt", prompt_copy(self.document.scenario, self.prompt))
        if self.cards:
            self._focus(0)

    def _rename(self) -> None:
        def rename(name: str) -> None:
            self._store("rename prompt", replace(self.prompt, name=name))

        about = "Results show each prompt under its name."
        in_use = taken([prompt.name for prompt in self.document.scenario.prompts])
        ask_for_new_name(self, "prompt", about, self.prompt.name, rename, in_use)

    def _remove(self) -> None:
        scenario = self.document.scenario
        remaining = without(scenario.prompts, self.prompt.id)
        self.document.edit_scenario("delete prompt", replace(scenario, prompts=remaining))
