"""What a case of the open scenario would send."""

from collections.abc import Callable

from studio.core.errors import StudioError
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.ui.state.document import Document
from studio.ui.tasks import Failure
from studio.ui.widgets.conversation import ConversationView

CASES_SEARCHED_AT_ONCE = 200


class QuestionView(ConversationView):
    """Finding nearest examples first takes an index of the cases. For many, that is built in the
    background, and the last question stays on view meanwhile."""

    def __init__(self, document: Document, most_lines: int, picture_height: int) -> None:
        super().__init__(most_lines, picture_height)
        self._document = document
        self._wanted = object()

    def display_case(
        self,
        scenario: Scenario,
        prompt: Prompt,
        case: Case,
        on_error: Callable[[StudioError], object],
    ) -> None:
        self._wanted = wanted = object()

        def work() -> tuple[Message, ...]:
            return kind_of(scenario).question(scenario, prompt, case).messages

        def done(messages: tuple[Message, ...]) -> None:
            if self._wanted is wanted:
                self.display(messages, scenario, case)

        def failed(failure: Failure) -> None:
            if self._wanted is wanted and isinstance(failure, StudioError):
                on_error(failure)

        if prompt.uses_solved_cases and len(scenario.cases) > CASES_SEARCHED_AT_ONCE:
            self._document.background.submit(work, done, failed, replaces=f"question {id(self)}")
            return
        try:
            done(work())
        except StudioError as error:
            failed(error)
