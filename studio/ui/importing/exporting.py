"""Writing a scenario's cases, or one of its prompts, to a file of the user's choice."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from studio.core.project import Prompt
from studio.exchange import case_export, exports
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.dialogs import choose_path


def _write(bench: Workbench, path: Path, work: Callable[[], None]) -> None:
    bench.document.thinking.submit(work, lambda _: bench.said.emit(f"Exported to {path}.", "good"))


def export_cases(bench: Workbench) -> None:
    cases, start = bench.document.scenario.cases, bench.document.file.path.with_suffix(".xlsx")
    choose_path(
        bench.window,
        "Export cases",
        start,
        lambda path: _write(bench, path, partial(case_export.export_cases, cases, path)),
        kinds="Excel workbook (*.xlsx);;CSV (*.csv)",
        save=True,
    )


def export_prompty(bench: Workbench, prompt: Prompt, version: int) -> None:
    project, scenario = bench.document.project, bench.document.scenario
    choose_path(
        bench.window,
        "Export prompt",
        bench.document.file.path.with_suffix(".prompty"),
        lambda path: _write(
            bench, path, partial(exports.export_prompty, project, scenario, prompt, path, version)
        ),
        kinds="Prompty (*.prompty)",
        save=True,
    )
