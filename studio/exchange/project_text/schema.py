"""The keys of a project as text."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, PlainValidator, TypeAdapter

from studio.core.setup.answer_format import DateOrder, DecimalMark, Method
from studio.core.setup.model import Settings
from studio.core.setup.project import USUAL_PICTURE_SIZE, Role
from studio.core.setup.slices import ConditionType
from studio.exchange.project_text.recipe_entries import Entries
from studio.exchange.project_text.tools import Calls, ToolSchema
from studio.exchange.validation import Name, StrictSchema, Texts

_DEFAULT = Settings()


def _short_for(key: str) -> BeforeValidator:
    """Accept a plain text in place of a map that has only this key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


def _flattened(fields: object, prefix: str = "") -> object:
    """Give nested fields dotted names, such as `customer.city`."""
    if not isinstance(fields, dict):
        return fields
    flat: dict[str, object] = {}
    for key, value in fields.items():
        name = f"{prefix}{key}"
        if isinstance(value, list) and not all(isinstance(item, str) for item in value):
            raise ValueError(f"the list “{name}” can hold only plain values")
        inner = _flattened(value, f"{name}.")
        flat |= inner if isinstance(inner, dict) and inner else {name: "" if value == {} else value}
    return flat


_DOTTED = BeforeValidator(lambda fields: _flattened(fields))


class MessageSchema(StrictSchema):
    role: Role
    content: str = ""


class PromptSchema(StrictSchema):
    name: str = ""
    id: str = ""
    messages: list[MessageSchema]
    logic: bool = False
    hold: bool = True
    reasons: bool | None = None
    enabled: bool = True
    nearest_examples: NonNegativeInt = 0
    nearest_labels: NonNegativeInt = 0
    greedy: bool = False
    made_from: str = ""  # separated by spaces, since a list would take hundreds of lines


class FileSchema(StrictSchema):
    file: Name  # relative to the project's text


def _text_or_file(value: object) -> str | FileSchema:
    """A union would put the names of its members into the message for a wrong value."""
    is_file = isinstance(value, dict) and "file" in value
    return FileSchema.model_validate(value) if is_file else _TEXT.validate_python(value)


_TEXT = TypeAdapter(str)
Values = dict[str, Annotated[str | FileSchema, PlainValidator(_text_or_file)]]


class CaseSchema(StrictSchema):
    name: str = ""
    id: str = ""
    values: Values = {}
    history: list[MessageSchema] = []
    choices: list[str] = []
    expected: Texts = []
    wrong: Texts = []
    tags: dict[str, str] = {}
    enabled: bool = True
    answers: dict[str, str] = {}
    right: list[NonNegativeInt] = []
    mc1: list[NonNegativeInt] = []
    shots: list[NonNegativeInt] = []
    checks: Entries = []
    fields: Annotated[dict[str, str | list[str]], _DOTTED] = {}
    accepted: Texts = []
    tools: list[ToolSchema] = []
    calls: Calls = None


class ScoringSchema(StrictSchema):
    preset: str | None = None
    cleanup: Texts | None = None
    metrics: Entries | None = None
    threshold: float | None = None
    encoder: str | None = None
    bounds: tuple[float, float] | None = None
    judge: str = ""
    average_by: str = ""


class EntrantSchema(StrictSchema):
    model: str
    prompt: str = ""


class ConditionSchema(StrictSchema):
    kind: ConditionType
    subject: str = ""
    reverse: bool = False
    values: Texts = []
    number: float = 0
    who: EntrantSchema | None = None
    other: EntrantSchema | None = None


class SliceSchema(StrictSchema):
    name: Name
    any: bool = False
    conditions: list[ConditionSchema] = []


class MultipleChoiceSchema(StrictSchema):
    method: Method = "ask"
    show: bool = True
    shuffle: bool = True
    seed: int = 0
    brackets: bool = False
    benchmark: str = ""


class AnswerSchema(StrictSchema):
    kind: str = "text"
    labels: list[Name] = []
    several: bool = False
    # Each field has a type, or the values that it can have.
    fields: Annotated[dict[Name, str | list[Name]], _DOTTED] = {}
    may_be_empty: Texts = []
    dates: DateOrder = ""
    decimal: DecimalMark = ""
    column: str = ""


class ScenarioSchema(StrictSchema):
    name: Name
    id: str = ""
    prompts: Annotated[list[PromptSchema], Field(min_length=1)]
    cases: Any = []  # a list of CaseSchema, or the path of a table
    scoring: Annotated[ScoringSchema, _short_for("preset")] = ScoringSchema()
    average_by: str = ""
    slices: list[SliceSchema] = []
    multiple_choice: MultipleChoiceSchema | None = None
    examples: list[Any] = []
    answer: Annotated[AnswerSchema, _short_for("kind")] = AnswerSchema()
    benchmark: str = ""
    values: Values = {}
    tools: list[ToolSchema] = []
    picture_size: int = USUAL_PICTURE_SIZE


class SettingsSchema(StrictSchema):
    temperature: float = _DEFAULT.temperature
    top_p: float = _DEFAULT.top_p
    max_tokens: int = _DEFAULT.max_tokens
    context: int = _DEFAULT.context
    thinking: bool = _DEFAULT.thinking
    own_sampling: bool = _DEFAULT.own_sampling


class ModelSchema(StrictSchema):
    spec: str
    label: str = ""
    settings: SettingsSchema = SettingsSchema()
    ticked: bool = True


class ProjectSchema(StrictSchema):
    name: Name
    description: str = ""  # shown for an example on the welcome page
    scenarios: Annotated[list[ScenarioSchema], Field(min_length=1)]
    models: list[Annotated[ModelSchema, _short_for("spec")]] = []
    repeats: int = 5
    stop_when_clear: bool = False
    sample: int = 0
    only_scorable: bool = False
    settings: SettingsSchema = SettingsSchema()
    recorded: str = ""
