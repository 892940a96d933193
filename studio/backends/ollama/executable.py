"""Finding the Ollama program on this computer."""

import os
import shutil
from pathlib import Path

# A program that is started from the desktop often lacks these in its PATH.
USUAL_FOLDERS = (
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/Applications/Ollama.app/Contents/Resources",
    str(Path.home() / "AppData" / "Local" / "Programs" / "Ollama"),
)


def installed_program() -> str | None:
    return shutil.which("ollama") or shutil.which("ollama", path=os.pathsep.join(USUAL_FOLDERS))
