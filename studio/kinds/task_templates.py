"""The templates that a new scenario can start from, each with a prompt and a fitting recipe."""

from dataclasses import dataclass

from studio.core.setup.answer_format import AnswerField, AnswerFormat, MultipleChoiceOptions
from studio.core.setup.project import Message, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.core.setup.tools import TOOL_CALL
from studio.kinds.multiple_choice.methods import RIGHT_CHOICE, multiple_choice
from studio.scoring.recipes import PRESETS, weighted


@dataclass(frozen=True, slots=True)
class TaskTemplate:
    title: str
    example: str
    icon: str
    instructions: str
    question: str
    recipe: Recipe
    answer: AnswerFormat = AnswerFormat()

    @property
    def needs_rules(self) -> bool:
        """Whether it has nothing to score by until the user has listed rules."""
        return not self.recipe.metrics

    def scenario(self, name: str) -> Scenario:
        messages = (Message("system", self.instructions), Message("user", self.question))
        return Scenario(name, (Prompt("Prompt 1", messages),), (), self.recipe, answer=self.answer)


TASK_TEMPLATES = {
    "sort": TaskTemplate(
        "Sort into categories",
        "Is this message about billing or delivery?",
        "tag-multiple-outline",
        "Say which category the text belongs to.",
        "{{text}}",
        Recipe(weighted({"label": 1})),
        AnswerFormat("label"),
    ),
    "extract": TaskTemplate(
        "Extract values",
        "The order number and date in an email.",
        "text-search",
        "Find the values in the text.",
        "{{text}}",
        Recipe(weighted({"fields": 1})),
        AnswerFormat("fields", fields=(AnswerField("value"),)),
    ),
    "calculate": TaskTemplate(
        "Work out a number",
        "What do three of these cost?",
        "calculator-variant-outline",
        "Solve the problem.",
        "{{question}}",
        Recipe(weighted({"number": 1})),
        AnswerFormat("number"),
    ),
    "name": TaskTemplate(
        "Name something",
        "A title, a file name or a name in a program.",
        "rename-box",
        "Give the following a short name. Reply with the name only.",
        "{{text}}",
        PRESETS["identifier"].recipe,
    ),
    "summarise": TaskTemplate(
        "Summarise",
        "The gist of a report in one sentence.",
        "text-short",
        "Sum up the text in one sentence.",
        "{{text}}",
        PRESETS["sentence"].recipe,
    ),
    "answer": TaskTemplate(
        "Answer questions",
        "How long do I have to return an item?",
        "comment-question-outline",
        "Answer the question in one short sentence.",
        "{{question}}",
        PRESETS["short-answer"].recipe,
    ),
    "reply": TaskTemplate(
        "Write a reply",
        "No single right answer: you list the rules.",
        "reply-outline",
        "Write a reply to the message.",
        "{{message}}",
        Recipe(()),
    ),
    "act": TaskTemplate(
        "Call actions",
        "“Lights off” should switch off the light.",
        "lightning-bolt-outline",
        "Call the tools that the request needs. If none fits, reply in words.",
        "{{request}}",
        Recipe(weighted({TOOL_CALL: 1})),
        AnswerFormat(TOOL_CALL),
    ),
    "choose": TaskTemplate(
        "Multiple choice",
        "Which is right: A, B, C or D?",
        "format-list-checks",
        "Choose the right answer. Reply with its letter only.",
        "{{question}}",
        RIGHT_CHOICE,
        multiple_choice(MultipleChoiceOptions()),
    ),
}
