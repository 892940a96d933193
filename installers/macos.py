"""A .dmg for Apple silicon. It is signed as MACOS_SIGNING_IDENTITY, where that is set."""

import os
import plistlib
import shutil
from pathlib import Path

from installers.runtime import assemble
from installers.systems import MACOS
from installers.tools import TEMPLATES, install_tools, require, run, write_icon
from start import OLDEST_MACOS
from studio import __version__

_APP = "Eval Studio.app"
_MACH_O_MAGIC = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # for one or more processors


def build(folder: Path, dist: Path) -> Path:
    require("hdiutil", "Build it on a Mac.")
    install_tools()
    contents = folder / _APP / "Contents"
    assemble(MACOS, contents / "Resources", f"/Applications/{_APP}/Contents/Resources")
    write_icon(contents / "Resources" / "icon.icns")
    shutil.copy(TEMPLATES / "launcher.sh", contents / "Resources" / "eval-studio")
    (contents / "MacOS").mkdir()
    shutil.copy(TEMPLATES / "app.sh", contents / "MacOS" / "eval-studio")
    info = {
        "CFBundleName": "Eval Studio",
        "CFBundleIdentifier": "org.eval-studio.app",
        "CFBundleShortVersionString": __version__,
        "CFBundleVersion": __version__,
        "CFBundleExecutable": "eval-studio",
        "CFBundleIconFile": "icon.icns",
        "CFBundlePackageType": "APPL",
        "LSArchitecturePriority": ["arm64"],  # or macOS would start the script under Rosetta
        "LSMinimumSystemVersion": f"{OLDEST_MACOS[0]}.0",
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(info))
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        _sign(contents.parent, identity)
    (folder / "Applications").symlink_to("/Applications")
    image = dist / f"eval-studio-{__version__}-arm64.dmg"
    options = ("-ov", "-format", "ULMO", "-volname", "Eval Studio")
    run("hdiutil", "create", *options, "-srcfolder", folder, image)
    return image


def _sign(app: Path, identity: str) -> None:
    """Each program and library is signed first, and then the app that holds them."""
    sign = ("codesign", "--force", "--timestamp", "--options", "runtime", "--sign", identity)
    for path in (*filter(_is_mach_o, app.rglob("*")), app):
        run(*sign, "--entitlements", TEMPLATES / "entitlements.plist", path)


def _is_mach_o(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in _MACH_O_MAGIC
