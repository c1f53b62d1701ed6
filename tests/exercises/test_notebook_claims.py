"""What the notebooks' prose says of their numbers and figures is what their code gives.

Each test quotes the words that it holds the code to, so neither can change alone.
"""

import ast
import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sklearn.linear_model import lars_path

from labkit import datasets, explore, plots, style
from labkit.notebook.statements import statements
from labutils.exercises.regression.catalogue import EXERCISES

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).parents[2] / "source" / "regression"
# Cells that only call the kit, which has tests of its own.
KIT_CELLS = ("-setup", "-reuse-", "-test-", "-explore-", "-progress", "-hand-in")
# The data that demonstrations share. All else that they name starts with demo_.
SHARED = {
    *("x_grid", "hidden_line", "x_line", "y_line", "alpha_line", "beta_line"),
    *("hidden_curve", "x_train", "y_train", "alpha_curve", "beta_curve"),
}


@dataclass
class Lab:
    """The three masters after one run, by cell id. `after` includes a demonstration's locals."""

    text: dict[str, str] = field(default_factory=dict)
    printed: dict[str, str] = field(default_factory=dict)
    after: dict[str, dict[str, Any]] = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=dict)

    def says(self, cell: str, *phrases: str) -> None:
        for phrase in phrases:
            assert phrase in self.text[cell]


@pytest.fixture(scope="module")
def lab() -> Lab:
    return run_masters({})


def run_masters(endings: dict[str, Callable[[Any], Any]], **helpers: Any) -> Lab:
    """Run the model answers and demonstrations. `endings` reshape the named answers' results."""
    run = Lab(names=helpers)
    names = run.names
    names |= {"np": np, "plt": plt, "optimize": optimize, "stats": stats}
    names |= {"datasets": datasets, "explore": explore, "plots": plots, "style": style}
    # The real `needs` would hide a failing demonstration.
    names["needs"] = lambda *functions: contextlib.nullcontext()
    plt.switch_backend("agg")
    for path in sorted(SOURCE.glob("*.ipynb")):
        for cell in nbformat.read(path, as_version=4).cells:
            run.text[cell.id] = cell.source
            if cell.cell_type == "code" and not any(part in cell.id for part in KIT_CELLS):
                names["demo_locals"] = {}
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    exec(keeping_locals(cell.source), names)
                plt.close("all")
                name = cell.metadata.get("nbgrader", {}).get("grade_id")
                if name in endings:
                    names[name] = followed_by(names[name], endings[name])
                run.printed[cell.id] = printed.getvalue()
                run.after[cell.id] = names | names["demo_locals"]
    return run


def keeping_locals(source: str) -> Any:
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("demo_"):
            node.body += ast.parse("demo_locals.update(locals())").body
    return compile(tree, "<cell>", "exec")


def followed_by(first: Callable[..., Any], second: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *arguments: second(first(*arguments))


def test_the_demonstrations_take_answers_that_return_columns(lab: Lab) -> None:
    def column(value: Any) -> Any:
        if isinstance(value, tuple):
            return [column(part) for part in value]
        return value[:, None] if np.ndim(value) == 1 else value

    assert run_masters(dict.fromkeys(EXERCISES, column)).printed == lab.printed


def test_demonstrations_name_nothing_that_a_student_would() -> None:
    cells = [c for p in SOURCE.glob("*.ipynb") for c in nbformat.read(p, as_version=4).cells]
    bound = {
        name
        for cell in cells
        if "demo" in cell.metadata.get("tags", []) or cell.id == "stop-residual-plots"
        for statement in statements(cell.source)
        for name in statement.binds - statement.imports
    }
    assert {name for name in bound if not name.startswith("demo_")} == {"plotResiduals", *SHARED}


def test_helpers_with_the_demonstrations_own_names_survive_them(lab: Lab) -> None:
    used = {name for after in lab.after.values() for name in after["demo_locals"]}
    assert {"error", "features", "posterior", "result", "scale"} <= used
    helpers = {name: object() for name in {*used, "grid", "figure", "metric"}}
    run = run_masters({}, **helpers)
    assert helpers.items() <= run.names.items()
    assert run.printed == lab.printed


@pytest.mark.parametrize(
    ("name", "title", "automatic", "manual"),
    [
        ("1-maximum-likelihood", "ml-title", 28, 7),
        ("2-bayesian-regression", "bayes-title", 36, 6),
        ("3-stopping-distance", "stop-title", 16, 7),
    ],
)
def test_the_points_add_up(lab: Lab, name: str, title: str, automatic: int, manual: int) -> None:
    lab.says(title, f"{automatic + manual} points:** {automatic} for code", f"and {manual} for")
    cells = nbformat.read(SOURCE / f"{name}.ipynb", as_version=4).cells
    marked = [c.metadata.nbgrader for c in cells if c.metadata.get("nbgrader", {}).get("grade")]
    assert sum(m.points for m in marked if not m.solution) == automatic
    assert sum(m.points for m in marked if m.solution) == manual


def test_least_error_is_most_likelihood(lab: Lab) -> None:
    lab.says("ml-likelihood-predict", "All three dots below mark the same slope")
    v = lab.after["ml-likelihood-curve"]
    assert np.argmin(v["errors"]) == np.argmax(v["heights"])


def test_the_fitted_line_beats_the_truth(lab: Lab) -> None:
    lab.says("ml-fit-predict", "The fit is close, and it *beats the truth*")
    v = lab.after["ml-line-fit"]
    assert v["w_line"] == pytest.approx([0.5, 1.5], abs=0.1)
    assert v["error"] < np.mean((v["hidden_line"](v["x_line"]) - v["y_line"]) ** 2)


def test_the_largest_safe_step(lab: Lab) -> None:
    lab.says("ml-derivation-step", r"\eta \lt 1 / e_{\max}")
    v = lab.after["ml-curve-data"] | lab.after["ml-line-fit"]
    theta, y = v["theta_line"], v["y_line"]
    limit = 1 / np.linalg.eigvalsh(theta.T @ theta).max()
    assert v["gradientDescent"](theta, y, 0.98 * limit, 999) == pytest.approx(v["w_line"])
    assert np.abs(v["gradientDescent"](theta, y, 1.02 * limit, 999)).max() > 1e6


def test_raw_inputs_can_leave_no_correct_digits(lab: Lab) -> None:
    lab.says("ml-scaling", "$10^9$", "More than a million times")
    lab.says("ml-validation", "no correct digits")
    v = lab.after["ml-conditioning"]
    raw, scaled = (v["polyFeatureGen"](v[name], 10) for name in ("raw", "scaled"))
    assert np.linalg.cond(raw) > 1e6 * np.linalg.cond(scaled)
    assert raw.max() == pytest.approx(1e9)
    assert np.linalg.cond(scaled) ** 2 < 1e8 < 1e16 < np.linalg.cond(raw) ** 2


def test_cross_validation_chooses_six_features(lab: Lab) -> None:
    lab.says("bayes-tuned-predict", "cross-validation on 40 points chose $p = 6$")
    lab.says("ml-choose-predict", "0.0625")
    lab.says("ml-linear", "lowest of 14")
    v = lab.after["ml-choose"]
    assert (v["chosen"], len(v["held_out"])) == (6, 14)
    assert np.all(np.diff(v["training"]) <= 0)
    assert v["training"][5] < 0.0625 < v["test_error"]


def test_large_terms_nearly_cancel(lab: Lab) -> None:
    lab.says("ml-basis-predict", "between −1.5 and 1.5")
    parts = lab.after["ml-basis-sum"]["parts"]
    assert np.abs(parts.sum(axis=1)).max() < 1.5 < 5 < np.abs(parts).max()


def test_far_from_the_data(lab: Lab) -> None:
    lab.says("ml-far-from-the-data", "polynomial runs off", "radial model returns to zero")
    polynomial, radial, _ = (float(s.split()[-1]) for s in lab.printed["ml-beyond"].splitlines())
    assert abs(polynomial) > 100
    assert abs(radial) < 1e-6


def test_rival_fits_fan_out(lab: Lab) -> None:
    lab.says("ml-missing", "agree in the middle and fan out at the edges")
    spread = np.std(lab.after["ml-rivals"]["rivals"], axis=0)
    assert min(spread[0], spread[-1]) > 10 * spread[100]


def test_the_ends_of_the_line_move_oppositely(lab: Lab) -> None:
    lab.says("bayes-joint-predict", "covariance between opposite ends is negative")
    assert lab.after["bayes-joint-covariance"]["latent"][0, -1] < 0


def test_the_curve_is_better_known_than_its_coefficients(lab: Lab) -> None:
    lab.says("bayes-curve", "More $x^4$ can be offset by less $x^6$")
    v = lab.after["bayes-coefficients"]
    cov = np.linalg.inv(v["A_curve"])
    assert cov[4, 6] / np.sqrt(cov[4, 4] * cov[6, 6]) < -0.9
    assert cov[4, 4] > 50 * np.diag(v["predictive"][1]).max()


def test_draws_match_the_latent_envelope(lab: Lab) -> None:
    lab.says("bayes-draws-predict", "The latent one")
    v = lab.after["bayes-draws-match"]
    assert np.std(v["curves"], axis=0) == pytest.approx(np.sqrt(np.diag(v["latent"])), rel=0.06)


def test_ridge_is_the_posterior_mean(lab: Lab) -> None:
    lab.says("bayes-ridge-predict", "a Gaussian peaks at its mean", "largest weights are smaller")
    mean, ridge, unpenalised = lab.after["bayes-ridge-is-posterior"]["estimates"].values()
    assert ridge == pytest.approx(mean)
    assert np.all(np.sort(np.abs(ridge))[-3:] < np.sort(np.abs(unpenalised))[-3:])


def test_the_lasso_brings_in_the_measurements_as_least_angle_regression_does(lab: Lab) -> None:
    lab.says("bayes-diabetes-predict", "Age comes last", "ltg is close behind", "it comes sixth")
    v = lab.after["bayes-diabetes-paths"]
    _, order, _ = lars_path(v["theta"], v["y"], method="lar")
    assert list(v["order"] + 1) == [j + 1 for j in order] == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1]
    assert len(set(v["steps_in_use"])) == 10, "two came in at the same step"
    assert [v["names"][order[place]] for place in (0, 1, 5, 9)] == ["bmi", "ltg", "glu", "age"]
    knots, _, path = lars_path(v["theta"], v["y"], method="lasso")
    exact = [np.interp(v["penalties"], 2 * len(v["y"]) * knots[::-1], w[::-1]) for w in path]
    assert v["lasso"] == pytest.approx(np.transpose(exact), abs=1e-5)
    assert np.all(v["ridge"] != 0)


def test_the_forecast_of_carbon_dioxide_is_close_and_overconfident(lab: Lab) -> None:
    lab.says("bayes-co2-predict", "120 held-back", "Fewer than 12", "within about 1%")
    lab.says("bayes-co2-moral", "for a year or more", "slowed just after 1991")
    v = lab.after["bayes-co2-forecast"]
    past, inside, residual = v["past"], v["inside"], v["co2"] - v["mean"]
    assert (~past).sum() == 120
    assert inside[~past].sum() < 12
    assert inside[past].mean() == pytest.approx(0.95, abs=0.02)
    assert np.abs(residual / v["co2"]).max() < 0.011
    assert np.diff(np.flatnonzero(np.diff(np.sign(residual[past])))).max() > 12
    level = {year: v["co2"][v["year"] // 1 == year].mean() for year in (1987, 1991, 1993)}
    assert (level[1993] - level[1991]) / 2 < 0.6 * (level[1991] - level[1987]) / 4


def test_a_higher_degree_has_more_evidence_and_a_far_worse_forecast(lab: Lab) -> None:
    lab.says("bayes-co2-moral", "Add 8 to `degrees`: it prefers that", "far worse")
    lab.names["demo_locals"] = v = {}
    lab.names["demo_co2"](until=1992, degrees=[1, 2, 3, 4, 8])
    plt.close("all")
    assert v["degree"] == 8
    assert np.abs(v["co2"] - v["mean"]).max() > 100


def test_ridge_wins_on_forty_patients(lab: Lab) -> None:
    lab.says("bayes-diabetes-validation-predict", "Both penalties help, until", "Ridge wins here")
    v = lab.after["bayes-compare-penalties"]
    none, ridge, lasso = (
        np.mean((np.array(fits) @ v["theta"][40:].T - v["y"][40:]) ** 2, axis=1)
        for fits in v["fits"].values()
    )
    assert ridge.min() < lasso.min() < none[0] < min(ridge[-1], lasso[-1])


def test_the_evidence_chooses_six_features(lab: Lab) -> None:
    lab.says("bayes-tuned-predict", "on $p = 6$", "$p = 4$, $7$ and $8$")
    lab.says("bayes-local-predict", "noise sd of 0.19")
    v = lab.after["bayes-tuned"]
    assert v["best"] == 6
    assert all(v["scores"][6] - v["scores"][p] < 1 for p in (4, 7, 8))
    assert v["beta_best"] ** -0.5 == pytest.approx(0.19, abs=0.005)


def test_one_search_finds_the_lower_peak(lab: Lab) -> None:
    lab.says("bayes-local-predict", "settles on the second, although the first is higher")
    v = lab.after["bayes-local-optima"]
    row, column = np.unravel_index(np.argmax(v["heights"]), np.shape(v["heights"]))
    log_alpha, log_beta = np.log(v["found"])
    assert log_alpha > v["log_alphas"][column] + 3
    assert log_beta < v["log_betas"][row] - 1
    assert v["logEvidence"](v["theta_five"], v["y_five"], *v["found"]) < np.max(v["heights"]) - 0.5


def test_the_student_t_is_the_integral_over_the_noise(lab: Lab) -> None:
    lab.says("bayes-student-t-predict", "still in closed form")
    v = lab.after["bayes-student-t-tails"]

    def density(theta: np.ndarray, y: np.ndarray) -> float:
        def joint(beta: float) -> float:
            prior = stats.gamma.pdf(beta, v["a_0"], scale=1 / v["b_0"])
            return prior * np.exp(v["logEvidence"](theta, y, v["ratio"] * beta, beta))

        return integrate.quad(joint, 1, 40, epsabs=0)[0]

    theta, y = v["theta_seen"], v["y_seen"]
    predictive = density(np.vstack([theta, [1, 0.5]]), np.append(y, 2.2)) / density(theta, y)
    assert v["student_t"].pdf(2.2) == pytest.approx(predictive, rel=1e-6)


def test_the_posed_question(lab: Lab) -> None:
    lab.says("stop-answer-and-trust", "about 0.22", "about 156 m", "in 140 m", "0.12 m/s²")
    v = lab.after["stop-margins"]
    mean, _ = v["stoppingPredictive"](*v["simulated"], 21)
    assert round(float(lab.after["stop-the-answer"]["chance"]), 2) == 0.22
    assert round(v["safeDistance"](*v["simulated"], 21, 0.99)) == 156
    assert round(mean) == 140
    assert round((21 / 3.6) ** 2 / (2 * mean), 2) == 0.12


def test_slowing_down_and_going_beyond_the_data(lab: Lab) -> None:
    lab.says("stop-explore-predict", "18 km/h is enough", "saves about 10 m")
    lab.says("stop-margin", "density widens")
    v = lab.after["stop-margins"]
    chance, predict = v["probabilityOfStopping"], v["stoppingPredictive"]
    assert chance(*v["simulated"], 19, 135) < 0.99 < chance(*v["simulated"], 18, 135)
    assert round(predict(*v["simulated"], 21)[0] - predict(*v["simulated"], 20)[0]) == 10
    assert predict(*v["simulated"], 30)[1] > 1.2 * predict(*v["simulated"], 21)[1]


def test_another_sound_model_falls_within_the_mark_scheme(lab: Lab) -> None:
    lab.says("stop-answer-and-trust", "0.20–0.35")
    v = lab.after["stop-myStoppingCdf"]
    assert 0.20 < v["myStoppingCdf"](*v["simulated"], 21, 135) < 0.35


def test_the_real_residuals_fan_out_and_are_skewed(lab: Lab) -> None:
    lab.says("stop-reading-the-residuals", "by 45 ft", "as much as 30 ft", "negative distances")
    v = lab.after["stop-real-stops"]
    speed, distance = v["real"]
    residual = distance - np.polyval(np.polyfit(speed, distance, 2), speed)
    assert round(residual.max()) == 45
    assert residual.min() > -30
    assert residual[speed > 13].std() > 2 * residual[speed <= 13].std()
    assert v["means"][0] - 2 * v["sds"][0] < 0


def test_the_root_model_scores_eight_nats_better(lab: Lab) -> None:
    lab.says("stop-choice-of-model", "about 8 nats better")
    specified, own = (float(s.split()[-2]) for s in lab.printed["stop-leave-one-out"].splitlines())
    assert round(own - specified) == 8


def test_the_tail_depends_on_the_noise_model(lab: Lab) -> None:
    lab.says("stop-answer-and-trust", "0.62", "3 in a million", "7 in ten thousand", "over 200")
    v = lab.after["stop-tails"]
    models = v["probabilityOfStopping"], v["myStoppingCdf"]
    assert [round(cdf(*v["real"], 21, 70), 2) for cdf in models] == [0.62, 0.62]
    specified, own = (1 - cdf(*v["real"], 21, 135) for cdf in models)
    assert (round(specified * 1e6), round(own * 1e4)) == (3, 7)
    assert own / specified > 200
    assert v["real"].distance.max() < 135


def test_other_samples_give_other_answers(lab: Lab) -> None:
    lab.says("stop-repeat-predict", "0.207")
    lab.says("stop-answer-and-trust", "from about 0.1 to 0.3")
    v = lab.after["stop-repeats"]
    assert round(v["exact"], 3) == 0.207
    assert (round(v["low"], 1), round(v["high"], 1)) == (0.1, 0.3)


def test_a_middling_degree_is_closest_to_the_hidden_curve(lab: Lab) -> None:
    lab.says("ml-overfitting", "<summary>p = 6</summary>\n\n> ✓")
    v = lab.after["ml-three-fits"]
    truth, features = v["hidden_curve"](v["x_grid"]), v["polyFeatureGen"]
    errors = {p: np.std(features(v["x_grid"], p) @ w - truth) for p, w in v["fits"].items()}
    assert min(errors, key=errors.get) == 6
