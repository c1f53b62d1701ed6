"""The set-up cell in a simulated Colab: `google.colab` is loaded, and `drive.mount` fills a folder.

As in Colab's own source, the mount point may hold no space, and mounting twice does nothing.
"""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

SOURCE = Path(__file__).parents[2] / "source" / "regression"
SETUPS = [
    next(cell.source for cell in nbformat.read(path, 4).cells if cell.id.endswith("-setup"))
    for path in sorted(SOURCE.glob("*.ipynb"))
]
FINDING = SETUPS[0].partition("import matplotlib")[0]
COLAB = """
import pathlib, shutil, sys, types

def mount(place):
    assert " " not in place
    if not pathlib.Path(place, "MyDrive").is_dir():
        shutil.copytree("../cloud", pathlib.Path(place, "MyDrive"))
        print("Mounted")

sys.modules["google"] = types.ModuleType("google")
sys.modules["google.colab"] = types.SimpleNamespace(drive=types.SimpleNamespace(mount=mount))
"""


@pytest.fixture
def cloud(tmp_path):
    (tmp_path / "content").mkdir()
    (tmp_path / "cloud").mkdir()
    return tmp_path / "cloud"


def upload(folder, saved=1e9):
    (folder / "labkit").mkdir(parents=True)
    (folder / "labkit" / "__init__.py").write_text(f"FOLDER = {folder.name!r}")
    (folder / "Copy of lab.ipynb").write_text("{}")
    os.utime(folder / "Copy of lab.ipynb", (saved, saved))


def run(cloud, *cells):
    # Without site-packages, the only labkit is the uploaded one.
    command = [sys.executable, "-ES", "-c", "\n".join([*cells, "print(labkit.FOLDER)"])]
    return subprocess.run(command, cwd=cloud.with_name("content"), capture_output=True, text=True)


def test_every_notebook_finds_the_kit_in_the_same_way():
    assert [setup.startswith(FINDING) for setup in SETUPS] == [True] * 3


@pytest.mark.parametrize("place", [".", "regression", "Colab Notebooks/term 2/lab (1)"])
def test_the_kit_is_found_in_drive_and_running_again_changes_nothing(cloud, place):
    upload(cloud / place)
    mounted, working, kit = run(cloud, COLAB, FINDING, FINDING).stdout.splitlines()
    assert mounted == "Mounted"
    assert working == f"Working in {cloud.with_name('content') / 'drive/MyDrive' / place}"
    assert kit == (cloud / place).name


def test_the_folder_last_worked_in_is_preferred_to_backups(cloud):
    for name, saved in ("a backup", 1e9), ("mine", 2e9), ("old", 1.5e9):
        upload(cloud / name, saved)
    assert run(cloud, COLAB, FINDING).stdout.endswith("\nmine\n")


def test_a_kit_beside_the_notebook_needs_no_drive(cloud):
    upload(cloud.with_name("content"))
    assert run(cloud, COLAB, FINDING).stdout == "content\n"


@pytest.mark.parametrize("colab", [COLAB, ""], ids=["colab", "elsewhere"])
def test_a_missing_kit_says_what_to_do(cloud, colab):
    assert "Cannot find labkit. Unzip the whole lab" in run(cloud, colab, FINDING).stderr
