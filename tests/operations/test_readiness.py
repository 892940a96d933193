from dataclasses import replace

import pytest

from studio.core.setup.project import Case, Message, Prompt
from studio.core.setup.recipe import Recipe
from studio.exchange.attachments import read_attachment
from studio.kinds.multiple_choice.methods import RIGHT_CHOICE
from studio.operations.run.readiness import setup_problems
from studio.running.case_selection import runnable_part
from tests.support.files import picture, word
from tests.support.projects import choosing, echo_project, with_scenario


@pytest.mark.parametrize(
    ("change", "part", "message"),
    [
        ({"prompts": (Prompt("p", (Message("user", " "),)),)}, "prompts", "is empty"),
        ({"prompts": (Prompt("p", (Message("user", "{text}"),)),)}, "prompts", "uses no column"),
        ({"cases": ()}, "cases", "at least one case"),
        ({"cases": (Case("A", {}, ("x",)),)}, "cases", "“A” has no value for “text”"),
        ({"cases": (Case("A", {"text": ""}, (" ",)),)}, "cases", "no expected answer"),
        ({"recipe": RIGHT_CHOICE}, "scoring", "does not work with free text"),
        (
            {"recipe": RIGHT_CHOICE, "answer": choosing()},
            "cases",
            "fewer than two choices",
        ),
        ({"recipe": Recipe(())}, "scoring", "Add a measure"),
    ],
)
def test_each_gap_is_named(change, part, message):
    [gap] = setup_problems(with_scenario(echo_project(), **change))
    assert gap.part == part
    assert message in gap.message


def test_what_is_switched_off_does_not_count():
    project = echo_project()
    project = with_scenario(
        project, cases=(Case("Off", enabled=False), *project.scenarios[0].cases)
    )
    assert setup_problems(runnable_part(project)) == []
    unticked = project.with_model(replace(project.models[0], ticked=False))
    assert [gap.part for gap in setup_problems(runnable_part(unticked))] == ["models"]


@pytest.mark.parametrize(
    ("with_photo", "text", "said"),
    [
        (True, "", "“B” has no picture for “text”."),
        (True, "cat.avif", "“B” has no picture for “text”."),
        (True, "A receipt that came as text", None),
        (False, "cat.JPG", "“B” has only a picture's name for “text”, and not the picture."),
    ],
)
def test_a_case_that_would_be_asked_without_its_picture_is_warned_of(
    tmp_path, with_photo, text, said
):
    photo = read_attachment(picture(tmp_path / "a.jpg")).put_in(Case("A", {}, ("x",)), "text")
    cases = (photo,) * with_photo + (Case("B", {"text": text}, ("x",)),)
    found = setup_problems(with_scenario(echo_project(), cases=cases))
    assert [(each.message, each.blocks) for each in found] == ([(said, False)] if said else [])


def test_a_case_that_has_only_the_name_of_its_document_is_warned_of(tmp_path):
    attached = read_attachment(word(tmp_path / "a.docx", "Hi")).put_in(
        Case("A", {}, ("x",)), "text"
    )
    cases = (attached, Case("B", {"text": "b.docx"}, ("x",)), Case("C", {"text": "Hi."}, ("x",)))
    [found] = setup_problems(with_scenario(echo_project(), cases=cases))
    assert found.message == "“B” has only a file's name for “text”, and not the file."
