"""The predictions are folds in Markdown, so they need no kernel and leave no trace."""

import re
from pathlib import Path

import nbformat
import pytest

SOURCE = Path(__file__).parents[2] / "source" / "regression"
PREDICTIONS = [
    (cell, text)
    for path in sorted(SOURCE.glob("*.ipynb"))
    for cell in nbformat.read(path, as_version=4).cells
    for text in cell.source.split("**Predict.**")[1:]
]
# A choice would give away a written answer, or the result depends on the student's own model.
OPEN = {
    *("ml-bases-predict", "ml-beyond-predict", "bayes-bases-predict"),
    *("stop-data-predict", "stop-real", "stop-score-predict", "stop-trust"),
}
# Jupyter and GitHub draw Markdown inside a fold only between blank lines, and none in its summary.
CHOICE = re.compile(
    r"<details><summary>[^<>$*`]+</summary>\n\n> (✓ \*\*Yes|✗ \*\*No)\.\*\* .{30,}\n\n</details>"
)
WITH_CHOICES = [pytest.param(c, text, id=c.id) for c, text in PREDICTIONS if c.id not in OPEN]


@pytest.mark.parametrize(("cell", "text"), WITH_CHOICES)
def test_one_choice_is_right_and_each_hides_its_reason(cell, text):
    verdicts = [verdict[0] for verdict in CHOICE.findall(text)]
    assert verdicts.count("✓") == 1
    assert 2 <= len(verdicts) == text.count("<details") <= 4
    assert cell.cell_type == "markdown"
    assert "nbgrader" not in cell.metadata


def test_the_right_choice_moves_about():
    places = [
        [verdict[0] for verdict in CHOICE.findall(text)].index("✓")
        for cell, text in PREDICTIONS
        if cell.id not in OPEN
    ]
    assert max(map(places.count, places)) <= len(places) / 2
