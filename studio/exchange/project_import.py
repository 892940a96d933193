"""Chooses the reader for a file, a folder or a bundled example, and imports a project with it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.system.bundled import EXAMPLES
from studio.exchange.benchmarks.harness_log import log_files, read_logs
from studio.exchange.imported_project import ImportedProject
from studio.exchange.project_text.reader import read_project
from studio.exchange.project_text.schema import ProjectSchema
from studio.exchange.prompty.reader import read_prompty
from studio.exchange.validation import validated
from studio.exchange.yaml_text import read_yaml

READERS: dict[str, Callable[[Path], ImportedProject]] = {
    ".yaml": read_project,
    ".yml": read_project,
    ".json": read_project,
    ".prompty": read_prompty,
    ".jsonl": read_logs,
}


@dataclass(frozen=True, slots=True)
class BundledExample:
    path: Path
    title: str
    description: str


def _example_files() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(EXAMPLES.glob("*/project.yaml"))}


def examples() -> list[BundledExample]:
    schemas = {p: validated(ProjectSchema, read_yaml(p), p.name) for p in _example_files().values()}
    return [
        BundledExample(path, parsed.name, parsed.description) for path, parsed in schemas.items()
    ]


def read_source(name_or_path: str, *, confined: bool = False) -> ImportedProject:
    """If `confined`, project text may name only files in its own folder."""
    path = Path(name_or_path)
    if (path / "project.yaml").is_file():
        path /= "project.yaml"
    elif path.is_dir() and log_files(path):
        return read_logs(path)
    elif not path.is_file():
        known = _example_files()
        if name_or_path not in known:
            raise InputError(
                f"There is no file or example “{name_or_path}”. The examples are {listing(known)}."
            )
        path = known[name_or_path]
    if path.suffix.lower() not in READERS:
        raise InputError(
            "A project is made from a .yaml or .prompty file, a harness log or an example, "
            f"not {path.name}."
        )
    read = READERS[path.suffix.lower()]
    return read_project(path, confined=confined) if read is read_project else read(path)
