"""The files that a promptfoo config names, and its references. Only its own folder is read."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, MAX_FILE_BYTES, MAX_NESTING
from studio.exchange.imported_project import as_list, as_map, file_beside
from studio.exchange.yaml_text import MAX_ALIASED_VALUES, read_yaml

DATA_SUFFIXES = (".yaml", ".yml", ".json")
_SCRIPT = re.compile(r"^(exec|python|golang|ruby|package):|\.(py|[cm]?js|ts|rb|go|sh)(:[\w.]+)?$")
_MISSING = object()


def is_file(value: object) -> bool:
    return isinstance(value, str) and value.startswith("file://")


class Sources:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.left_out: Counter[str] = Counter()
        self.notes: list[str] = []
        self.referred_keys: set[str] = set()  # the config's keys that a $ref points into
        self._documents: dict[Path, object] = {}
        self._values = self._characters = 0

    def files(self, reference: str) -> list[Path]:
        """A reference may be a folder, or a pattern with * and **."""
        name = reference.removeprefix("file://")
        path, folder = file_beside(self.path, name), self.path.resolve().parent
        if path.is_dir():
            path /= "*"
        elif "*" not in name:
            return [path]
        pattern = re.sub(r"(?<=[^/])\*\*+|\*\*+(?!/)", "*", path.relative_to(folder).as_posix())
        found = (each for each in folder.glob(pattern) if each.is_file() and each.name[0] != ".")
        # A link among them could still lead out of the folder.
        files = [file_beside(self.path, str(each)) for each in sorted(islice(found, MAX_CASES + 1))]
        if not files:
            raise InputError(f"{self.path.name} refers to {name}, which fits no file.")
        return files

    def is_code(self, reference: str) -> bool:
        """Whether the text names a script, which is then listed as left out."""
        found = "\n" not in reference and bool(_SCRIPT.search(reference))
        if found := found and (reference.startswith(("file://", "exec:")) or " " not in reference):
            self.left_out[f"the script {reference.removeprefix('file://')}"] = 1
        return found

    def data(self, file: Path) -> Any:
        """The content of a YAML or JSON file, with what its references point at put in."""
        return self._resolved(self._document(file), file, ())

    def loaded(self, value: object) -> Any:
        """The value itself or, if it names a file of data, that file's content."""
        if not isinstance(value, str) or self.is_code(value):
            return None if isinstance(value, str) else value
        is_data = value.lower().endswith(DATA_SUFFIXES) and "\n" not in value
        return self.data(self.files(value)[0]) if is_data else value

    def entries(self, value: object) -> list[Any]:
        """The items of a list, of which any may name files that hold more."""
        found: list[Any] = []
        for entry in as_list(value):
            if is_file(entry) and entry.lower().endswith(DATA_SUFFIXES):
                found += (item for file in self.files(entry) for item in as_list(self.data(file)))
            else:
                found.append(entry)
        return found

    def _document(self, file: Path) -> object:
        if file not in self._documents:
            self._documents[file] = read_yaml(file, typed=True)
        return self._documents[file]

    def _resolved(
        self, value: object, file: Path, following: tuple[str, ...], depth: int = 0
    ) -> Any:
        if following:
            self._values += 1
            self._characters += len(value) if isinstance(value, str) else 0
            too_much = self._values > MAX_ALIASED_VALUES or self._characters > MAX_FILE_BYTES
            if too_much or depth > 2 * MAX_NESTING:
                raise InputError(
                    f"The $ref entries of {file.name} repeat more than the limit allows."
                )
        if isinstance(value, list):
            return [self._resolved(each, file, following, depth + 1) for each in value]
        if not isinstance(value, dict):
            return value
        own = {k: self._resolved(each, file, following, depth + 1) for k, each in value.items()}
        reference = value.get("$ref")
        if not isinstance(reference, str) or reference in following:
            return own
        target, its_file = self._target(reference, file)
        if target is _MISSING:  # it may be a JSON schema's reference to a part of itself
            return own
        found = self._resolved(target, its_file, (*following, reference), depth + 1)
        del own["$ref"]
        return found | own if isinstance(found, dict) else found

    def _target(self, reference: str, file: Path) -> tuple[object, Path]:
        name, _, pointer = reference.removeprefix("file://").partition("#")
        if "://" in name or not (name or pointer):
            return _MISSING, file
        if name:
            file = file_beside(self.path, str(file.resolve().parent / name))
        steps = [unquote(s).replace("~1", "/").replace("~0", "~") for s in pointer.split("/")[1:]]
        found = self._document(file)
        for step in steps:
            items = dict(enumerate(found)) if isinstance(found, list) else as_map(found)
            found = {str(key): each for key, each in items.items()}.get(step, _MISSING)
        if file == self.path:
            self.referred_keys.update(steps[:1])
        return found, file
