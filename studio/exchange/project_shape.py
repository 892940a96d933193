"""The keys of a project as text, and messages for a file that strays from them."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, ValidationError

from studio.core.errors import InputError
from studio.core.model import Settings
from studio.core.project import Method, Role
from studio.core.slices import Kind

_DEFAULT = Settings()


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Texts = Annotated[list[str], BeforeValidator(_as_list)]
Name = Annotated[str, Field(min_length=1)]


class Shape(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        validate_by_name=True,
        allow_inf_nan=False,
    )


class MessageShape(Shape):
    role: Role
    content: str = ""


class PromptShape(Shape):
    name: str = ""
    id: str = ""
    messages: list[MessageShape]
    logic: bool = False


class CaseShape(Shape):
    name: str = ""
    id: str = ""
    values: dict[str, str] = {}
    choices: list[str] = []
    expected: Texts = []
    wrong: Texts = []
    tags: dict[str, str] = {}
    enabled: bool = True
    answers: dict[str, str] = {}
    right: list[NonNegativeInt] = []
    mc1: list[NonNegativeInt] = []
    shots: list[NonNegativeInt] = []


class MetricShape(Shape):
    metric: str
    weight: float = 1


def _as_metrics(value: object) -> object:
    if isinstance(value, dict):
        return [{"metric": metric, "weight": weight} for metric, weight in value.items()]
    if isinstance(value, list):
        return [{"metric": each} if isinstance(each, str) else each for each in value]
    return value


class ScoringShape(Shape):
    preset: str | None = None
    cleanup: Texts | None = None
    metrics: Annotated[list[MetricShape], BeforeValidator(_as_metrics)] | None = None
    threshold: float | None = None
    encoder: str | None = None
    bounds: tuple[float, float] | None = None
    average_by: str = ""


def _as_scoring(value: object) -> object:
    return {"preset": value} if isinstance(value, str) else value


class WhoShape(Shape):
    model: str
    prompt: str = ""


class ConditionShape(Shape):
    kind: Kind
    subject: str = ""
    reverse: bool = False
    values: Texts = []
    number: float = 0
    who: WhoShape | None = None
    other: WhoShape | None = None


class SliceShape(Shape):
    name: Name
    any: bool = False
    conditions: list[ConditionShape] = []


class ChoosingShape(Shape):
    method: Method = "ask"
    show: bool = True
    shuffle: bool = True
    seed: int = 0
    brackets: bool = False
    benchmark: str = ""


class ScenarioShape(Shape):
    name: Name
    id: str = ""
    prompts: Annotated[list[PromptShape], Field(min_length=1)]
    cases: Any = []  # a list of CaseShape, or the path of a table
    scoring: Annotated[ScoringShape, BeforeValidator(_as_scoring)] = ScoringShape()
    average_by: str = ""
    slices: list[SliceShape] = []
    multiple_choice: ChoosingShape | None = None
    examples: list[Any] = []


class SettingsShape(Shape):
    temperature: float = _DEFAULT.temperature
    top_p: float = _DEFAULT.top_p
    max_tokens: int = _DEFAULT.max_tokens
    context: int = _DEFAULT.context
    thinking: bool = _DEFAULT.thinking


class ModelShape(Shape):
    spec: str
    label: str = ""
    settings: SettingsShape = SettingsShape()
    ticked: bool = True


def _as_model(value: object) -> object:
    return {"spec": value} if isinstance(value, str) else value


class ProjectShape(Shape):
    name: Name
    description: str = ""  # shown for an example on the welcome page
    scenarios: Annotated[list[ScenarioShape], Field(min_length=1)]
    models: list[Annotated[ModelShape, BeforeValidator(_as_model)]] = []
    repeats: int = 5
    settings: SettingsShape = SettingsShape()
    recorded: str = ""


AnyShape = TypeVar("AnyShape", bound=BaseModel)

_COMPLAINTS = {
    "missing": "is missing",
    "extra_forbidden": "is not a key that this version knows",
    "string_type": "must be text; put quotation marks around it",
    "string_too_short": "must not be empty",
    "too_short": "needs more entries",
    "list_type": "must be a list",
    "dict_type": "must be a list of “key: value” lines",
    "model_type": "must be a list of “key: value” lines",
    "float_parsing": "must be a number, such as 0.5",
    "int_parsing": "must be a whole number",
    "bool_parsing": "must be true or false",
}


def shaped(shape: type[AnyShape], data: object, where: str) -> AnyShape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also reported as the right one missing; the misspelling says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        steps = [f"#{step + 1}" if isinstance(step, int) else f"› {step}" for step in first["loc"]]
        complaint = _COMPLAINTS.get(first["type"], f"is not valid: {first['msg']}")
        raise InputError(f"{' '.join([where, *steps])} {complaint}.") from error
