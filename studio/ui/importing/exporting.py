"""Writing cases, a prompt, a run or the project to a file of the user's choice."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from studio.core.project import Prompt
from studio.exchange import case_export, exports
from studio.ui.state.workbench import Workbench
from studio.ui.tasks import Tasks
from studio.ui.widgets.dialogs import choose_path


def _export(
    bench: Workbench,
    title: str,
    suffix: str,
    kinds: str,
    write: Callable[[Path], None],
    tasks: Tasks,
) -> None:
    def start(path: Path) -> None:
        tasks.submit(lambda: write(path), lambda _: bench.said.emit(f"Exported to {path}.", "good"))

    suggested = bench.document.file.path.with_suffix(suffix)
    choose_path(bench.window, title, suggested, start, kinds=kinds, save=True)


def export_cases(bench: Workbench) -> None:
    write = partial(case_export.export_cases, bench.document.scenario.cases)
    kinds = "Excel workbook (*.xlsx);;CSV (*.csv)"
    _export(bench, "Export cases", ".xlsx", kinds, write, bench.document.thinking)


def export_prompty(bench: Workbench, prompt: Prompt, version: int) -> None:
    document = bench.document
    write = partial(
        exports.export_prompty, document.project, document.scenario, prompt, version=version
    )
    _export(bench, "Export prompt", ".prompty", "Prompty (*.prompty)", write, document.thinking)


def export_stored(bench: Workbench, what: str, suffix: str) -> None:
    """The run on view, or the project. Both are read from the file, so after a save."""
    document, run = bench.document, bench.review.now.run
    document.save()
    write = partial(exports.export, document.file, run_id=run.id if run else None)
    _export(bench, "Export", suffix, f"{what} (*{suffix})", write, document.store)
