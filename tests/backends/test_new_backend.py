"""A new back end takes one module and one line in `BACKENDS`."""

import json
from contextlib import closing

import pytest

from studio.backends.registry import BACKENDS, checked_spec
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import MetricOptions, Recipe, WeightedMetric
from studio.running.measurer import InMemoryCache, Measurer
from tests.support.projects import echo_project, run
from tests.support.toy_backend import Toy
from tests.ui.conftest import user as user


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(BACKENDS, "toy", Toy)


def test_its_specs_are_checked():
    assert checked_spec("toy:parrot") == "toy:parrot"
    with pytest.raises(InputError, match="or “toy:”"):
        checked_spec("other:parrot")
    with pytest.raises(InputError, match="takes no address"):
        checked_spec("toy:parrot@http://lab")


def test_it_runs_and_its_answers_are_reused(make_file):
    file = make_file(echo_project(models=("toy:parrot", "toy:mirror")))
    first, second = run(file), run(file)
    assert (first.generated, first.failed, second.generated, second.reused) == (12, 0, 0, 12)


def test_as_a_judge_it_is_refused_the_schema_that_it_would_ignore():
    rubric = WeightedMetric("judge", options=MetricOptions(rubric="It is polite."))
    scenario = Scenario("", (), (), Recipe((rubric,), judge="toy:parrot"))
    with closing(Measurer(InMemoryCache(), Servers(), JobControl())) as measurer:
        [measured] = measurer.measure_texts(scenario, [(Case(""), "Thank you.")])
    [reason] = measured.reasons.values()
    assert "parrot cannot be limited to a form of answer" in reason


def test_it_runs_on_the_command_line(cli, make_file):
    path = make_file(echo_project(("one", "level"), models=())).path
    status, printed, _ = cli(
        "run", path, "--model", "toy:parrot", "--model", "toy:mirror", "--json"
    )
    results = json.loads(printed)["scenarios"][0]["results"]
    assert (status, {each["model"]: each["score"] for each in results}) == (
        0,
        {"toy:parrot": 1, "toy:mirror": 0.5},
    )


def test_its_models_are_ticked_on_the_models_page_and_run(user, make_file):
    user.open(make_file(echo_project(models=())))
    user.click("Models")
    user.sees("Toy box")
    assert not user.all_named("Settings of Toy box")
    user.click("parrot")
    assert [model.spec for model in user.project.models] == ["toy:parrot"]
    user.run()
    user.sees("parrot scores 1.00")
