"""What pressing Run would do, or what is missing, worked out in the background."""

from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from studio.core.project import Project
from studio.core.wording import count, duration
from studio.running.plan import expected_seconds, interrupted_run
from studio.running.readiness import Gap, gaps, runnable_part
from studio.store.project_file import ProjectFile
from studio.ui.state.document import Document


@dataclass(frozen=True, slots=True)
class _Prospect:
    gaps: list[Gap] = field(default_factory=list)
    summary: str = ""
    resumes: bool = False


class Outlook(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.now = _Prospect()
        document.changed.connect(self.update)
        self.update()

    def update(self) -> None:
        file, project = self._document.file, self._document.project
        self._document.store.submit(
            lambda: _prospect(file, project), self._show, replaces="outlook"
        )

    def _show(self, prospect: _Prospect) -> None:
        self.now = prospect
        self.changed.emit()


def _prospect(file: ProjectFile, project: Project) -> _Prospect:
    interrupted = interrupted_run(file, project)
    setup = interrupted.setup if interrupted else runnable_part(project)
    if found := gaps(setup):
        return _Prospect(found)
    cases = sum(len(scenario.cases) for scenario in setup.scenarios)
    parts = [
        count(len(setup.models), "model"),
        count(cases, "case"),
        count(setup.repeats, "repeat"),
    ]
    plain = setup.answer_count == len(setup.models) * cases * setup.repeats
    answers = count(setup.answer_count, "answer")
    summary = f"{' × '.join(parts)} = {answers}" if plain else f"{', '.join(parts)}: {answers}"
    if (seconds := expected_seconds(file, setup)) is not None:
        summary += f" · about {duration(seconds)} if all are new"
    return _Prospect([], summary, interrupted is not None)
