"""The programs that a build runs, in an environment of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from installers.systems import PYTHON_VERSION

CHECKOUT = Path(__file__).resolve().parent.parent
BUILD = CHECKOUT / "build"
TEMPLATES = Path(__file__).with_name("templates")
_TOOLS = BUILD / "tools"


def run(*command: str | Path, **environment: str) -> None:
    subprocess.run(command, check=True, cwd=CHECKOUT, env=os.environ | environment)


def require(program: str, advice: str) -> None:
    if not shutil.which(program):
        sys.exit(f"Building this installer needs {program}. {advice}")


def create_environment(prefix: Path, *packages_and_options: str) -> None:
    channel = ("--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "-qy", "--prefix", prefix, *channel, *packages_and_options)


def install_tools(*extra: str) -> None:
    """Its Python is the installers' version, so that it can compile their bytecode."""
    require("micromamba", "It is one file, and conda-forge has it.")
    create_environment(_TOOLS, f"python={PYTHON_VERSION}", "pip", "uv", "resvg", "pillow", *extra)


def run_tool(*command: str | Path, **environment: str) -> None:
    run("micromamba", "run", "--prefix", _TOOLS, *command, **environment)


def write_icon(path: Path) -> None:
    """In the format that the name's ending calls for, with each of that format's sizes."""
    drawn = BUILD / "icon.png"
    run_tool("resvg", "--width", "1024", CHECKOUT / "resources" / "icon.svg", drawn)
    run_tool("python", Path(__file__).with_name("convert_picture.py"), drawn, path)
