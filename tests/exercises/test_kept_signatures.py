"""What a build has worked out about mistakes is used again, unless the installation has changed."""

from dataclasses import replace

import pytest

from labkit.checking import cases
from labutils.exercises import kept_signatures
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.exercises.signatures import Signatures

NAME = "meanSquaredError"


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """The key as it was kept. The catalogue then forgets it, as a new process would have."""
    key = replace(EXERCISES[NAME]).public_key()
    kept_signatures.keep_signatures(tmp_path, "week", [key])
    monkeypatch.setitem(EXERCISES, NAME, replace(EXERCISES[NAME]))
    return key


def test_kept_signatures_give_the_same_key(kept, tmp_path):
    kept_signatures.recall_signatures(tmp_path)
    assert not isinstance(EXERCISES[NAME].public_signatures, Signatures)
    assert kept.variants and cases.dumps([EXERCISES[NAME].public_key()]) == cases.dumps([kept])


def test_an_upgrade_sets_them_aside(kept, tmp_path, monkeypatch):
    monkeypatch.setattr(kept_signatures, "installed_digest", lambda: "another")
    kept_signatures.recall_signatures(tmp_path)
    assert isinstance(EXERCISES[NAME].public_signatures, Signatures)
