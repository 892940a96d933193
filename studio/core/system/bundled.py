"""Where the files that ship with the app are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
EXAMPLES = _ROOT / "projects"
MANUAL = _ROOT / "docs"
INSTALLER_MARKER = _ROOT / "from-installer"  # an empty file, which only an installer's copy has
