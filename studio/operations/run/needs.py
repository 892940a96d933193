"""What a scenario needs a model to be able to do."""

from studio.backends.base import Backend
from studio.core.control import JobControl
from studio.core.errors import UnsupportedRequest
from studio.core.prompts.case_messages import shows_pictures
from studio.core.runs.request import Feature
from studio.core.setup.answer_format import Method
from studio.core.setup.project import Scenario
from studio.kinds.registry import kind_of

Need = Method | Feature


def needs_of(scenario: Scenario) -> list[Need]:
    needs: list[Need] = [scenario.method]
    if shows_pictures(scenario):
        needs.append("pictures")
    if kind_of(scenario).offers_tools:
        needs.append("tools")
    return needs


def objection_to(need: Need, backend: Backend, name: str, control: JobControl) -> str:
    """Say why the model of that name cannot meet the need, if it cannot."""
    try:
        if need == "pictures" or need == "tools":
            backend.require_feature(name, need, control)
        else:
            backend.require_method(name, need, control)
    except UnsupportedRequest as error:
        return str(error)
    return ""
