"""Calling a student's function, and choosing the cases that it is called on."""

import subprocess
import sys
import warnings

import numpy as np

import labutils
from labkit import location
from labkit.checking import cases, trials
from labutils.exercises.marking import public_cases
from labutils.exercises.regression.catalogue import EXERCISES


def test_warnings_are_ignored_though_the_notebook_made_them_errors():
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"), trials.quietly():
        warnings.warn("old", DeprecationWarning, stacklevel=1)
        assert np.log(0.0) == -np.inf


def test_mark_can_judge_on_the_public_cases():
    known = [case.arguments["sigma"] for case in EXERCISES["priorPenalties"].public_key().cases]

    def only_public(sigma, tau):
        return labutils.priorPenalties(sigma, tau) if sigma in known else (0, 0)

    with public_cases():
        assert labutils.mark("priorPenalties", only_public, 2) == 2
    assert labutils.mark("priorPenalties", only_public, 2) == 0


def test_marking_does_not_import_the_catalogue():
    code = "import sys, labutils.exercises.marking; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "labutils.exercises.marking" in modules
    assert "labutils.exercises.regression.catalogue" not in modules


def test_the_keys_of_every_released_assignment_are_merged_in_name_order(tmp_path, monkeypatch):
    (tmp_path / "released").mkdir()
    for week, name in (("week-2", "ridgeWeights"), ("week-1", "linearPredict")):
        text = cases.dumps([EXERCISES[name].bare_public_key])
        (tmp_path / "released" / f"{week}.cases.json").write_text(text)
    monkeypatch.setattr(location, "_OWN", tmp_path / "released")
    assert list(cases.stored.__wrapped__()) == ["linearPredict", "ridgeWeights"]
