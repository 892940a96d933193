"""The systems that installers are built for."""

from dataclasses import dataclass

PYTHON_VERSION = "3.11"


@dataclass(frozen=True, slots=True)
class System:
    name: str
    conda_platform: str
    wheel_platform: str  # as uv names it
    stdlib: str  # its folder


_POSIX_STDLIB = f"lib/python{PYTHON_VERSION}"
LINUX = System("linux", "linux-64", "x86_64-manylinux_2_34", _POSIX_STDLIB)
WINDOWS = System("windows", "win-64", "x86_64-pc-windows-msvc", "Lib")
MACOS = System("macos", "osx-arm64", "aarch64-apple-darwin", _POSIX_STDLIB)
