"""What the user sets up. All of it is immutable: an edit makes a new project that shares the rest,
which is what lets undo keep snapshots, a run freeze one, and the store write only what changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, TypeVar

from studio.core.ids import new_id
from studio.core.limits import (
    MAX_CASES,
    MAX_CHECKS,
    MAX_CHOICES,
    MAX_PICTURE_SIDE,
    MAX_REPEATS,
    MAX_SHOTS,
    MAX_TEXT_CHARACTERS,
    MAX_TOOLS,
    MAX_TURNS,
    MIN_PICTURE_SIDE,
    require_at_most,
    require_between,
)
from studio.core.setup.answer_format import AnswerFormat, Method
from studio.core.setup.attachments import Attachment, Blob, Picture
from studio.core.setup.model import Model, Settings
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.core.setup.slices import Slice
from studio.core.setup.tools import ExpectedCall, Tool

Role = Literal["system", "user", "assistant"]
HARNESS = "harness:"  # starts the name of a benchmark whose whole prompts came from a log
SPEAKERS = {"system": "Instructions", "user": "Question", "assistant": "Answer"}
USUAL_PICTURE_SIZE = 1024


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    content: str

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return ()


@dataclass(frozen=True, slots=True)
class PictureMessage(Message):
    """A message that a case filled in with pictures. They are sent before its text."""

    pictures: tuple[Picture, ...] = ()


def user_message(content: str, sources: Iterable[Message]) -> Message:
    """Make one message of the user's in place of `sources`, with all their pictures."""
    pictures = tuple(picture for each in sources for picture in each.pictures)
    return PictureMessage("user", content, pictures) if pictures else Message("user", content)


@dataclass(frozen=True, slots=True)
class Prompt:
    name: str
    messages: tuple[Message, ...]
    id: str = field(default_factory=new_id)
    logic: bool = False  # its messages are Jinja templates, with conditions or loops
    # These two matter only where the answer has a form, such as a label.
    hold: bool = True  # the model can only write that form
    reasons: bool | None = None  # it gives its reasons first; None leaves that to the kind
    enabled: bool = True
    nearest_examples: int = 0  # so many of the most similar solved cases go before each question
    nearest_labels: int = 0  # if not 0, only the labels of so many similar cases are offered
    greedy: bool = False  # models answer it at temperature 0, whatever their settings
    made_from: tuple[str, ...] = ()  # the copy keys of the cases that Improve made it with

    def __post_init__(self) -> None:
        require_between("The number of nearest examples", self.nearest_examples, 0, MAX_SHOTS)
        require_between(
            "The number of cases to take labels from", self.nearest_labels, 0, MAX_SHOTS
        )

    @property
    def uses_solved_cases(self) -> bool:
        return bool(self.nearest_examples or self.nearest_labels)

    @property
    def request_inputs(self) -> tuple[object, ...]:
        """All of the prompt that bears on what a model is sent."""
        nearest = (self.nearest_examples, self.nearest_labels)
        return (self.messages, self.logic, self.hold, self.reasons, *nearest, self.greedy)

    def applied_to(self, settings: Settings) -> Settings:
        return replace(settings, temperature=0) if self.greedy else settings


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    values: dict[str, str] = field(default_factory=dict)
    expected: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    tags: dict[str, str] = field(default_factory=dict)
    choices: tuple[str, ...] = ()
    enabled: bool = True
    id: str = field(default_factory=new_id)
    answers: dict[str, str] = field(default_factory=dict)  # produced elsewhere, by model
    # Positions. The first two are among the choices, the last among the scenario's examples.
    right: tuple[int, ...] = ()  # only where an expected answer is the wording of several
    mc1: tuple[int, ...] = ()  # those that the metric mc1 picks among, if not all
    shots: tuple[int, ...] = ()
    checks: tuple[WeightedMetric, ...] = ()  # on top of the scenario's recipe
    # Expected values. A field that is left out is not scored; an empty one must come back empty.
    fields: dict[str, str] = field(default_factory=dict)
    accepted: tuple[str, ...] = ()  # readings that pass, whatever they would score
    files: dict[str, Attachment] = field(default_factory=dict)  # behind those of its values
    history: tuple[Message, ...] = ()  # earlier turns, which go before the question
    tools: tuple[Tool, ...] = ()  # on top of the scenario's
    calls: tuple[ExpectedCall, ...] | None = None  # in any order; () expects none, None is unsaid

    def __post_init__(self) -> None:
        if self.history or self.tools:
            require_at_most(f"The case “{self.name[:60]}”", len(self.history), MAX_TURNS, "turns")
            require_at_most(f"The case “{self.name[:60]}”", len(self.tools), MAX_TOOLS, "actions")
        if self.checks:
            require_at_most(f"The case “{self.name[:60]}”", len(self.checks), MAX_CHECKS, "checks")
        if self.choices:
            require_at_most(
                f"The case “{self.name[:60]}”", len(self.choices), MAX_CHOICES, "choices"
            )
        texts = (*self.values.values(), *self.expected, *self.wrong, *self.choices)
        texts += (*self.fields.values(), *self.accepted, *(turn.content for turn in self.history))
        longest = max(map(len, texts), default=0)
        require_at_most(
            f"A text in the case “{self.name[:60]}”", longest, MAX_TEXT_CHARACTERS, "characters"
        )

    @property
    def pictures(self) -> list[Picture]:
        return [picture for file in self.files.values() for picture in file.pictures]


@dataclass(frozen=True, slots=True)
class Subset:
    """How a run's cases were taken from a larger scenario."""

    how: Literal["first", "sample"]
    out_of: int
    skewed: bool = False  # labels or groups have other shares in it than in the whole


@dataclass(frozen=True, slots=True)
class Scenario:
    """One task: a kind of answer, prompts, cases and a recipe."""

    name: str
    prompts: tuple[Prompt, ...]
    cases: tuple[Case, ...]
    recipe: Recipe
    average_by: str = ""  # a tag whose groups count equally, whatever their size
    id: str = field(default_factory=new_id)
    slices: tuple[Slice, ...] = ()
    answer: AnswerFormat = AnswerFormat()
    examples: tuple[Case, ...] = ()  # solved questions, for the cases' shots
    benchmark: str = ""  # the name of the public task, if it is one
    subset: Subset | None = None  # only in a run
    # Also only in a run: the cases that nearest examples come from. Empty means its own cases.
    solved: tuple[Case, ...] = ()
    # Values that are the same for every case, such as a policy, and the files behind them.
    values: dict[str, str] = field(default_factory=dict)
    files: dict[str, Attachment] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    picture_size: int = USUAL_PICTURE_SIZE  # models get pictures with no longer side than this

    def __post_init__(self) -> None:
        what = f"The task “{self.name}”"
        require_at_most(what, len(self.cases), MAX_CASES, "cases")
        require_at_most(what, len(self.tools), MAX_TOOLS, "actions")
        require_between(
            "The size of pictures", self.picture_size, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE
        )
        longest = max(map(len, self.values.values()), default=0)
        require_at_most(
            f"A text that “{self.name}” shares", longest, MAX_TEXT_CHARACTERS, "characters"
        )

    def with_shared_values(self, case: Case) -> Case:
        """The case with the scenario's values too. Its own take their place, unless blank."""
        shared = {n: v for n, v in self.values.items() if not case.values.get(n, "").strip()}
        if not shared:
            return case
        files = {name: file for name, file in self.files.items() if name in shared}
        return replace(case, values=case.values | shared, files=case.files | files)

    @property
    def blobs(self) -> Iterator[Blob]:
        """The contents of every attached file."""
        cases = (case for each in (self.cases, self.examples, self.solved) for case in each)
        for files in (self.files, *(case.files for case in cases if case.files)):
            for file in files.values():
                yield from file.blobs

    @property
    def method(self) -> Method:
        return self.answer.multiple_choice.method


@dataclass(frozen=True, slots=True)
class Project:
    name: str
    scenarios: tuple[Scenario, ...]
    models: tuple[Model, ...] = ()
    repeats: int = 5
    settings: Settings = Settings()  # what a model starts with
    stop_when_clear: bool = False  # if so, `repeats` is an upper limit
    sample: int = 0  # if not 0, a run takes only so many cases of each scenario
    only_scorable: bool = False  # a run leaves out the cases that would get no score

    def __post_init__(self) -> None:
        require_between("Repeats", self.repeats, 1, MAX_REPEATS)
        require_between("The sample", self.sample, 0, MAX_CASES)

    def with_scenario(self, scenario: Scenario) -> "Project":
        return replace(self, scenarios=put(self.scenarios, scenario))

    def with_model(self, model: Model) -> "Project":
        return replace(self, models=put(self.models, model))

    @property
    def has_written_answers(self) -> bool:
        return any(scenario.method == "ask" for scenario in self.scenarios)


class HasId(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=HasId)


def find(items: tuple[Item, ...], item_id: str) -> Item | None:
    return next((item for item in items if item.id == item_id), None)


def put(items: tuple[Item, ...], new: Item) -> tuple[Item, ...]:
    """Replace the item that has the id of `new`, or else add `new` at the end."""
    if find(items, new.id) is None:
        return (*items, new)
    return tuple(new if item.id == new.id else item for item in items)


def without(items: tuple[Item, ...], *item_ids: str) -> tuple[Item, ...]:
    dropped = set(item_ids)
    return tuple(item for item in items if item.id not in dropped)
