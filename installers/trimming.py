"""Takes out of the runtime what the app never loads."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from installers.tools import run_tool

_TK = ("*tcl*", "*tk[0-9]*", "wish*")
_IN_PYTHON = (
    *("conda-meta", "include", "libs", "man", "share", "Scripts", "Tools", "compiler_compat"),
    *("*-conda*-linux-gnu", "Library/include", "Library/lib", "Library/share"),
    *("lib/cmake", "lib/pkgconfig", "lib/tdbc*", "lib/thread[0-9]*", "lib/sqlite3.[0-9]*"),
    *(f"{folder}/{name}" for folder in ("lib", "Library/bin") for name in _TK),
    *("lib/libpython*", "bin/[!p]*", "bin/pip*", "bin/pydoc*", "bin/*-config"),
    *("**/*.a", "**/*.lib", "**/*.pdb", "**/__pycache__"),
)
_IN_STANDARD_LIBRARY = ("config-*", "ensurepip", "idlelib", "lib2to3", "test", "tkinter", "turtle*")
_QT_PARTS = ("Qml", "qml", "Quick", "Labs", "Designer", "designer", "Help", "Sql", "sql", "Lottie")
_QT_PROGRAMS = ("assistant", "linguist", "lrelease", "lupdate", "rcc", "uic", "*.app")
_ARROW_PARTS = ("flight", "s3", "gcs", "azure")
_IN_PACKAGES = (
    *("bin", "*/**/tests", "**/*.pyx", "**/*.pxd", "fontTools/**/*.c"),
    *("torch/include", "torch/test", "torch/bin/[!t]*", "torch/bin/test_*", "torch/lib/*_test.*"),
    *("pyarrow/include", "pyarrow/src", "pyarrow/libarrow_python.so"),
    "pyarrow/libarrow_python.so.*.0.0",  # the wheel holds three copies of it
    *(f"pyarrow/*{part}*" for part in _ARROW_PARTS),
    *(f"PySide6/**/*{part}*" for part in _QT_PARTS),
    *(f"PySide6/{program}*" for program in _QT_PROGRAMS),
    *(f"PySide6/**/{name}" for name in ("*.pyi", "libexec", "metatypes", "translations")),
    *(f"PySide6/{name}" for name in ("doc", "glue", "include", "scripts", "typesystems")),
    "PySide6/opengl32sw.dll",
    "torch/testing/_internal/py312_*",  # it cannot be compiled for this Python
    "*.dist-info/licenses",  # already copied; some of these paths are too long for Windows
    "pyqtgraph/examples",
    *("qtawesome/fonts/[!m]*", "qtawesome/fonts/materialdesignicons5*"),
    "matplotlib/mpl-data/sample_data",
)
# Linux builds that come with large tables of symbols, which only a debugger reads.
_WITH_SYMBOLS = ("bin/python3.??", "**/xllamacpp.abi3.so", "**/torch/lib/libtorch_*.so")


def trim(python: Path, library: Path) -> None:
    _remove(library / "site-packages", _IN_PACKAGES)
    _remove(library, _IN_STANDARD_LIBRARY)
    _remove(python, _IN_PYTHON)
    for path in list(python.rglob("*")):
        if not path.exists():  # a link to what is gone, which macOS would refuse to sign
            path.unlink()


def strip_symbols(python: Path) -> None:
    run_tool("strip", *(file for pattern in _WITH_SYMBOLS for file in python.glob(pattern)))


def _remove(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
