"""Having a model draft more cases.

Small models cannot be trusted with a format, so each request asks for one text, after showing a
few of the user's own as if the model had written them.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from studio.backends.base import Backend
from studio.core.cases.edits import blank_cases
from studio.core.cases.problems import has_expected
from studio.core.control import JobControl
from studio.core.errors import InputError, ModelUnresponsive, StudioError
from studio.core.prompts.case_messages import case_messages, case_variables
from studio.core.prompts.template import VARIABLE
from studio.core.runs.answer import Answer, Status
from studio.core.runs.request import Request, chat_messages
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.kinds.base import Question
from studio.kinds.expected_cells import with_answer_expected
from studio.kinds.registry import kind_of
from studio.scoring.cleanup import first_line

DRAFTED_TAG = {"source": "model-drafted"}
EXAMPLES_SHOWN = 5
TRIES_PER_DRAFT = 3
_EXAMPLE_CHARACTERS = 1200
_NO_ANSWER = Answer(Status.EMPTY)

AskModel = Callable[[list[Message], float], str]


def draft_cases(
    scenario: Scenario,
    prompt: Prompt,
    model: Model,
    backend: Backend,
    wanted: int,
    control: JobControl,
    rng: random.Random,
) -> Iterator[Case]:
    """Up to `wanted` cases that differ from the scenario's and from each other."""
    names = case_variables(scenario, [prompt])
    if not names:
        raise InputError("The prompt uses no column, so there is nothing for a case to fill in.")
    if any(n in c.files and c.files[n].pictures for c in scenario.cases for n in names):
        raise InputError("A model cannot draft pictures. Drop more of your own on the cases.")
    complete = [c for c in scenario.cases if c.enabled and all(c.values.get(n) for n in names)]
    seen = {_duplicate_key(case.values, names) for case in scenario.cases}
    blanks, kind = blank_cases(scenario.cases), kind_of(scenario)
    task = _task_in_words(scenario, prompt)
    failures: list[StudioError] = []  # in a row

    def answer_to(question: Question, temperature: float) -> Answer:
        settings = replace(model.settings, temperature=temperature, max_tokens=400, thinking=False)
        request = Request(
            model.name,
            chat_messages(question.messages, scenario.picture_size),
            settings,
            rng.randrange(2**31),
            output_schema=question.output_schema,
            tools=question.tools,
        )
        try:
            answer = backend.ask(request, control)
        except StudioError as error:
            # A small model that repeats itself breaks off one reply; a server that is down, all.
            failures.append(error)
            if len(failures) >= TRIES_PER_DRAFT or isinstance(error, ModelUnresponsive):
                raise
            return _NO_ANSWER
        failures.clear()
        if answer.status.failed:
            raise StudioError(answer.problem)
        return answer if answer.status == Status.OK else _NO_ANSWER

    def ask(messages: list[Message], temperature: float) -> str:
        return answer_to(Question(tuple(messages)), temperature).text

    for _ in range(wanted * TRIES_PER_DRAFT):
        examples = rng.sample(complete, min(EXAMPLES_SHOWN, len(complete)))
        values: dict[str, str] = {}
        for name in names:
            values[name] = _draft_value(ask, task, examples, values, name)
        if all(values.values()) and _duplicate_key(values, names) not in seen:
            seen.add(_duplicate_key(values, names))
            draft = replace(next(blanks), values=values, tags=DRAFTED_TAG)
            if kind.offers_tools and not (
                scenario.tools and backend.has_feature(model.name, "tools", control)
            ):
                answer = _NO_ANSWER  # The user says what is expected.
            elif kind.right_or_wrong:
                question = kind.question(
                    scenario,
                    replace(prompt, hold=True, nearest_examples=0, nearest_labels=0),
                    draft,
                )
                answer = answer_to(question, 0)
            else:
                answer = Answer(Status.OK, _draft_answer(ask, scenario, prompt, examples, draft))
            yield with_answer_expected(scenario, draft, answer)
            if (wanted := wanted - 1) == 0:
                return


def _task_in_words(scenario: Scenario, prompt: Prompt) -> str:
    """The start of each shared text is filled in, to tell the model what the cases are about."""
    starts = {name: text[: _EXAMPLE_CHARACTERS // 2] for name, text in scenario.values.items()}
    task = "\n".join(message.content for message in prompt.messages if message.role != "assistant")
    return VARIABLE.sub(lambda use: starts.get(use[1], use[0]), task)


def _duplicate_key(values: dict[str, str], names: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(values.get(name, "").casefold().split()) for name in names)


def _draft_value(
    ask: AskModel, task: str, examples: list[Case], so_far: dict[str, str], name: str
) -> str:
    def request(values: dict[str, str]) -> Message:
        given = "".join(f"{other}: {values[other][:_EXAMPLE_CHARACTERS]}\n" for other in so_far)
        return Message("user", f"{given}Write a new {name}.")

    messages = [
        Message(
            "system",
            f"You invent test inputs for this task:\n\n{task[:_EXAMPLE_CHARACTERS]}\n\nDo not do "
            f"the task. Reply with one new {name} only, in the style of the earlier ones but "
            "different.",
        )
    ]
    for case in examples:
        messages += [
            request(case.values),
            Message("assistant", case.values[name][:_EXAMPLE_CHARACTERS]),
        ]
    text = ask([*messages, request(so_far)], 1.0)
    # Where the user's own are single lines, what follows the first is the model's chatter.
    return (
        first_line(text) if examples and not any("\n" in c.values[name] for c in examples) else text
    )


def _draft_answer(
    ask: AskModel, scenario: Scenario, prompt: Prompt, examples: list[Case], draft: Case
) -> str:
    *opening, question = case_messages(scenario, prompt, draft)
    for case in filter(has_expected, examples):
        asked, answer = case_messages(scenario, prompt, case)[-1], next(filter(None, case.expected))
        if len(asked.content) + len(answer) <= _EXAMPLE_CHARACTERS:
            opening += [asked, Message("assistant", answer)]
    return ask([*opening, question], 0)
