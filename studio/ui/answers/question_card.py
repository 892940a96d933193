"""What a case asked, and what it expected."""

from dataclasses import replace

from studio.core.cases.problems import has_expected
from studio.core.prompts.case_messages import case_messages
from studio.core.setup.project import Case, Message, PictureMessage, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.kinds.registry import kind_of
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.conversation import ConversationView
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import GAP, NEAR, ROOM, STRETCH, Card, column, framed, row
from studio.ui.widgets.text import TextBlock


class QuestionCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self._shown = (Scenario("", (), (), Recipe(())), Case(""), Prompt("", ()), False)
        self._whole = False
        self._name = ElidedLabel(look="heading")
        self._tags = ElidedLabel(look="small")
        self._toggle = Button("", self._switch, look="link")
        self.conversation = ConversationView(most_lines=9, picture_height=160)
        self.expected = TextBlock(name="Expected answers", most_lines=9)
        caption = label("Expected", "caption")
        caption.setContentsMargins(0, 2, 0, 0)
        asked = row(spacing=ROOM)
        asked.addLayout(column(self.conversation, STRETCH), 3)
        self._expectation = framed(
            row(column(caption, STRETCH), column(self.expected, STRETCH), spacing=GAP, grow=1)
        )
        asked.addWidget(self._expectation, 2)
        layout = column(row(self._name, self._tags, self._toggle, spacing=GAP, grow=1), asked)
        layout.setContentsMargins(ROOM, NEAR, ROOM, GAP)
        self.setLayout(layout)

    def display(self, scenario: Scenario, case: Case, prompt: Prompt, *, named: bool) -> None:
        self._shown = (scenario, case, prompt, named)
        self._name.setText(case.name)
        self._tags.setText(" · ".join(f"{tag}: {group}" for tag, group in case.tags.items()))
        kind = kind_of(scenario)
        # Nearest examples can take a while to find, so they are left until they are asked for.
        plain = replace(prompt, nearest_examples=0, nearest_labels=0)
        messages = kind.question(scenario, prompt if self._whole else plain, case).messages
        last_only = replace(plain, messages=prompt.messages[-1:])
        bare = kind.question(scenario, last_only, replace(case, shots=())).messages
        if kind.can_be_held:  # It adds instructions on the answer's form, even to a lone message.
            bare = (*case.history, *case_messages(scenario, last_only, case))
        bare = _with_own_pictures(bare, messages, case)
        self.conversation.display(messages if self._whole else bare, scenario, case)
        whole = f"Show all of “{prompt.name[:30]}”" if named else "Show the whole prompt"
        self._toggle.set_text("Show the question only" if self._whole else whole)
        self._toggle.setVisible(messages != bare or prompt.uses_solved_cases)
        # The other methods mark the right choices on the answer's probability bars instead.
        self._expectation.setVisible(scenario.method == "ask" and has_expected(case))
        self.expected.display("\nor  ".join(kind.expected_in_words(scenario, case)))

    def _switch(self) -> None:
        self._whole = not self._whole
        scenario, case, prompt, named = self._shown
        self.display(scenario, case, prompt, named=named)


def _with_own_pictures(
    bare: tuple[Message, ...], whole: tuple[Message, ...], case: Case
) -> tuple[Message, ...]:
    """The case's pictures are part of its question, whichever message of the prompt has them."""
    own = set(case.pictures)
    own -= {picture for message in bare for picture in message.pictures}
    missing = tuple(picture for message in whole for picture in message.pictures if picture in own)
    if not missing:
        return bare
    *earlier, last = bare or (Message("user", ""),)
    return (*earlier, PictureMessage(last.role, last.content, (*missing, *last.pictures)))
