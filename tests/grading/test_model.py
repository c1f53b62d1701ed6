"""The model functions that the grader lends for follow-through."""

import numpy as np

from labutils.grading.scoring.model import ModelFunctions


def test_a_slow_model_function_is_worked_out_once_for_each_input(masters):
    model = ModelFunctions(masters)
    model.preload()
    [(notebook, name)] = model.slow
    assert name == "maximiseEvidence"
    [master] = [each for each in masters if each.name == notebook]
    function = model.get(notebook, master.by_function[name], name)
    namespace, calls = function.__wrapped__.__globals__, []
    evidence = namespace["logEvidence"]
    namespace["logEvidence"] = lambda *arguments: calls.append(1) or evidence(*arguments)

    theta, y = np.vander(np.linspace(-1, 1, 9), 2), np.linspace(0, 1, 9) ** 2
    first, work = function(theta, y), len(calls)
    assert work > 0
    assert function(theta.copy(), y.copy()) == first
    assert len(calls) == work
    assert function(theta, 2 * y) != first
