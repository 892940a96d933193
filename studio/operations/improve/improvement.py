"""What a search is asked for, what it has found, and the prompt that this adds."""

from dataclasses import dataclass, replace

from studio.core.formatting import unused_name
from studio.core.ids import new_id
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Case, Project, Prompt, Scenario
from studio.operations.improve.ideas import Idea
from studio.operations.improve.proof import Proof
from studio.operations.improve.search import TriedIdea
from studio.operations.improve.split import FEWEST_HELD_BACK

USUAL_BUDGET, LEAST_BUDGET = 400, 50
FINAL_TEST_SHARE = 1 / 3  # of the answers, at most


@dataclass(frozen=True, slots=True)
class ImproveTask:
    scenario: Scenario
    prompt: Prompt
    model: Model
    rewriter: Model | None = None
    budget: int = USUAL_BUDGET  # answers in all, with the final test's and the rewriter's

    @property
    def setup(self) -> Project:
        """What must be ready before it starts."""
        cases = tuple(case for case in self.scenario.cases if case.enabled)
        scenario = replace(self.scenario, prompts=(self.prompt,), cases=cases)
        return Project("", (scenario,), (self.model, *filter(None, [self.rewriter])), repeats=1)


@dataclass(frozen=True, slots=True)
class Improvement:
    """A search as it stands. It has a `proof` once the final test is done."""

    task: ImproveTask
    searched: Scenario  # with only the cases that the search may see
    held_back: tuple[Case, ...]
    best: Idea
    tried: tuple[TriedIdea, ...] = ()
    made_from: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    generated: int = 0
    reused: int = 0
    proof: Proof | None = None

    @property
    def test_size(self) -> int:
        affordable = max(FEWEST_HELD_BACK, int(self.task.budget * FINAL_TEST_SHARE / 2))
        return min(len(self.held_back), affordable)

    @property
    def is_new(self) -> bool:
        return self.best.prompt != self.task.prompt

    @property
    def proved(self) -> bool:
        return self.proof is not None and self.proof.proved


def usual_prompt(scenario: Scenario) -> Prompt:
    """The one to start from: the first that the user wrote, preferably one that is switched on."""
    return min(scenario.prompts, key=lambda each: (bool(each.made_from), not each.enabled))


def added_prompt(scenario: Scenario, improvement: Improvement) -> Prompt | None:
    """The scenario's prompt that is the improved one, if it has been added."""
    inputs = improvement.best.prompt.request_inputs
    same = (each for each in scenario.prompts if each.made_from and each.request_inputs == inputs)
    return next(same, None) if improvement.is_new else None


def with_improved_prompt(scenario: Scenario, improvement: Improvement) -> Scenario:
    if added_prompt(scenario, improvement):
        return scenario
    model = improvement.task.model
    stem = f"Improved for {model.label or plain_name(model.name)}"
    prompt = replace(
        improvement.best.prompt,
        id=new_id(),
        name=unused_name(stem, (each.name for each in scenario.prompts)),
        enabled=True,
        made_from=improvement.made_from,
    )
    return replace(scenario, prompts=(*scenario.prompts, prompt))
