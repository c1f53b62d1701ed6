"""The data files are what their README says, and labkit finds them."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes

from labkit import datasets
from labutils.sample import simulated_stops

DATA = Path(__file__).parents[2] / "data"


def test_the_generator_reproduces_the_simulated_stops() -> None:
    assert simulated_stops.csv_text() == (DATA / "simulated_stops.csv").read_text()


def test_the_simulated_stops_are_fifty_at_whole_speeds() -> None:
    speed, distance = datasets.simulated_stops()
    assert speed.shape == distance.shape == (50,)
    assert (speed.min(), speed.max()) == (4, 25)
    assert np.array_equal(speed, speed.round())
    assert distance.min() > 0


def test_the_true_probability_of_stopping() -> None:
    truth = stats.norm(simulated_stops.mean_distance(21), simulated_stops.NOISE_SD)
    assert truth.cdf(135) == pytest.approx(0.207, abs=5e-4)


def test_the_real_stops_give_the_well_known_line() -> None:
    speed, distance = datasets.real_stops()
    assert len(speed) == 50
    assert np.polyfit(speed, distance, 1) == pytest.approx([3.9324, -17.5791], abs=1e-4)


@pytest.mark.parametrize("working_folder", [".", "two/below"])
def test_data_near_the_working_folder_comes_first(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, working_folder: str
) -> None:
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "cars.csv").write_text("speed_mph,distance_ft\n1,2\n3,4\n")
    (tmp_path / working_folder).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(tmp_path / working_folder)
    assert datasets.real_stops().distance.tolist() == [2, 4]


def test_data_is_found_beside_the_kit(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    assert datasets.find("cars.csv").samefile(DATA / "cars.csv")


def test_missing_data_says_how_to_mend_it() -> None:
    with pytest.raises(FileNotFoundError, match=r"data/absent\.csv.*Unzip the whole lab"):
        datasets.find("absent.csv")


def test_a_simulation_has_the_span_and_noise_asked_for() -> None:
    x, y = datasets.simulate(np.square, n=10_000, sigma=0.3, seed=1, span=(2, 5))
    assert (x.min(), x.max()) == pytest.approx((2, 5), abs=0.01)
    assert np.std(y - x**2) == pytest.approx(0.3, rel=0.03)


def test_a_simulation_follows_its_seed() -> None:
    first, again, other = (datasets.simulate(np.sin, 5, 0.1, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_patients_are_those_that_scikit_learn_ships() -> None:
    names, measurements, progression = datasets.diabetes()
    published = load_diabetes(scaled=False)
    assert names[:4] == published.feature_names[:4]
    assert measurements == pytest.approx(published.data)
    assert np.array_equal(progression, published.target)


def test_carbon_dioxide_runs_from_march_1958_to_december_2001() -> None:
    year, co2 = datasets.mauna_loa()
    assert len(year) == 521
    assert np.all(np.diff(year) > 0)
    assert (year[0], year[-1]) == pytest.approx((1958 + 2.5 / 12, 2001 + 11.5 / 12))
    assert (co2[0], co2[-1]) == pytest.approx((316.1, 371), abs=0.1)


@pytest.fixture
def own_stops(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    (tmp_path / "data").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path / "data" / "cars.csv"


@pytest.mark.parametrize(
    "text", ["v,d\n1,2\n3,4", '\ufeff"Distance","Speed"\r\n"2","1"\r\n \r\n4, 3\r\n,\r\n']
)
def test_stops_are_read_as_a_spreadsheet_saves_them(own_stops: Path, text: str) -> None:
    own_stops.write_bytes(text.encode())
    assert np.array_equal(datasets.real_stops(), [[1, 3], [2, 4]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v,d\n1,2\n\n#DIV/0!,4", "Line 4 of data/cars.csv is '#DIV/0!,4'"),
        ("v,d\nnan,2", "Line 2"),
        ("v;d\n1,5;2", "commas between"),
        ("v,d\n", "holds no data"),
        ("v,d,driver\n1,2,3", "needs two columns"),
    ],
)
def test_bad_stops_are_refused_with_the_cause(own_stops: Path, text: str, message: str) -> None:
    own_stops.write_text(text)
    with pytest.raises(ValueError, match=message):
        datasets.real_stops()
