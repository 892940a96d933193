"""`python3 start.py package SYSTEM`."""

import argparse
import shutil
import subprocess
import sys

from installers import linux, macos, windows
from installers.tools import BUILD, CHECKOUT

_BUILDERS = {"linux": linux.build, "windows": windows.build, "macos": macos.build}


def package(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("start.py package", description="Write an installer to dist/.")
    parser.add_argument("system", choices=_BUILDERS)
    system = parser.parse_args(arguments).system
    folder, dist = BUILD / system, CHECKOUT / "dist"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    dist.mkdir(exist_ok=True)
    try:
        installer = _BUILDERS[system](folder, dist)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped at this step: {' '.join(map(str, error.cmd))}")
    print(f"{installer} ({installer.stat().st_size / 1e6:.0f} MB)")
    return 0
