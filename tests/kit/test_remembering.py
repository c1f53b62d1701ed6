"""Remembering a function's results must change none."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labkit.remembering import remembering


def counted(function):
    calls = []
    return remembering(lambda *a, **k: calls.append(a) or function(*a, **k)), calls


def test_each_input_is_worked_on_once_and_each_caller_gets_a_copy():
    doubled, calls = counted(lambda x, by=2: [by * x])
    assert [doubled(np.ones(2)).pop().tolist() for _ in range(3)] == [[2, 2]] * 3
    assert doubled(np.ones(2), by=3)[0].tolist() == [3, 3]
    assert len(calls) == 2


def test_a_call_that_changes_its_argument_is_always_made():
    grow = remembering(lambda items: items.append(1))
    lists = [[], [], []]
    for items in lists:
        grow(items)
    assert lists == [[1]] * 3


def test_what_cannot_be_pickled_or_is_large_is_passed_through():
    apply = remembering(lambda function: function())
    assert [apply(lambda n=n: n) for n in range(3)] == [0, 1, 2]
    assert remembering(lambda n: lambda: n)(4)() == 4
    zeros, calls = counted(np.zeros)
    assert len(zeros(10**5)) == len(zeros(10**5)) and len(calls) == 2


@given(st.lists(st.tuples(st.sampled_from("ifd"), st.sampled_from([(4,), (4, 1), (2, 2)]))))
def test_arrays_that_differ_only_in_shape_or_type_are_told_apart(forms):
    describe = remembering(lambda x: (x.dtype.char, x.shape))
    assert [describe(np.zeros(shape, kind)) for kind, shape in forms] == forms
