"""Simulated written answers, pieced together from the phrases in written.toml."""

import random
import tomllib
from pathlib import Path

from labutils.grading.master import MasterCell

SIGN = "*(A simulated answer.)*"
_IDEAS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_OPENINGS = ("", "", "From the plots: ", "My reading: ", "In short: ", "After trying it: ")
_ENDINGS = ("", "", "That matches the lecture.", "I checked this twice.", "I am fairly sure.")
_GIVING_UP = ("I am not sure.", "I ran out of time.")
_RESIDUALS = "distance - np.polyval(np.polyfit(speed, distance, 2), speed)"
_DRAWINGS = (
    f"ax.plot(speed, {_RESIDUALS}, 'o'); ax.axhline(0)",
    f"ax.scatter(speed, {_RESIDUALS}); ax.axhline(0, color='grey')",
    f"ax.plot(speed, {_RESIDUALS}, 'o')",
    f"ax.plot(speed, abs({_RESIDUALS}), 'o'); ax.axhline(0)",
)


def written_answer(cell: MasterCell, student: str) -> str:
    """Return this student's answer to a manually graded cell. It is the same every time."""
    rng = random.Random(f"{student}/{cell.grade_id}")
    if cell.cell_type == "code":
        drawing = rng.choices(_DRAWINGS, (4, 4, 1, 1))[0]
        code = cell.released.replace("raise NotImplementedError()", drawing)
        return f"# Simulated work of {student}.\n{code}"
    if rng.random() < 0.04 or cell.grade_id not in _IDEAS:
        return f"{rng.choice(_GIVING_UP)}\n\n{SIGN}"
    skill = random.Random(student).uniform(0.5, 1)
    sentences = [
        rng.choice(right) if rng.random() < skill else wrong
        for *right, wrong in _IDEAS[cell.grade_id]
    ]
    text = " ".join([*sentences, rng.choice(_ENDINGS)]).strip()
    return f"{rng.choice(_OPENINGS)}{text}\n\n{SIGN}"


def lines_earned(grade_id: str, answer: str) -> list[int]:
    """Return the positions of the mark scheme's lines that a simulated answer deserves."""
    ideas = enumerate(_IDEAS.get(grade_id, []))
    return [line for line, (*right, _) in ideas if any(phrase in answer for phrase in right)]
