"""The systems that installers are built for."""

from dataclasses import dataclass

PYTHON_VERSION = "3.11"


@dataclass(frozen=True, slots=True)
class System:
    name: str
    conda_platform: str
    wheel_platform: str  # as uv names it
    library: str  # the folder of Python's standard library


_POSIX_LIBRARY = f"lib/python{PYTHON_VERSION}"
LINUX = System("linux", "linux-64", "x86_64-manylinux_2_34", _POSIX_LIBRARY)
WINDOWS = System("windows", "win-64", "x86_64-pc-windows-msvc", "Lib")
MACOS = System("macos", "osx-arm64", "aarch64-apple-darwin", _POSIX_LIBRARY)
