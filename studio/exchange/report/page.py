"""Filling the report's template."""

from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from studio import __version__
from studio.analysis.answers.case_titles import excerpt
from studio.analysis.charts import scores
from studio.analysis.charts.chart_types import HeatMap, heat_colours
from studio.analysis.conclusions.assessment import assess
from studio.analysis.conclusions.overall_verdict import overall_verdicts
from studio.analysis.conclusions.recommendation import overall_recommendation
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.leaderboard import leaderboard
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.slice_description import describe
from studio.analysis.scores.standings import Scores
from studio.backends.registry import capabilities_of
from studio.core.errors import InputError
from studio.core.formatting import count, shortened
from studio.core.runs.run import FrozenRun
from studio.core.setup.model_names import short_spec
from studio.core.setup.project import SPEAKERS
from studio.core.setup.slices import Slice
from studio.core.system.bundled import RESOURCES
from studio.exchange.report import pictures, wording
from studio.exchange.report.ratings import AUTHOR
from studio.exchange.report.section import section
from studio.exchange.thumbnails import pictures_of, thumbnails
from studio.kinds.registry import kind_of
from studio.running.answer_counts import repeat_count
from studio.scoring.cleanup import CLEANUP_STEPS
from studio.scoring.judge import judge_name
from studio.scoring.recipe_entries import is_judged
from studio.scoring.recipes import encoder_of
from studio.store.project_file import ProjectFile

MOST_FINDINGS, MOST_CRITERIA = 10, 40
THUMBNAIL_SIDE = 190
MOST_COLUMNS, MOST_ROWS = 12, 15  # a larger table goes on below, so that each part fits on a page


@dataclass(frozen=True, slots=True)
class ReportScope:
    """The scenario and slice that a report is limited to."""

    scenario_id: str
    slice: Slice


def report_page(file: ProjectFile, frozen: FrozenRun, part: ReportScope | None = None) -> str:
    return _render(_contents(file, frozen, part), "web")


def printed_report(
    file: ProjectFile, frozen: FrozenRun, part: ReportScope | None = None
) -> tuple[str, str]:
    """Return the summary and the rest apart, since on paper the summary has a page to itself."""
    contents = _contents(file, frozen, part)
    return _render(contents, "summary"), _render(contents, "details")


def _contents(file: ProjectFile, frozen: FrozenRun, part: ReportScope | None) -> dict[str, Any]:
    run, setup = RunData(file, frozen, file.project.models), frozen.setup
    if part:
        if (position := run.position_of(part.scenario_id)) is None:
            raise InputError(f"That task is not in run {run.id}.")
        only = Figures(Scores(run.scenario(position)), part.slice)
        assessed, ranking, within = [assess(only)], None, describe(part.slice, only.data)
    else:
        board = leaderboard(run, None)
        assessed = [assess(figures, board) for figures in board.scenarios if figures]
        ranking, within = scores.by_scenario(board, overall_verdicts(board)), ""
    return {
        "run": run,
        "repeats": max(repeat_count(setup, s, m) for m in setup.models for s in setup.scenarios),
        "sections": list(map(section, assessed)),
        "advice": overall_recommendation(assessed),
        "leaderboard": ranking,
        "within": within,
        "brief": wording.name_shortener(run),
    }


def _render(contents: dict[str, Any], part: str) -> str:
    return _templates().get_template("report.html").render(contents, part=part)


def _cell_colours(grid: HeatMap) -> list[list[str]]:
    colours = heat_colours(grid.heat, "#ffffff", "#f6f7f9")
    return [["#" + cell.tobytes().hex() for cell in row] for row in colours]


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: dict[str, Any] = {
        "version": __version__,
        "count": count,
        "excerpt": excerpt,
        "wording": wording,
        "encoder_of": encoder_of,
        "cell_colours": _cell_colours,
        "type_of": lambda chart: type(chart).__name__,
        "pictures": pictures,
        "thumbnails_of": lambda case: thumbnails(pictures_of(case), THUMBNAIL_SIDE),
        "is_judged": is_judged,
        "judge_name": judge_name,
        "STEPS": CLEANUP_STEPS,
        "SPEAKERS": SPEAKERS,
        "AUTHOR": AUTHOR,
        "MOST_COLUMNS": MOST_COLUMNS,
        "MOST_ROWS": MOST_ROWS,
        "kind_of": kind_of,
        "capabilities_of": capabilities_of,
        "short_spec": short_spec,
        "shortened": shortened,
        "MOST_FINDINGS": MOST_FINDINGS,
        "MOST_CRITERIA": MOST_CRITERIA,
    }
    templates.globals.update(helpers)
    return templates
