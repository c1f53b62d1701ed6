"""The explorers, driven through their widgets with no browser."""

import base64
import functools
import gc
import inspect
import io
import itertools
import os
import random
import re
import subprocess
import sys
import warnings
from importlib import import_module

import ipywidgets as widgets
import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import labutils
from labkit import datasets, explore, messages, mode
from labkit.explore import launch, png
from labkit.explore.panel import Panel
from labutils.exercises.definition import define
from labutils.exercises.regression.answers import STYLES, plain
from labutils.exercises.regression.catalogue import EXERCISES

pytestmark = pytest.mark.slow

NAMES = [
    "weights_by_hand",
    "descent",
    "degree",
    "bases",
    "posterior",
    "envelope",
    "penalties",
    "evidence",
    "stopping",
]
STOPS = datasets.simulated_stops()
every_explorer = pytest.mark.parametrize("name", NAMES)


def functions_of(name):
    parameters = inspect.signature(getattr(explore, name)).parameters
    return [each for each in parameters if each not in STOPS._fields]


class Cell:
    """Runs an explorer as a notebook cell would, and keeps what it shows."""

    def __init__(self):
        self.shown, self.notes, self.saved, self.panel = [], [], [], None

    def run(self, name, answers=labutils, **replaced):
        arguments = {key: getattr(answers, key) for key in functions_of(name)}
        data = STOPS._asdict() if name == "stopping" else {}
        assert getattr(explore, name)(**{**arguments, **data, **replaced}) is None
        return self

    def set(self, **values):
        for key, value in values.items():
            self.panel.inputs[key].value = value
        return self

    def values(self, key):
        control = self.panel.inputs[key]
        if isinstance(control, widgets.Button):
            return [0, 1]
        return [each[1] if isinstance(each, tuple) else each for each in control.options]

    @property
    def picture(self):
        return bytes(self.panel.picture.value)

    @property
    def text(self):
        return re.sub("<.*?>", "", self.panel.caption.value)


@pytest.fixture
def cell(monkeypatch):
    cell = Cell()

    def keep_panel(*arguments):
        cell.panel = Panel(*arguments)
        return cell.panel

    def display(shown, **more):
        if isinstance(shown, dict) and "text/html" in shown:
            cell.saved.append(shown)
        else:
            cell.shown.append((shown, more))

    monkeypatch.delenv(mode.VARIABLE, raising=False)
    monkeypatch.setattr(launch, "Panel", keep_panel)
    monkeypatch.setattr(launch, "display", display)
    monkeypatch.setattr(messages, "show", lambda kind, text: cell.notes.append((kind, text)))
    return cell


def pixels(picture):
    return np.array(Image.open(io.BytesIO(picture)))


def stub(name):
    return define(f"def {name}(*arguments): raise NotImplementedError", name)


@every_explorer
def test_each_control_changes_the_picture_and_its_description(cell, name):
    cell.run(name)
    assert len(cell.shown) == 1
    assert cell.notes == []
    for key, control in cell.panel.inputs.items():
        assert control.description
        picture, text, start = cell.picture, cell.text, control.value
        cell.set(**{key: cell.values(key)[-1]})
        assert cell.picture != picture
        assert cell.text != text
        assert cell.set(**{key: start}).picture == picture, "a frame left a trace"
        cell.set(**{key: cell.values(key)[1]})
    assert len(cell.shown) == 1


@every_explorer
@pytest.mark.parametrize("style", STYLES)
def test_right_answers_draw_at_every_corner_and_the_axes_stay_still(cell, name, style):
    cell.run(name, import_module(f"labutils.exercises.regression.answers.{style}"))
    first = pixels(cell.picture)
    ends = {
        key: values if isinstance(values[0], str) else [values[0], values[-1]]
        for key in cell.panel.inputs
        for values in [cell.values(key)]
    }
    for corner in itertools.product(*ends.values()):
        cell.set(**dict(zip(ends, corner, strict=True)))
        assert not re.search(r"stopped with|returned|\bnan\b|\binf\b", cell.text), corner
        now = pixels(cell.picture)
        np.testing.assert_array_equal(now[-80:], first[-80:])  # Tick labels, and the legend.
        np.testing.assert_array_equal(now[:, :55], first[:, :55])


def unruly(function):
    """Still right, but it prints, warns, returns columns and wrecks its arguments."""

    def column(value):
        return np.reshape(value, (-1, 1)) if np.ndim(value) < 2 else value

    @functools.wraps(function)
    def wrapper(*arguments):
        print("debugging")
        warnings.warn("overflow", stacklevel=1)
        result = function(*arguments)
        result = tuple(map(column, result)) if isinstance(result, tuple) else column(result)
        for each in arguments:
            if isinstance(each, np.ndarray):
                each.fill(7)
        return result

    return wrapper


@every_explorer
def test_unruly_right_answers_draw_the_same_picture_in_silence(cell, name, capsys, recwarn):
    expected = cell.run(name).picture
    cell.run(name, **{key: unruly(getattr(labutils, key)) for key in functions_of(name)})
    assert len(cell.shown) == 2
    assert cell.picture == expected
    assert capsys.readouterr() == ("", "")
    assert not [each for each in recwarn if "overflow" in str(each.message)]


LATER = {
    ("bases", "sigmoidFeatureGen"): "sigmoid",
    ("envelope", "radialFeatureGen"): "radial",
    ("envelope", "periodicFeatureGen"): "periodic",
}


@pytest.mark.parametrize(
    ("name", "missing"),
    [(name, key) for name in NAMES for key in functions_of(name) if (name, key) not in LATER],
)
def test_a_missing_function_is_named(cell, name, missing):
    cell.run(name, **{missing: stub(missing)})
    [(kind, text)] = cell.notes
    assert kind == "not attempted"
    assert f"needs {missing}, which is not attempted" in text
    assert [key for key in functions_of(name) if key in text] == [missing]
    assert cell.shown == []


def test_the_stub_is_named_and_not_the_finished_function_that_calls_it(cell):
    unwritten = stub("linearPredict")
    cell.run("degree", meanSquaredError=lambda *arguments: unwritten(*arguments))
    [(_, text)] = cell.notes
    assert "needs linearPredict, which is not attempted" in text
    assert "meanSquaredError" not in text


@pytest.mark.parametrize(("name", "missing"), LATER)
def test_one_missing_basis_leaves_the_others_working(cell, name, missing):
    cell.run(name, **{missing: stub(missing)})
    picture, start = cell.picture, cell.panel.inputs["kind"].value
    assert "not attempted" in cell.set(kind=LATER[name, missing]).text
    assert cell.picture != picture
    assert cell.set(kind=start).picture == picture


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda *_: None, "returned nothing"),
        (lambda *_: 1 / 0, "stopped with ZeroDivisionError"),
        (lambda *_: sys.exit(), "stopped with SystemExit"),
        (lambda: 0, "stopped with TypeError"),
        (lambda *_: 3.0, "should return 2 values"),
        (lambda *_: ("mean", "A"), "other than numbers"),
        (lambda *_: (np.eye(2), np.zeros(2)), "shape (2, 2) in place of shape (2,)"),
        (lambda *_: ([0, np.nan], np.eye(2)), "NaN"),
        (lambda *_: ([0, 0], -np.eye(2)), "not positive definite"),
    ],
)
def test_a_broken_function_earns_a_note_and_no_traceback(cell, answer, message):
    cell.run("posterior", weightPosterior=answer)
    [(kind, text)] = cell.notes
    assert kind == "wrong"
    assert text.startswith("weightPosterior")
    assert message in text


@every_explorer
def test_every_known_mistake_and_wild_result_gives_a_picture_or_a_note(cell, name, recwarn):
    for key in functions_of(name):
        exercise, right = EXERCISES[key], getattr(plain, key)
        mistakes = [define(exercise.source_of(each), key) for each in exercise.mistakes]
        for wrong in [*mistakes, scaled(right, 0), scaled(right, -1e300)]:
            cell.shown, cell.notes = [], []
            cell.run(name, plain, **{key: wrong})
            assert len(cell.shown) + len(cell.notes) == 1
            for control in cell.panel.inputs if cell.shown else ():
                assert cell.set(**{control: cell.values(control)[-1]}).text
    assert not [each for each in recwarn if not issubclass(each.category, DeprecationWarning)]


def scaled(function, factor):
    def wrapper(*arguments):
        result = function(*arguments)
        return [factor * each for each in result] if isinstance(result, tuple) else factor * result

    return wrapper


def test_a_failure_at_one_setting_is_shown_as_text_and_then_forgotten(cell):
    def fussy(x, mu, s):
        if s > 1:
            raise ValueError("<b>too wide</b>")
        return labutils.radialFeatureGen(x, mu, s)

    picture = cell.run("bases", radialFeatureGen=fussy).picture
    assert "radialFeatureGen stopped with ValueError: &lt;b&gt;too wide" in cell.set(width=2).text
    assert cell.set(width=0.2).picture == picture


def test_a_wrong_answer_is_drawn_under_a_warning(cell, monkeypatch):
    right = cell.run("bases").picture
    monkeypatch.setattr(launch, "first_unready", lambda _: "It fails its check.")
    cell.run("bases", radialFeatureGen=lambda x, mu, s: labutils.radialFeatureGen(x, mu, 2 * s))
    assert "It fails its check." in cell.notes[0][1]
    assert cell.picture != right


def test_descent_converges_and_then_diverges(cell):
    cell.run("descent").set(steps=30, step_size=0.018)
    assert "diverging" not in cell.text
    assert float(re.search(r"is now ([\d.]+)\.", cell.text)[1]) < 0.2
    assert "diverging" in cell.set(step_size=cell.values("step_size")[-1]).text


def test_the_highest_degree_overfits(cell):
    def errors(p):
        return [float(each) for each in re.findall(r"(\S+) on the", cell.set(p=p).text)]

    cell.run("degree")
    (training, validation), (closer, worse) = errors(4), errors(cell.values("p")[-1])
    assert closer < training
    assert worse > 5 * validation


def test_the_button_brings_new_noise_each_time(cell):
    pictures = {cell.run("degree").picture}
    for _ in range(3):
        cell.panel.inputs["seed"].click()
        pictures.add(cell.picture)
    assert len(pictures) == 4


def test_with_no_points_the_posterior_is_the_prior(cell):
    assert cell.run("posterior").set(seen=0, alpha=4).text.count("at 0.00 (sd 0.5)") == 2


def test_only_lasso_reaches_zero(cell):
    text = cell.run("penalties").set(penalty=100).text
    assert "ridge sets 0 of" in text
    assert "lasso sets 10 of" in text


def test_the_evidence_finds_the_cubic(cell):
    assert cell.run("evidence").text.endswith("highest for p = 4.")


def test_stopping_opens_on_the_question_and_repeats_no_call(cell):
    calls = []

    def counted(*arguments):
        calls.append(arguments[2:])
        return labutils.probabilityOfStopping(*arguments)

    cell.run("stopping", probabilityOfStopping=counted).set(wall=150).set(wall=135)
    assert cell.text.endswith(f"is {labutils.probabilityOfStopping(*STOPS, 21, 135):.3f}.")
    assert calls == [(21, 135), (21, 150)]


@every_explorer
def test_a_still_is_one_described_picture(cell, name, monkeypatch):
    monkeypatch.setenv(mode.VARIABLE, mode.STILL)
    [(bundle, more)] = cell.run(name).shown
    assert cell.panel is None
    assert pixels(base64.b64decode(bundle["image/png"])).std() > 0
    assert len(more["metadata"]["image/png"]["alt"]) > 50


def test_grading_calls_nothing_and_loads_no_widgets():
    calls = [
        f"explore.{name}(*[sys.exit] * {len(inspect.signature(getattr(explore, name)).parameters)})"
        for name in NAMES
    ]
    lines = [
        "import sys",
        "from labkit import explore",
        *calls,
        "print('ipywidgets' in sys.modules)",
    ]
    result = subprocess.run(
        [sys.executable, "-c", "\n".join(lines)],
        env={**os.environ, mode.VARIABLE: mode.GRADING},
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.stderr) == ("False\n", "")


def test_pyplot_and_the_explorers_leave_each_other_alone(cell):
    expected = cell.run("degree").set(p=5).picture
    with plt.style.context(["dark_background", {"figure.dpi": 30, "font.size": 30}]):
        settings, figures = mpl.rcParams.copy(), plt.get_fignums()
        assert cell.run("degree").set(p=5).picture == expected
        assert (mpl.rcParams.copy(), plt.get_fignums()) == (settings, figures)


@pytest.mark.parametrize("name", ["degree", "evidence", "stopping"])  # Those that keep results.
def test_memory_does_not_grow_over_a_thousand_moves(cell, name):
    cell.run(name, **({"probabilityOfStopping": lambda *_: 0.5} if name == "stopping" else {}))
    rng = random.Random(0)

    def blocks_after(moves):
        for key in itertools.islice(itertools.cycle(cell.panel.inputs), moves):
            control = cell.panel.inputs[key]
            if isinstance(control, widgets.Button):
                control.click()
            else:
                count = len(control.options)
                control.index = (control.index + rng.randrange(1, count)) % count
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(300)  # By now the bounded caches are full.
    assert blocks_after(1000) - before < 500  # Under one object for every two moves.


@pytest.mark.parametrize("size", [(1, 1), (7, 13), (351, 864)])
@pytest.mark.parametrize("levels", [1, 2, 256])
def test_png_is_lossless(size, levels):
    image = np.random.default_rng(0).integers(levels, size=(*size, 4), dtype=np.uint8)
    np.testing.assert_array_equal(pixels(png.encode(image)), image)


@every_explorer
def test_a_frame_holds_all_that_was_drawn(cell, name):
    cell.run(name).set(**{key: cell.values(key)[-1] for key in cell.panel.inputs})
    np.testing.assert_array_equal(pixels(cell.picture), cell.panel._camera._canvas.buffer_rgba())


def test_a_right_solve_is_not_blamed_for_features_that_are_all_alike(cell):
    def singular(theta, y):
        if np.linalg.cond(theta) > 1e8:
            raise np.linalg.LinAlgError("Singular matrix")
        return labutils.maxLikelihoodWeights(theta, y)

    cell.run("bases", maxLikelihoodWeights=singular).set(kind="sigmoid", width=2, p=12)
    assert "Even a right solution" in cell.text
    assert "The largest weight" in cell.set(width=0.2).text


def test_an_explorer_leaves_word_of_what_to_do_after_a_restart(cell):
    [saved] = cell.run("degree").saved
    assert all("Run All Cells" in saved[kind] for kind in ("text/html", "text/plain"))


def test_fitting_once_gives_the_same_answers_from_one_fit_and_changes_nothing():
    notebook = {**vars(plain), "fits": []}
    for name in ("stoppingPredictive", "probabilityOfStopping"):
        exec(inspect.getsource(getattr(plain, name)), notebook)
    exec("def chance(*stops, wall=135): return probabilityOfStopping(*stops, 21, wall)", notebook)
    notebook["maximiseEvidence"] = lambda *data: (
        notebook["fits"].append(data) or plain.maximiseEvidence(*data)
    )
    before, chance = dict(notebook), explore.fitting_once(notebook["chance"])
    speed, distance = STOPS
    answers = [chance(*STOPS), chance(*STOPS, wall=150), chance(speed, distance + 1)]
    assert answers == [
        plain.probabilityOfStopping(speed, stops, 21, wall)
        for stops, wall in [(distance, 135), (distance, 150), (distance + 1, 135)]
    ]
    assert len(notebook["fits"]) == 2
    assert notebook == before
    wrapped = functools.partial(notebook["chance"], wall=100)
    assert explore.fitting_once(wrapped) is wrapped
