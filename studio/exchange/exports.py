"""The table of formats that a project or a run can be written in."""

from collections.abc import Callable
from pathlib import Path

from studio.backends.registry import capabilities_of
from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.runs.run import FrozenRun
from studio.core.setup.model import Model
from studio.core.setup.project import Project, Prompt, Scenario
from studio.exchange.answers.json_lines import write_answers
from studio.exchange.answers.table_writer import write_answer_table
from studio.exchange.files import writing
from studio.exchange.project_text.writer import write_project
from studio.exchange.prompty.writer import write_prompty
from studio.exchange.report.page import ReportScope, printed_report, report_page
from studio.kinds.registry import kind_of
from studio.store.project_file import ProjectFile

PROJECT_SUFFIXES = (".yaml", ".yml")


def export_report(
    file: ProjectFile, frozen: FrozenRun, path: Path, part: ReportScope | None = None
) -> None:
    if path.suffix.lower() == ".pdf":
        from studio.exchange.report.pdf import write_pdf  # nothing else here needs Qt

        write_pdf(*printed_report(file, frozen, part), frozen.setup.name, path)
    elif path.suffix.lower() == ".html":
        with writing(path) as out:
            out.write(report_page(file, frozen, part))
    else:
        raise InputError(f"{path.name} must end in .pdf or .html.")


def export_prompty(
    project: Project,
    scenario: Scenario,
    prompt: Prompt,
    path: Path,
    version: int = 2,
    model: Model | None = None,
) -> None:
    """Write the prompt with the settings of `model`, or else of the first ticked model."""
    model = model or next(
        (m for m in project.models if m.ticked and capabilities_of(m).generates), None
    )
    prompt = kind_of(scenario).standalone_prompt(scenario, prompt)
    settings = prompt.applied_to(model.settings if model else project.settings)
    with writing(path) as out:
        write_prompty(scenario, prompt, model, settings, version, out)


RUN_WRITERS: dict[str, Callable[[ProjectFile, FrozenRun, Path], None]] = {
    ".jsonl": write_answers,
    ".csv": write_answer_table,
    ".xlsx": write_answer_table,
    ".html": export_report,
    ".pdf": export_report,
}


def export(file: ProjectFile, path: Path, run_id: int | None = None) -> None:
    """Write the format that the name ends in. Without `run_id`, a run is the latest one."""
    suffix = path.suffix.lower()
    if suffix in PROJECT_SUFFIXES:
        write_project(file.project, path)
    elif suffix not in RUN_WRITERS:
        raise InputError(f"{path.name} must end in {listing([*RUN_WRITERS, '.yaml'], 'or')}.")
    elif frozen := file.runs.latest() if run_id is None else file.runs.get(run_id):
        RUN_WRITERS[suffix](file, frozen, path)
    else:
        raise InputError(f"{file.path.name} has no run to export yet.")
