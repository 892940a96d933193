"""The table of formats that a project or a run can be written in."""

from collections.abc import Callable
from pathlib import Path

from studio.core.errors import InputError
from studio.core.model import IMPORTED
from studio.core.project import Project, Prompt, Scenario
from studio.core.wording import listing
from studio.exchange.answer_lines import write_answers
from studio.exchange.files import writing
from studio.exchange.project_yaml import write_project
from studio.exchange.prompty import write_prompty
from studio.store.project_file import ProjectFile


def _project_as_yaml(file: ProjectFile, run_id: int | None, path: Path) -> None:
    with writing(path) as out:
        write_project(file.project, out)


def _answers_as_lines(file: ProjectFile, run_id: int | None, path: Path) -> None:
    frozen = file.runs.latest() if run_id is None else file.runs.get(run_id)
    if frozen is None:
        raise InputError(f"{file.path.name} has no run to export yet.")
    with writing(path) as out:
        write_answers(file, frozen, out)


def export_prompty(
    project: Project, scenario: Scenario, prompt: Prompt, path: Path, version: int = 2
) -> None:
    """With the settings of the first ticked model."""
    model = next((m for m in project.models if m.ticked and m.backend != IMPORTED), None)
    with writing(path) as out:
        write_prompty(
            scenario, prompt, model, model.settings if model else project.settings, version, out
        )


WRITERS: dict[str, Callable[[ProjectFile, int | None, Path], None]] = {
    ".jsonl": _answers_as_lines,
    ".yaml": _project_as_yaml,
    ".yml": _project_as_yaml,
}


def export(file: ProjectFile, path: Path, run_id: int | None = None) -> None:
    """Write the format that the name ends in. Without `run_id`, a run is the latest one."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path.name} must end in {listing(WRITERS, 'or')}.")
    WRITERS[path.suffix.lower()](file, run_id, path)
