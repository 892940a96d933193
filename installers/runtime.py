"""A folder that holds Python, the app and its libraries, and works wherever it is put."""

import shutil
import subprocess
from pathlib import Path

from installers.licences import collect_licences
from installers.systems import LINUX, PYTHON_VERSION, WINDOWS, System
from installers.tools import BUILD, CHECKOUT, create_environment, run_tool
from installers.trimming import trim
from start import OLDEST_MACOS
from studio.core.system.bundled import INSTALLER_MARKER

_CONSTRAINTS = CHECKOUT / "constraints.txt"


def assemble(system: System, folder: Path, installed_at: str) -> None:
    """Fills `folder`/python and `folder`/licences."""
    python = folder / "python"
    library = python / system.stdlib
    options = ["--platform", system.conda_platform, "--always-copy"]
    if system is not WINDOWS:  # OpenSSL needs the full path of its settings
        options += ["--relocate-prefix", f"{installed_at}/python"]
    create_environment(python, f"python={PYTHON_VERSION}", *options)
    # The app does not need pip. We search for its folder, which differs in a cross-build.
    for packages in list(python.rglob("site-packages")):
        shutil.rmtree(packages)
    _install_app(system, library / "site-packages")
    (library / "site-packages/studio/bundled" / INSTALLER_MARKER.name).touch()
    collect_licences(python, library / "site-packages", folder / "licences")
    trim(python, library)
    # The installed folder may be read-only, so the code is compiled now. Installers do not keep
    # the files' times, so Python must not compare them.
    compiling = ("-m", "compileall", "-qf", "-j0", "--invalidation-mode", "unchecked-hash")
    run_tool("python", *compiling, "-s", folder, library)


def _install_app(system: System, target: Path) -> None:
    wheels = BUILD / "wheels" / system.name
    run_tool(
        *("uv", "pip", "install", "--quiet", "--python", PYTHON_VERSION, "--link-mode", "copy"),
        *("--python-platform", system.wheel_platform, "--target", target),
        *(_cpu_torch(wheels) if system is LINUX else ()),
        *("--constraint", _CONSTRAINTS.name, "--refresh-package", "eval-studio", "."),
        MACOSX_DEPLOYMENT_TARGET=f"{OLDEST_MACOS[0]}.0",
    )


def _cpu_torch(wheels: Path) -> tuple[str | Path, ...]:
    """Linux's usual torch brings gigabytes of CUDA. The CPU build comes from pip's own sources
    where they have it, such as a mirror, and otherwise from torch's makers."""
    [pin] = (line for line in _CONSTRAINTS.read_text().split() if line.startswith("torch=="))
    try:
        run_tool("python", "-m", "pip", "download", "-qqq", "--no-deps", "-d", wheels, f"{pin}+cpu")
    except subprocess.CalledProcessError:
        return "--torch-backend", "cpu"
    return "--find-links", wheels, f"{pin}+cpu"
