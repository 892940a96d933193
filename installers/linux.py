"""A .deb that installs under /opt."""

import shutil
from pathlib import Path

from installers.runtime import assemble
from installers.systems import LINUX
from installers.tools import CHECKOUT, TEMPLATES, install_tools, require, run
from installers.trimming import strip_symbols
from start import OLDEST_GLIBC, QT_LIBRARIES
from studio import __version__

_HOME = "/opt/eval-studio"
_FILES = {
    f"{_HOME}/eval-studio": TEMPLATES / "launcher.sh",
    "/usr/share/applications/eval-studio.desktop": TEMPLATES / "eval-studio.desktop",
    "/usr/share/mime/packages/eval-studio.xml": TEMPLATES / "file-type.xml",
    "/usr/share/icons/hicolor/scalable/apps/eval-studio.svg": CHECKOUT / "resources" / "icon.svg",
    "/usr/share/doc/eval-studio/copyright": CHECKOUT / "LICENSE",
}


def build(root: Path, dist: Path) -> Path:
    require("dpkg-deb", "Build it on Debian or Ubuntu.")
    install_tools("binutils")
    assemble(LINUX, root / _HOME[1:], _HOME)
    strip_symbols(root / _HOME[1:] / "python")
    # A company may have added its own authority to the system's certificates.
    (certificates := root / _HOME[1:] / "python/ssl/cert.pem").unlink()
    certificates.symlink_to("/etc/ssl/certs/ca-certificates.crt")
    for place, source in _FILES.items():
        (root / place[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / place[1:])
    (root / "usr/bin").mkdir()
    (root / "usr/bin/eval-studio").symlink_to(f"{_HOME}/eval-studio")
    _write_control(root)
    run("chmod", "-R", "u+w,go=rX", root)
    package = dist / f"eval-studio_{__version__}_amd64.deb"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z12", "--build", root, package)
    return package


def _write_control(root: Path) -> None:
    glibc = ".".join(map(str, OLDEST_GLIBC["x86_64"]))
    needs = [f"libc6 (>= {glibc})", *QT_LIBRARIES.values(), "ca-certificates", "fontconfig"]
    kilobytes = sum(file.lstat().st_size for file in root.rglob("*")) // 1024
    control = (TEMPLATES / "control").read_text()
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(
        control.format(version=__version__, size=kilobytes, depends=", ".join(needs))
    )
