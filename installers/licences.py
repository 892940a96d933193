"""Gathers the licences of everything that an installer holds."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from installers.tools import TEMPLATES

_LICENCE_FILE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)


class Part(NamedTuple):
    name: str
    version: str
    licence: str
    texts: dict[Path, Path]  # the files to copy, by their new names


def collect_licences(python: Path, packages: Path, target: Path) -> None:
    shutil.copytree(TEMPLATES / "licences", target)
    parts = [*_conda_parts(python), *map(_wheel_part, distributions(path=[str(packages)]))]
    with (target / "README.txt").open("a", encoding="utf-8") as index:
        for part in sorted(parts, key=lambda each: each.name.casefold()):
            print(f"{part.name} {part.version}: {part.licence}", file=index)
            for name, source in part.texts.items():
                copy = target / part.name / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)


def _conda_parts(python: Path) -> Iterator[Part]:
    for record in (python / "conda-meta").glob("*.json"):
        facts = json.loads(record.read_text(encoding="utf-8"))
        if facts["subdir"] == "noarch" and "python" in str(facts["depends"]):
            continue  # pip and what it needs, which are left out
        folder = Path(facts["extracted_package_dir"], "info", "licenses")
        texts = {file.relative_to(folder): file for file in folder.rglob("*") if file.is_file()}
        yield Part(facts["name"], facts["version"], facts["license"], texts)


def _wheel_part(wheel: Distribution) -> Part:
    facts = wheel.metadata
    classifiers = [each for each in facts.get_all("Classifier", []) if each.startswith("License")]
    stated = [
        *facts.get_all("License-Expression", []),
        *(each.rpartition(" :: ")[2] for each in classifiers),
        *(each.strip().partition("\n")[0] for each in facts.get_all("License", [])),
        "see its folder",
    ]
    files = [
        file
        for file in wheel.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc")
    ]
    # Numbered, since their own folders would make paths too long for Windows.
    texts = {Path(f"{n} {file.name}"): Path(file.locate()) for n, file in enumerate(files, 1)}
    return Part(wheel.name, wheel.version, stated[0], texts)
