"""The root folder that confined code sees where there is no Landlock."""

import os

import pytest

from labsandbox.confine.jail import jail_for
from labsandbox.confine.places import Places
from labutils.files import write_all

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can use the jail")


@pytest.fixture
def system(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    names = "kit/a.py site/one/a.py site/labutils/a.py lib/libz.so.1 lib/notes.txt course/a.ipynb"
    write_all(tmp_path / "real", dict.fromkeys(names.split(), b"x"))
    (tmp_path / "link").symlink_to("real")
    return tmp_path / "real"


def inside(system):
    """Return the jail's copy of `system`, whose places are named through a link."""
    own, python, shared = ([str(system.with_name("link") / n)] for n in ("kit", "site", "lib"))
    hidden = [str(system / "site/labutils"), str(system / "course")]
    return jail_for(Places(own, python, [], shared, hidden)) / system.relative_to("/")


def test_it_holds_the_libraries_and_nothing_else(system):
    (system / "site/one/shortcut").symlink_to(system / "course/a.ipynb")
    (system / "site/alias").symlink_to("one")
    copy = inside(system)
    assert (copy / "site/alias").readlink() == system / "site/one"
    files = {str(p.relative_to(copy)) for p in copy.rglob("*.*") if "alias" not in p.parts}
    assert files == {"kit/a.py", "site/one/a.py", "lib/libz.so.1"}
    assert copy.with_name("link").readlink() == system
    assert (copy / "site/one/shortcut").is_symlink()


@pytest.mark.parametrize("mode", [0o600, 0o644, 0o666])
def test_anyone_may_read_a_library_and_no_one_may_change_it(system, mode):
    (system / "site/one/a.py").chmod(mode)
    assert (inside(system) / "site/one/a.py").stat().st_mode & 0o006 == 0o004
    assert (system / "site/one/a.py").stat().st_mode & 0o777 == mode


def test_it_is_kept_until_a_library_or_the_kit_changes(system):
    first = inside(system)
    write_all(system, {"site/__pycache__/b.pyc": b"x", "kit/__pycache__/a.pyc": b"x"})
    assert inside(system) == first
    write_all(system, {"site/two/b.py": b"new"})
    assert (inside(system) / "site/two/b.py").read_bytes() == b"new"
    write_all(system, {"kit/a.py": b"edited"})
    assert (inside(system) / "kit/a.py").read_bytes() == b"edited"
    assert not first.exists()
