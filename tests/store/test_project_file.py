import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from studio.core.errors import InputError, StudioError
from studio.core.ids import new_id
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case
from studio.store.project_file import ProjectFile
from studio.store.schema import APPLICATION_ID, FORMAT_VERSION
from tests.support.projects import AWKWARD_TEXTS, echo_project


def random_edit(project, chance):
    def text():
        return chance.choice(AWKWARD_TEXTS)

    def rearranged(items, new, least=0):
        items = [*items, new]
        chance.shuffle(items)
        return tuple(items[: max(least, len(items) - chance.choice([0, 0, 1, 2]))])

    scenario = chance.choice(project.scenarios)
    case = Case(text(), {text(): text()}, (text(),), (text(),), {text(): text()}, (text(), text()))
    model = Model("ollama:x", text(), Settings(temperature=chance.random()), chance.random() < 0.5)
    prompt = replace(scenario.prompts[0], id=new_id(), name=text())
    renamed = tuple(
        replace(c, name=text(), enabled=False) if chance.random() < 0.3 else c
        for c in scenario.cases
    )
    return chance.choice(
        [
            replace(project, name=text(), repeats=chance.randint(1, 100)),
            replace(project, models=rearranged(project.models, model)),
            replace(
                project, scenarios=rearranged(project.scenarios, replace(scenario, id=new_id()), 1)
            ),
            project.with_scenario(replace(scenario, cases=rearranged(scenario.cases, case))),
            project.with_scenario(replace(scenario, cases=renamed, name=text())),
            project.with_scenario(
                replace(scenario, prompts=rearranged(scenario.prompts, prompt, 1))
            ),
        ]
    )


def test_any_sequence_of_edits_reopens_as_it_was(make_file):
    file, chance = make_file(echo_project()), random.Random(3)
    for _ in range(120):
        file.save(project := random_edit(file.project, chance))
        with closing(ProjectFile.open(file.path)) as reopened:
            assert reopened.project == project


def test_it_is_one_marked_file_with_room_for_ratings(make_file):
    file = make_file(echo_project())
    assert list(file.path.parent.iterdir()) == [file.path]
    with closing(sqlite3.connect(file.path)) as db:
        pragmas = ("application_id", "user_version", "journal_mode", "integrity_check")
        values = [db.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas]
        assert values == [APPLICATION_ID, FORMAT_VERSION, "delete", "ok"]
        rating = (
            "INSERT INTO ratings (scenario_id, case_id, text, rating, source, created) "
            "VALUES ('s', 'c', 'text', 'good', 'model', '')"
        )
        db.execute(rating)
        with pytest.raises(sqlite3.IntegrityError):  # never twice about the same text
            db.execute(rating)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("PRAGMA user_version = 99", "newer Eval Studio"),
        ("PRAGMA application_id = 0", "not an Eval Studio project"),
        ("UPDATE cases SET expected = '5'", "damaged"),
        ("UPDATE cases SET expected = '[broken'", "damaged"),
        ("DROP TABLE cases", "damaged"),
        ("DELETE FROM scenarios", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(make_file, damage, reason):
    path = make_file(echo_project()).path
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(damage)
    before = path.read_bytes()
    with pytest.raises(InputError, match=reason):
        ProjectFile.open(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"name,expected\n" * 100])
def test_other_files_are_neither_opened_nor_overwritten(tmp_path, content):
    path = tmp_path / "other.evalstudio"
    path.write_bytes(content)
    with pytest.raises(InputError, match="not an Eval Studio project"):
        ProjectFile.open(path)
    with pytest.raises(InputError, match="already exists"):
        ProjectFile.create(path, echo_project())
    assert path.read_bytes() == content


def test_a_failed_creation_leaves_nothing(tmp_path):
    name = "a%3F #1" if tmp_path.drive else "a?b #1"  # Windows allows no question mark
    with pytest.raises(ZeroDivisionError):
        ProjectFile.create(tmp_path / f"{name}.evalstudio", echo_project(), lambda file: 1 / 0)
    assert list(tmp_path.iterdir()) == []


def test_a_second_window_cannot_overwrite_the_first(make_file):
    first = make_file(echo_project())
    with closing(ProjectFile.open(first.path)) as second:
        first.save(replace(first.project, repeats=20))
        with pytest.raises(StudioError, match="changed in another window"):
            second.save(replace(second.project, name="Other"))
    with closing(ProjectFile.open(first.path)) as reopened:
        assert reopened.project == first.project
