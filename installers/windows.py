"""An .exe that installs for one user, with no administrator. Any system can build it."""

import shutil
from pathlib import Path

from installers.runtime import assemble
from installers.systems import PYTHON_VERSION, WINDOWS
from installers.tools import TEMPLATES, install_tools, run_tool, write_icon
from studio import __version__


def build(folder: Path, dist: Path) -> Path:
    install_tools("nsis")
    assemble(WINDOWS, folder, "")
    # With this file, Python ignores the user's own packages and PYTHONPATH.
    paths = folder / "python" / f"python{PYTHON_VERSION.replace('.', '')}._pth"
    paths.write_text("Lib\nDLLs\nLib/site-packages\n")
    write_icon(folder / "eval-studio.ico")
    shutil.copy(TEMPLATES / "eval-studio.cmd", folder)
    installer = dist / f"eval-studio-{__version__}-setup.exe"
    kilobytes = sum(file.stat().st_size for file in folder.rglob("*")) // 1024
    values = {"VERSION": __version__, "SOURCE": folder, "OUTPUT": installer, "SIZE": kilobytes}
    definitions = (f"-D{name}={value}" for name, value in values.items())
    run_tool("makensis", "-V2", "-WX", *definitions, TEMPLATES / "installer.nsi")
    return installer
