"""The parts of a build that need no tools and no network."""

import configparser
import fnmatch
import json
import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from installers import linux, trimming
from installers.licences import collect_licences
from installers.systems import LINUX, PYTHON_VERSION, WINDOWS
from installers.tools import TEMPLATES
from start import QT_LIBRARIES
from studio import __version__


def write(folder, name, text=""):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def template(name):
    return (TEMPLATES / name).read_text(encoding="utf-8")


def left_by_trimming(python, system, names):
    for name in names:
        write(python, name)
    trimming.trim(python, python / system.stdlib)
    return [name for name in names if (python / name).exists()]


@pytest.mark.parametrize("system", [LINUX, WINDOWS], ids=lambda system: system.name)
def test_trimming_takes_only_what_is_never_loaded(tmp_path, system):
    needed = [
        "torch/bin/torch_shm_manager",
        "torch/testing/__init__.py",
        "pyarrow/libarrow_python.so.2700",
        "PySide6/Qt/lib/libQt6Svg.so.6",
        "PySide6/plugins/platforms/qwindows.dll",
        "qtawesome/fonts/materialdesignicons6-webfont-6.9.96.ttf",
        "qtawesome/fonts/materialdesignicons6-webfont-charmap-6.9.96.json",
        "studio/bundled/projects/invoices/project.yaml",
    ]
    unused = [
        "torch/bin/test_api",
        "scipy/stats/tests/test_fit.py",
        "pyarrow/libarrow_flight.so.2700",
        "PySide6/Qt/lib/libQt6Quick.so.6",
        "PySide6/Linguist.app/Contents/Info.plist",
        "qtawesome/fonts/phosphor-1.3.0.ttf",
    ]
    packages = f"{system.stdlib}/site-packages/"
    left = left_by_trimming(tmp_path, system, [packages + name for name in needed + unused])
    assert left == [packages + name for name in needed]


def test_trimming_leaves_no_broken_link(tmp_path, symbolic_links):
    write(tmp_path, "share/terminfo")
    (tmp_path / "terminfo").symlink_to("share/terminfo")
    trimming.trim(tmp_path, tmp_path / LINUX.stdlib)
    assert list(tmp_path.iterdir()) == []


def test_the_standard_library_survives_where_lib_and_Lib_are_one_folder():
    files = [f"lib/{name.lower()}{end}" for name in sys.stdlib_module_names for end in ("", ".py")]
    assert [hit for pattern in trimming._IN_PYTHON for hit in fnmatch.filter(files, pattern)] == []


def test_every_licence_is_named_and_its_texts_are_copied(tmp_path):
    python, packages, target = (tmp_path / name for name in ("python", "packages", "licences"))
    write(tmp_path, "zlib/info/licenses/LICENSE", "The text for zlib")
    for name, subdir, depends in (("zlib", "win-64", []), ("pip", "noarch", ["python >=3"])):
        facts = {"name": name, "version": "1", "license": "Zlib", "subdir": subdir}
        facts |= {"depends": depends, "extracted_package_dir": str(tmp_path / name)}
        write(python, f"conda-meta/{name}.json", json.dumps(facts))
    stated = {
        "Alpha": "License-Expression: MIT",
        "beta": "Classifier: License :: OSI Approved :: BSD License",
        "gamma": "License: Zoë's licence\n         and its many lines",
        "silent": "",
    }
    for name, line in stated.items():
        write(packages, f"{name}-2.dist-info/METADATA", f"Name: {name}\nVersion: 2\n{line}\n")
    own = ("alpha/LICENSE", "alpha/vendored/LICENSE", "alpha/license.py")
    write(packages, "Alpha-2.dist-info/RECORD", "".join(f"{name},,\n" for name in own))
    for name in own:
        write(packages, name, name)

    collect_licences(python, packages, target)

    assert (target / "README.txt").read_text(encoding="utf-8").splitlines()[-6:] == [
        "",
        "Alpha 2: MIT",
        "beta 2: BSD License",
        "gamma 2: Zoë's licence",
        "silent 2: see its folder",
        "zlib 1: Zlib",
    ]
    assert sorted(file.read_text() for file in (target / "Alpha").iterdir()) == list(own[:2])
    assert (target / "zlib/LICENSE").read_text() == "The text for zlib"
    assert (target / "LGPL-3.txt").is_file()


def test_the_deb_asks_for_what_qt_needs(tmp_path):
    write(tmp_path, "a file", "x" * 5 * 1024)
    linux._write_control(tmp_path)
    fields = dict(re.findall(r"(?m)^(\S+): (.*)", (tmp_path / "DEBIAN/control").read_text()))
    assert (fields["Version"], fields["Installed-Size"]) == (__version__, "5")
    assert {"libc6 (>= 2.34)", *QT_LIBRARIES.values()} <= set(fields["Depends"].split(", "))


def test_the_menu_entry_opens_the_file_type():
    entry = configparser.ConfigParser(interpolation=None)
    entry.read_string(template("eval-studio.desktop"))
    [file_type] = ElementTree.fromstring(template("file-type.xml"))
    assert entry["Desktop Entry"]["MimeType"] == f"{file_type.get('type')};"
    assert file_type.find("{*}glob").get("pattern") == "*.evalstudio"


def test_the_templates_name_the_python_that_is_installed():
    named = re.findall(r"python(3\.?\d+)", template("launcher.sh") + template("installer.nsi"))
    assert set(named) == {PYTHON_VERSION, PYTHON_VERSION.replace(".", "")}


def test_the_uninstaller_removes_each_registry_key_that_was_written():
    script = template("installer.nsi")
    removed = tuple(re.findall(r'DeleteRegKey HKCU "(.+?)"', script))
    written = re.findall(r'WriteReg\w+ (\w+) "(.+?)"', script)
    assert written
    assert [key for root, key in written if root != "HKCU" or not key.startswith(removed)] == []


def test_the_mac_entitlements_can_be_read():
    assert all(plistlib.loads((TEMPLATES / "entitlements.plist").read_bytes()).values())


@pytest.mark.skipif(os.name == "nt", reason="the launchers of Linux and macOS are shell scripts")
@pytest.mark.parametrize("start", ["link", "Zoë's app/MacOS/eval-studio"])
def test_the_launcher_finds_its_own_python_and_hides_the_users_packages(tmp_path, start):
    app = tmp_path / "Zoë's app"
    for name, text in {
        "MacOS/eval-studio": template("app.sh"),
        "Resources/eval-studio": template("launcher.sh"),
        f"Resources/python/bin/python{PYTHON_VERSION}": (
            '#!/bin/sh\nprintf "%s|" "$PYTHONPATH" "$PYTHONNOUSERSITE" "$@"'
        ),
    }.items():
        write(app, name, text).chmod(0o755)
    Path(tmp_path, "link").symlink_to(app / "Resources/eval-studio")
    environment = os.environ | {"PYTHONPATH": "mine"}
    said = subprocess.check_output([tmp_path / start, "my file"], env=environment)
    assert said == b"|1|-P|-m|studio|my file|"
