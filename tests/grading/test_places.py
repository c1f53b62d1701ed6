"""Covering a folder of libraries, apart from what is hidden within it."""

import itertools
import random

import pytest

from labsandbox.confine.places import Places


@pytest.mark.parametrize("seed", range(20))
def test_every_file_is_covered_unless_it_is_hidden(tmp_path, seed):
    # "a" begins "ab", so a match on text alone would confuse them.
    files = [tmp_path.joinpath(*names) for names in itertools.product(("a", "ab", "b"), repeat=3)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    paths = sorted({*tmp_path.rglob("*"), tmp_path / "a" / "missing", tmp_path.with_name("other")})
    hidden = random.Random(seed).sample(paths, 1 + seed % 5)
    parts = list(Places([], [], [], [], list(map(str, hidden))).parts(tmp_path))
    for file in files:
        is_hidden = any(file.is_relative_to(path) for path in hidden)
        assert sum(file.is_relative_to(part) for part in parts) == (not is_hidden)
