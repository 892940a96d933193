"""The prompt as the models will get it, for one case at a time."""

from studio.core.formatting import listing, when
from studio.core.prompts.case_messages import case_variables
from studio.core.prompts.file_variables import any_pictures
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.ui.prompts.context_notice import ContextNotice
from studio.ui.prompts.picture_size import PictureSizeButton
from studio.ui.prompts.question_view import QuestionView
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary
from studio.ui.state.settled_scenario import SettledScenario
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, label, one_line, show_text
from studio.ui.widgets.layout import STRETCH, Card, column, framed, heading, row, rule, scrolling
from studio.ui.widgets.notices import Notice


class PromptPreview(Card):
    def __init__(self, document: Document, library: ModelLibrary) -> None:
        super().__init__()
        self._document = document
        self._prompt = document.scenario.prompts[0]
        self._position = 0
        self._case_name = ElidedLabel()
        self._steps = [
            Button("Previous case", lambda: self._step(-1), icon="chevron-left", look="icon"),
            Button("Next case", lambda: self._step(1), icon="chevron-right", look="icon"),
        ]
        self._notice, self._context = Notice(), ContextNotice(document, library)
        self.conversation = QuestionView(document, most_lines=200, picture_height=160)
        self._form = label(look="small", wrap=True)
        define = Button("Define the actions…", lambda: document.show_page("scoring"), look="link")
        self._actions = framed(row(define, STRETCH))
        self._picture_size = PictureSizeButton(document)
        self._settled = SettledScenario(document)
        self._settled.changed.connect(self._redraw)
        self.set_parts(
            heading("Preview", "What the models are sent, with a case's values filled in."),
            row(self._case_name, *self._steps, grow=0),
            self._notice,
            rule(),
            scrolling(column(self.conversation, STRETCH)),
            self._context,
            self._form,
            self._actions,
            self._picture_size,
            grow=4,
        )

    def display(self, prompt: Prompt) -> None:
        self._prompt = prompt
        cases = self._document.scenario.cases
        self._position = max(0, min(self._position, len(cases) - 1))
        case = cases[self._position] if cases else Case("")
        for widget in (self._case_name, *self._steps):
            widget.setVisible(bool(cases))
        to_cases = ("Go to Cases", lambda: self._document.show_page("cases"))
        if cases:
            name = cases[self._position].name
            self._case_name.setText(f"{self._position + 1:,} of {len(cases):,} · {name}")
            missing = [
                f"“{name}”"
                for name in case_variables(self._document.scenario, [prompt])
                if name not in case.values
            ]
            lack = f"This case has no value for {listing(missing)}." if missing else ""
            self._notice.say(lack, "warning", to_cases)
        else:
            self._notice.say("Each case will fill in the names in {{ }}.", "info", to_cases)
        scenario = self._settled.now
        self._context.display(prompt)
        self._picture_size.display(any_pictures([scenario, case]))
        show_text(self._form, _form_in_words(scenario, prompt))
        self._actions.setVisible(kind_of(scenario).offers_tools)
        self.conversation.display_case(scenario, prompt, case, self._notice.say_error)

    def _redraw(self) -> None:
        if self.isVisible():
            self.display(self._prompt)

    def _step(self, by: int) -> None:
        self._position = (self._position + by) % len(self._document.scenario.cases)
        self.display(self._prompt)


def _form_in_words(scenario: Scenario, prompt: Prompt) -> str:
    kind = kind_of(scenario)
    if not kind.can_be_held:
        return one_line(kind.description(scenario), 240) if kind.offers_tools else ""
    if not prompt.hold:
        return "The model may answer in any form. The answer is looked for in what it writes."
    after = when(kind.gives_reasons(prompt), ", after its reasons")
    form = kind.description(scenario)
    if prompt.nearest_labels and kind.offers_labels:
        form = "It can give only the labels of the similar cases. If they agree, it has no choice."
    return one_line(f"The model can answer only in the right form{after}. {form}", 240)
