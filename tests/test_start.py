import os

import pytest

import start

posix_only = pytest.mark.skipif(os.name == "nt", reason="system packages are a Linux matter")


@pytest.fixture
def commands(monkeypatch, tmp_path):
    """What start.py runs, in a checkout whose environment exists."""
    ran = []
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_text("")
    for name in ("python", "pip"):
        (tmp_path / name).touch()
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "VENV", tmp_path)
    monkeypatch.setattr(start, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(start, "succeeds", lambda *command: ran.append(command) or True)
    monkeypatch.setattr(start, "can_load", lambda library: library != "libxcb-cursor.so.0")
    return ran


def test_it_installs_only_when_something_is_new(commands, tmp_path):
    for with_tests in (False, False, True, True, False):
        start.ensure_installed(with_tests)
    assert [command[-1] for command in commands] == [".", ".[dev]"]
    (tmp_path / "constraints.txt").write_text("numpy==9")
    start.ensure_installed(False)
    assert len(commands) == 3


@pytest.mark.parametrize(("minor", "pinned"), [(14, True), (15, False)])
def test_a_python_that_is_too_new_for_the_pins_gets_the_newest(
    commands, monkeypatch, minor, pinned
):
    with monkeypatch.context() as patched:
        patched.setattr("sys.version_info", (3, minor, 0))
        start.ensure_installed(False)
    assert ("constraints.txt" in commands[0]) == pinned


def test_a_failed_install_is_tried_again(commands, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(start, "succeeds", lambda *command: False)
        with pytest.raises(SystemExit, match="install failed"):
            start.ensure_installed(False)
    start.ensure_installed(False)
    assert len(commands) == 1


@posix_only
@pytest.mark.parametrize(("user_id", "sudo"), [(0, False), (1000, True)])
def test_missing_libraries_are_installed_on_debian(commands, monkeypatch, capsys, user_id, sudo):
    monkeypatch.setattr("os.geteuid", lambda: user_id)
    monkeypatch.setattr("shutil.which", lambda name: name)
    start.ensure_qt_libraries()
    assert commands[-1][-1] == "libxcb-cursor0"
    assert (commands[-1][0] == "sudo") == ("sudo" in capsys.readouterr().err) == sudo


@posix_only
def test_missing_libraries_are_named_elsewhere(commands, monkeypatch, capsys):
    monkeypatch.setattr("shutil.which", lambda name: None)
    start.ensure_qt_libraries()
    assert commands == []
    assert "libxcb-cursor.so.0" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("system", "machine", "version", "words"),
    [
        ("Darwin", "x86_64", "15.1", "not made for Intel Macs"),
        ("Darwin", "arm64", "13.7.8", "needs macOS 14 or newer, and this is macOS 13.7.8"),
        ("Darwin", "arm64", "14.0", None),
        ("Darwin", "arm64", "26.1", None),
        ("Windows", "win-arm64", "", "Intel and AMD"),
        ("Windows", "win-amd64", "", None),
        ("Linux", "x86_64", "2.31", "glibc 2.34 or newer, and this one has glibc 2.31"),
        ("Linux", "x86_64", "", "another C library"),
        ("Linux", "x86_64", "2.34", None),
        ("Linux", "aarch64", "2.36", "glibc 2.39 or newer"),
        ("FreeBSD", "amd64", "", "not made for FreeBSD on amd64"),
    ],
)
def test_a_system_without_the_libraries_is_told_before_anything_is_installed(
    commands, monkeypatch, system, machine, version, words
):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("sysconfig.get_platform", lambda: machine)
    monkeypatch.setattr("platform.mac_ver", lambda: (version, (), machine))
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc" if version else "", version))
    if words is None:
        assert start.unsupported_system() is None
    else:
        with pytest.raises(SystemExit, match=words):
            start.main([])
    assert commands == []
