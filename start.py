#!/usr/bin/env python3
"""Set up Eval Studio in .venv and start it. Needs only Python 3.11 or newer.

python3 start.py                 opens the window
python3 start.py ARGS            runs `eval-studio ARGS`
python3 start.py test            runs the tests; further arguments go to pytest
python3 start.py package SYSTEM  writes an installer for linux, windows or macos to dist/
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
NEWEST_PINNED_PYTHON = (3, 14)  # constraints.txt names releases that later ones have no build of

# The oldest systems that Qt and torch both have builds for.
OLDEST_MACOS = (14,)
OLDEST_GLIBC = {"x86_64": (2, 34), "aarch64": (2, 39)}

# What Qt needs from a Linux system, with the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    # Standard output is kept for the results of the command that the user asked for.
    return subprocess.call([str(part) for part in command], stdout=sys.stderr, cwd=ROOT) == 0


def is_older(version: str, than: tuple[int, ...]) -> bool:
    return tuple(int(part) for part in version.split(".") if part.isdecimal()) < than


def unsupported_system() -> str | None:
    """Why the libraries cannot be installed on this computer, if they cannot."""
    if sys.maxsize < 2**32:
        return "it needs a 64-bit Python, and this one is 32-bit"
    if platform.system() == "Darwin":
        if platform.machine() != "arm64":
            return (
                "it needs a Mac with Apple silicon (M1 or later), since one of its libraries is "
                "not made for Intel Macs. If this Mac has Apple silicon, install Python for that"
            )
        if is_older(version := platform.mac_ver()[0], OLDEST_MACOS):
            return f"it needs macOS {OLDEST_MACOS[0]} or newer, and this is macOS {version}"
    elif platform.system() == "Windows":
        if sysconfig.get_platform() != "win-amd64":
            return "on Windows it needs the Python for Intel and AMD processors (x64)"
    elif platform.system() == "Linux" and platform.machine() in OLDEST_GLIBC:
        oldest, (library, version) = OLDEST_GLIBC[platform.machine()], platform.libc_ver()
        if library != "glibc" or is_older(version, oldest):
            found = f"glibc {version}" if library == "glibc" else "another C library"
            return f"it needs a Linux with glibc 2.{oldest[1]} or newer, and this one has {found}"
    else:
        return f"its libraries are not made for {platform.system()} on {platform.machine()}"
    return None


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def apt_install(packages: list[str]) -> bool:
    """False where that cannot be done: on another system, or with neither root nor sudo."""
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if not all(map(shutil.which, ["apt-get", *sudo])):
        return False
    how = " This uses sudo, which may ask for your password." if sudo else ""
    say(f"Installing system packages that Eval Studio needs: {' '.join(packages)}.{how}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds(*apt, "update")  # one broken source fails this, yet the install may well work
    return succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)


def ensure_qt_libraries() -> None:
    missing = [library for library in QT_LIBRARIES if not can_load(library)]
    if missing and not apt_install([QT_LIBRARIES[library] for library in missing]):
        say(
            "The window needs these system libraries. Install them with your package manager:\n"
            + "\n".join(f"  {name} (on Debian: {QT_LIBRARIES[name]})" for name in missing)
        )


def make_venv() -> None:
    command = (sys.executable, "-m", "venv", "--clear", str(VENV))
    if succeeds(*command):
        return
    # Debian and Ubuntu ship Python without its venv module.
    package = f"python3.{sys.version_info.minor}-venv"
    if not (sys.platform == "linux" and apt_install([package]) and succeeds(*command)):
        sys.exit(f"Could not make {VENV}. Python's venv module is needed (on Debian: {package}).")


def ensure_installed(with_tests: bool) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    # The path counts too: an environment stops working when its folder is moved.
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / "eval-studio-installed"
    installed = stamp.read_text() if stamp.exists() and PYTHON.exists() else ""
    if installed == f"{wanted} tests" or (installed == wanted and not with_tests):
        return
    say("Installing Eval Studio's libraries into .venv. This takes some minutes, once.")
    if not (PYTHON.exists() and PYTHON.with_name("pip" + PYTHON.suffix).exists()):
        make_venv()
    target = ".[dev]" if with_tests else "."
    pins = ["-c", "constraints.txt"] if sys.version_info[:2] <= NEWEST_PINNED_PYTHON else []
    if not succeeds(PYTHON, "-m", "pip", "install", *pins, "-e", target):
        sys.exit("The install failed, and the lines above say why. What was fetched is kept.")
    stamp.write_text(f"{wanted} tests" if with_tests else wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Eval Studio needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    if arguments[:1] == ["package"]:
        from installers.command import package

        return package(arguments[1:])
    if reason := unsupported_system():
        sys.exit(f"Eval Studio cannot be installed on this computer: {reason}.")
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux":
        ensure_qt_libraries()
    ensure_installed(testing)
    if testing:
        os.chdir(ROOT)
        # Without cached bytecode, every process that the tests start would compile the app again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONUTF8"] = "1"  # the tests read and write their own files as UTF-8
    command = [
        str(PYTHON),
        "-P",
        "-m",
        *(["pytest", *arguments[1:]] if testing else ["studio", *arguments]),
    ]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that signals reach the app itself
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
