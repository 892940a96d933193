from contextlib import closing

import pytest

from studio.analysis.conclusions.assessment import assess
from studio.core.system.bundled import EXAMPLES
from studio.exchange.project_import import read_source
from studio.operations.create_project import create_project
from studio.operations.run.readiness import setup_problems
from studio.running.answer_counts import answer_count
from studio.running.case_selection import runnable_part
from tests.support.projects import figures_of, json_lines


@pytest.mark.parametrize("name", ["api-naming", "home-assistant", "invoices", "support-inbox"])
def test_an_example_is_whole_and_shows_its_recording_with_nothing_downloaded(
    name, tmp_path, empty_hub_cache
):
    source = read_source(name)
    lines = json_lines((EXAMPLES / name / "recorded.jsonl").read_text())
    with closing(create_project(tmp_path / "p.evalstudio", source)) as file:
        frozen = file.runs.latest()
        assert (source.notes, setup_problems(file.project), frozen.run.recorded) == ([], [], True)
        assert frozen.setup == runnable_part(file.project)
        assert len(lines) == answer_count(file.project)
        for position, scenario in enumerate(file.project.scenarios):
            assert len(scenario.cases) >= 20
            assert all(case.tags for case in scenario.cases)
            figures = figures_of(file, 1, position=position)
            for entrant, standing in zip(figures.entrants, figures.standings, strict=True):
                key = (
                    scenario.name,
                    scenario.prompts[entrant.prompt].name,
                    frozen.setup.models[entrant.model].spec,
                )
                scores = [
                    x["score"] for x in lines if (x["scenario"], x["prompt"], x["model"]) == key
                ]
                assert standing.score == pytest.approx(sum(scores) / len(scores))
    assert empty_hub_cache.fetched == []


@pytest.mark.parametrize("name", ["invoices", "support-inbox"])
def test_the_winner_is_the_headline_and_not_a_losers_fault(name, tmp_path):
    with closing(create_project(tmp_path / "p.evalstudio", read_source(name))) as file:
        assessment = assess(figures_of(file, 1))
        assert "is clearly ahead" in assessment.verdict.headline
        assert [(d.cause, d.is_primary) for d in assessment.diagnoses] == [("same-answer", False)]
