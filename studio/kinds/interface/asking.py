"""How a kind of answer puts a case to a model."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from studio.core.formatting import folded
from studio.core.prompts.case_messages import case_messages, case_variables
from studio.core.runs.request import Request, chat_messages
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message, Prompt, Scenario, user_message
from studio.core.setup.tools import Tool
from studio.kinds.nearest import Neighbour, neighbours

_SAYS_NOTHING = re.compile(
    "(right|correct|expected|ideal|gold|true)?(answer|output|result|response|value)s?"
    "|right|correct|expected|ideal|gold|target|solution|groundtruth"
)


class Question(NamedTuple):
    """A case as it is put to any model. The fields mean what they do in a `Request`."""

    messages: tuple[Message, ...]
    continuations: tuple[str, ...] = ()
    output_schema: dict[str, Any] | None = None
    tools: tuple[Tool, ...] = ()


def before_question(messages: Sequence[Message], turns: Iterable[Message]) -> tuple[Message, ...]:
    """Put `turns` before the last user message that is not blank, or else before the last one."""
    asked = (
        at
        for at, each in enumerate(messages)
        if each.role == "user" and (each.content.strip() or each.pictures)
    )
    at = max(asked, default=-1)
    return (*messages[:at], *turns, *messages[at:])


def subject_of(heading: str) -> str:
    """What a column's heading asks for. One such as "Right answer" names nothing."""
    return "" if _SAYS_NOTHING.fullmatch(folded(heading)) else heading


class Asking:
    def task_in_words(self, scenario: Scenario) -> str:
        """Instructions for a model, where the user has given none."""
        subject = subject_of(scenario.answer.column) or "answer"
        return f"Write the {subject} for the text. Reply with that only."

    def gives_reasons(self, prompt: Prompt) -> bool:
        return False

    def standalone_prompt(self, scenario: Scenario, prompt: Prompt) -> Prompt:
        """The prompt with the instructions that this kind adds, for use outside the app."""
        return prompt

    def question(self, scenario: Scenario, prompt: Prompt, case: Case) -> Question:
        return Question(before_question(self.conversation(scenario, prompt, case), case.history))

    def conversation(self, scenario: Scenario, prompt: Prompt, case: Case) -> tuple[Message, ...]:
        """The filled-in prompt, with any nearest examples before its question, but no history."""
        messages = case_messages(scenario, prompt, case)
        return before_question(messages, self.nearest_turns(scenario, prompt, case))

    def nearest_turns(self, scenario: Scenario, prompt: Prompt, case: Case) -> list[Message]:
        """The most similar example comes last, since that is the one that a model heeds most."""
        found = reversed(self.nearest_solved(scenario, prompt, case, prompt.nearest_examples))
        return list(chain.from_iterable(self.as_example(scenario, prompt, n.case) for n in found))

    def nearest_solved(
        self, scenario: Scenario, prompt: Prompt, case: Case, most: int
    ) -> list[Neighbour]:
        found = neighbours(scenario, prompt, case, most) if most else []
        return list(islice((each for each in found if self.solution(scenario, each.case)), most))

    def offered_labels(self, scenario: Scenario, prompt: Prompt, case: Case) -> tuple[str, ...]:
        """The labels that the model is told to choose from, if this kind lists any."""
        return ()

    def solution(self, scenario: Scenario, case: Case) -> str:
        """A right reply to the case, or "" if it has none that could be shown to a model."""
        return next(filter(str.strip, case.expected), "")

    def as_example(self, scenario: Scenario, prompt: Prompt, case: Case) -> list[Message]:
        """The case as a question with its solution. The question is all that the case fills in."""
        filled = tuple(
            m for m in prompt.messages if case_variables(scenario, [replace(prompt, messages=(m,))])
        )
        asking = replace(prompt, messages=filled or prompt.messages[-1:])
        parts = case_messages(scenario, asking, case)
        # As turns of their own, an example's earlier ones would read as part of this conversation.
        earlier = (f"{turn.role.capitalize()}: {turn.content}" for turn in case.history)
        question = user_message("\n\n".join([*earlier, *(part.content for part in parts)]), parts)
        return [question, Message("assistant", self.solution(scenario, case))]

    def request(self, scenario: Scenario, prompt: Prompt, case: Case, model: Model) -> Request:
        question = self.question(scenario, prompt, case)
        return Request(
            model.name,
            chat_messages(question.messages, scenario.picture_size),
            prompt.applied_to(model.settings),
            method=scenario.method,
            continuations=question.continuations,
            output_schema=question.output_schema,
            tools=question.tools,
        )

    def imported_answer(self, scenario: Scenario, case: Case, name: str) -> str:
        """The answer that the case holds for this model, as a reply to the question that we put."""
        return case.answers[name]

    def answers_vary(self, scenario: Scenario) -> bool:
        """Whether asking again could bring another answer."""
        return scenario.method == "ask"

    def shuffled(self, scenario: Scenario) -> Scenario | None:
        """The scenario with what the model picks from in another order, if it sees an order."""
        return None

    def relabelled(self, scenario: Scenario) -> Scenario:
        """The scenario with other labels on whatever this kind adds to a question."""
        return scenario
