import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from studio.store.sqlite_uri import sqlite_uri


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/home/Zoë/a?b#c"), "file:///home/Zo%C3%AB/a%3Fb%23c?mode=rw"),
        (PureWindowsPath(r"C:\My files\a"), "file:///C:/My%20files/a?mode=rw"),
        (PureWindowsPath(r"\\office\shared\a"), "file:////office/shared/a?mode=rw"),
    ],
)
def test_a_path_becomes_an_address(path, uri):
    assert sqlite_uri(path, "rw") == uri


def test_sqlite_takes_the_address_of_a_network_share(tmp_path):
    if tmp_path.drive:
        pytest.skip("it relies on //folder meaning /folder")
    sqlite3.connect(tmp_path / "a.db").close()
    on_a_share = PureWindowsPath(f"/{tmp_path}/a.db")
    assert on_a_share.drive.startswith("\\\\")
    with closing(sqlite3.connect(sqlite_uri(on_a_share, "rw"), uri=True)) as db:
        db.execute("CREATE TABLE t (x)")
    assert (tmp_path / "a.db").stat().st_size
