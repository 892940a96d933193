"""All that is known of an answer: what was sent, what came back, and how long each repeat took."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from studio.analysis.answers.answer_groups import AnswerGroup
from studio.analysis.scores.slice_description import STATUS_WORDS
from studio.backends.registry import capabilities_of
from studio.core.formatting import ABOUT_TOKENS, seconds
from studio.core.setup.model_names import settings_text, short_spec
from studio.kinds.registry import kind_of
from studio.kinds.tool_call.tool_edits import signature
from studio.ui.answers.answered_case import AnsweredCase
from studio.ui.answers.field_table import FieldTable
from studio.ui.widgets.conversation import ConversationView
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import NEAR, ROOM, STRETCH, Part, card, column, scrolling
from studio.ui.widgets.text import TextBlock

_TIMING: dict[str, tuple[str, Callable[[Any], str]]] = {
    "total_seconds": ("Took", seconds),
    "first_token_seconds": ("First word", seconds),
    "tokens_per_second": ("Tokens a second", "{:.0f}".format),
    "load_seconds": ("Loading", seconds),
    "prompt_tokens": ("Tokens in", "{:,}".format),
    "answer_tokens": ("Tokens out", "{:,}".format),
}


def show_details(parent: QWidget, answered: AnsweredCase, entrant: int, group: AnswerGroup) -> None:
    data, answer = answered.data, group.answer
    who = data.entrants[entrant]
    model = data.run.frozen.setup.models[who.model]
    sent = ConversationView(most_lines=30)
    scenario, prompt = data.scenario, data.scenario.prompts[who.prompt]
    kind = kind_of(scenario)
    question = kind.question(scenario, prompt, answered.case)
    sent.display(question.messages, scenario, answered.case)
    status = f"Status: {STATUS_WORDS[answer.status]}. {answer.problem}".strip()
    if question.output_schema and capabilities_of(model).generates:
        status += " The server was asked to allow only the right form."
    shown: list[Part] = [TextBlock(answer.text, "Answer", 30)]
    if fields := answered.summary(entrant, group).fields:
        shown.append(FieldTable(fields))
    elif answer.text and (reading := kind.reading_in_words(scenario, answered.case, answer)):
        shown.append(label(reading[:300], "small", wrap=True))
    sections = [
        _section("The answer", *shown, label(status, "small", wrap=True)),
        _section("Timing", _timings(group), label(ABOUT_TOKENS, "small")),
    ]
    for result in [each for each in group.results if each.answer.thinking][:5]:
        thinking = TextBlock(result.answer.thinking, "Thinking", 30)
        sections.append(_section(f"Thinking in repeat {result.slot.repeat}", thinking))
    sections.append(_section("The exact prompt sent", sent))
    if question.tools:
        offered = "\n".join(f"{signature(tool)}: {tool.description}" for tool in question.tools)
        sections.append(_section("The actions offered", TextBlock(offered, "Actions", 30)))
    body = scrolling(column(*sections, STRETCH))
    body.setMinimumHeight(430)
    body.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    facts = f"{short_spec(model)} · {settings_text(prompt.applied_to(model.settings))}"
    Dialog(parent, who.name, 720).present([body], "Close", about=facts, reject="", grow=0)


def _section(title: str, *parts: Part) -> QWidget:
    return card(label(title, "heading"), *parts, spacing=NEAR)


def _timings(group: AnswerGroup) -> QGridLayout:
    grid, right = QGridLayout(), Qt.AlignmentFlag.AlignRight
    grid.setHorizontalSpacing(ROOM)
    grid.setVerticalSpacing(2)
    for place, title in enumerate(("Repeat", *(title for title, _ in _TIMING.values()))):
        grid.addWidget(label(title, "caption"), 0, place, right)
    for line, result in enumerate(group.results, 1):
        grid.addWidget(label(str(result.slot.repeat)), line, 0, right)
        for place, (name, (_, text)) in enumerate(_TIMING.items(), 1):
            value = getattr(result.answer.timing, name)
            grid.addWidget(label("–" if value is None else text(value)), line, place, right)
    return grid
