"""`myStoppingCdf` is scored on its whole distribution, in steps, and alike by `check`."""

import numpy as np
import pytest
from scipy import stats

import labutils
from labkit.checking.judging import judge
from labutils.exercises.regression.catalogue import EXERCISES


def both(cdf):
    public = judge(cdf, EXERCISES["myStoppingCdf"].bare_public_key)
    return public, labutils.mark("myStoppingCdf", cdf, 5).verdict


def transformed(of_speed, of_distance, degree):
    def cdf(speed, distance, query, wall):
        x, y = of_speed(speed), of_distance(distance)
        curve = np.polyfit(x, y, degree)
        spread = np.std(y - np.polyval(curve, x))
        return stats.norm.cdf(of_distance(wall), np.polyval(curve, of_speed(query)), spread)

    return cdf


def with_noise(shape):
    def cdf(speed, distance, query, wall):
        curve = np.poly1d(np.polyfit(speed, distance, 2))
        residual = distance - curve(speed)
        relative = shape(speed, residual, curve)
        spread = np.std(residual / relative(speed)) * relative(query)
        return stats.norm.cdf(wall, curve(query), spread)

    return cdf


SENSIBLE = {
    "line through the root": transformed(np.asarray, np.sqrt, 1),
    "quadratic through the cube root": transformed(np.asarray, np.cbrt, 2),
    "quadratic through the log": transformed(np.asarray, np.log, 2),
    "log against log": transformed(np.log, np.log, 1),
    "quadratic, log against log": transformed(np.log, np.log, 2),
    "sd like speed": with_noise(lambda *_: np.asarray),
    "sd like root of speed": with_noise(lambda *_: np.sqrt),
    "sd like speed squared": with_noise(lambda *_: np.square),
    "sd like the mean": with_noise(lambda v, r, curve: curve),
    "sd fitted by a line": with_noise(lambda v, r, _: np.poly1d(np.polyfit(v, abs(r), 1))),
}


@pytest.mark.parametrize("model", SENSIBLE)
def test_any_sensible_free_model_earns_full_marks(model):
    for verdict in both(SENSIBLE[model]):
        assert verdict.state == "right", verdict.seen


@pytest.mark.parametrize(
    "cdf", [lambda *_: 0.5, lambda *_: 1.0, transformed(np.asarray, np.asarray, 3)]
)
def test_a_free_model_that_ignores_the_noise_earns_nothing(cdf):
    assert labutils.mark("myStoppingCdf", cdf, 5) == 0


@pytest.mark.parametrize("sure", [0.7, 0.8, 0.9, 0.99])
def test_a_guess_at_the_side_of_the_curve_earns_nothing(sure):
    def cdf(speed, distance, query, wall):
        return sure if wall > np.polyval(np.polyfit(speed, distance, 2), query) else 1 - sure

    assert [verdict.fraction for verdict in both(cdf)] == [0, 0]


def test_the_specified_model_earns_nothing():
    assert labutils.mark("myStoppingCdf", labutils.probabilityOfStopping, 5) == 0


def test_credit_rises_in_steps_as_the_noise_model_improves():
    models = [with_noise(lambda *_, k=k: lambda v: v**k) for k in (0, 0.05, 0.13, 0.2, 0.5)]
    assert [labutils.mark("myStoppingCdf", model, 5) for model in models] == [0, 2, 3, 4, 5]


def nearest(count):
    def cdf(speed, distance, query, wall):
        near = distance[np.argsort(abs(speed - query))[:count]]
        return stats.norm.cdf(wall, near.mean(), near.std())

    return cdf


def test_borderline_models_that_pass_the_check_get_full_marks():
    powers = np.arange(0.15, 1, 0.025)
    models = [
        *(
            transformed(np.asarray, lambda d, k=k: d**k, degree)
            for k in powers
            for degree in (1, 2)
        ),
        *(transformed(np.log, lambda d, c=c: np.log(d + c), 1) for c in np.arange(0, 3, 0.25)),
        *(with_noise(lambda *_, k=k: lambda v: v**k) for k in np.arange(0.1, 2.6, 0.1)),
        *(nearest(count) for count in range(4, 50, 2)),
    ]
    verdicts = [both(model) for model in models]
    passing = [hidden.fraction for public, hidden in verdicts if public.state == "right"]
    assert set(passing) == {1}
    assert 30 < len(passing) < len(models) - 30


def test_a_fourth_root_with_a_straight_line_is_told_what_it_will_earn():
    public, hidden = both(transformed(np.asarray, lambda d: d**0.25, 1))
    assert 0 < public.fraction == hidden.fraction < 1
    assert f"{public.fraction:.0%} of the marks" in public.seen
