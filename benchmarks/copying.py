"""Look for copying in a simulated class: honest at first, and then with copies planted in it."""

import argparse
import random
import re
import time

from labutils.files import STARTER
from labutils.grading.master import Master, Role
from labutils.grading.master_reader import read_masters
from labutils.reports.copying.finding import find_copying
from labutils.reports.copying.texts import Author, Text
from labutils.sample.written import written_answer
from running import sample_class

Answers = dict[str, str]
# The sample class has few styles and stock phrases, so those who are copied get work of their own.
PROSE = (
    "Pushing the slider all the way up made the orange curve thread every dot, so the training "
    "figure bottomed out there. But between the dots it swings about like a garden hose, and when "
    "I drew a fresh sample the whole shape changed. I would keep a fifth of the dots aside and "
    "stop adding powers once those start getting worse.",
    "Once you walk off the edge of the measurements, the biggest exponent shouts over all the "
    "others and drags the line to the ceiling or the floor. The little hills just die away, which "
    "leaves a flat zero that looks calm but is every bit as invented. I would not bet my lunch on "
    "either, since nothing we observed lives out there.",
    "My plot climbs steeply for the first few orders, tops out, and then sags gently, like a tent "
    "with one pole. A bendy model has to share its belief among a vast crowd of possible data "
    "sets, so ours gets only a thin slice, while a stiff one never bets on ours at all. The "
    "winner is the plainest that copes.",
)
SYNONYMS = {
    "walk": "step", "biggest": "largest", "drags": "pulls", "little": "small", "leaves": "gives",
    "invented": "imaginary", "lunch": "dinner", "observed": "saw", "floor": "ground",
}  # fmt: skip
CODE = """def maximiseEvidence(theta, y):
    centre, span, champion = np.zeros(2), 9.0, (-np.inf, None)
    while span > 1e-4:
        offsets = [span * np.array([i - 3, j - 3]) / 3 for i in range(7) for j in range(7)]
        for offset in offsets:
            guess = np.exp(centre + offset)
            height = float(logEvidence(theta, y, guess[0], guess[1]))
            if np.isfinite(height) and height >= champion[0]:
                champion = (height, centre + offset)
        centre, span = champion[1].copy(), span * 0.45
    return tuple(float(v) for v in np.exp(centre))"""
SHORT = {
    "polyFeatureGen": "steps = np.tile(np.ravel(x).astype(float)[:, None], (1, p))\n"
    "    steps[:, 0] = 1.0\n    return np.cumprod(steps, axis=1)",
    "meanSquaredError": "gaps = [float(a) - float(b) for a, b in zip(np.ravel(prediction), "
    "np.ravel(y))]\n    return math.fsum(g * g for g in gaps) / len(gaps)",
    "ridgeWeights": "u, s, vt = np.linalg.svd(theta, full_matrices=False)\n"
    "    shrunk = s / (s * s + penalty) * (u.T @ np.ravel(y))\n    return vt.T.dot(shrunk)",
}


def honest(masters: list[Master], size: int, seed: int) -> dict[str, Answers]:
    manual = [c for m in masters for c in m.cells if c.role is Role.MANUAL and c.is_solution]
    return {
        student.name: student.code
        | {cell.grade_id: written_answer(cell, f"{student.name}/{seed}") for cell in manual}
        for student in sample_class(size, seed)
    }


def renamed(code: str) -> str:
    """Give every assigned variable another name, and drop the comments."""
    code = re.sub(r" *#.*", "", code)
    assigned = " ".join(re.findall(r"(?m)^ +(?:for )?([\w, ]+?) (?:=|in) ", code))
    for number, name in enumerate(dict.fromkeys(re.findall(r"\w+", assigned))):
        code = re.sub(rf"(?<![.\w]){name}\b", f"v{number}", code)
    return code


def reworded(text: str, every: int) -> str:
    words = text.split()
    words[every - 1 :: every] = ["thus"] * len(words[every - 1 :: every])
    return " ".join(words)


def plants(masters: list[Master]) -> dict[str, tuple[str, Answers, Answers]]:
    """Return each kind of copy: its kind of source, the source's work, and the copier's."""
    cells = [cell for master in masters for cell in master.cells if cell.is_solution]
    model = {cell.grade_id: cell.source for cell in cells}
    code = {cell.grade_id: renamed(cell.source) for cell in cells if cell.role is Role.ANSWER}
    low, far, best = "lowest_training_error", "far_from_the_data", "what_the_evidence_prefers"
    swapped = re.sub(r"\w+", lambda word: SYNONYMS.get(word[0], word[0]), PROSE[1])
    fragment = model[best].split("\n\n")[1]
    short = {name: f"def {name}(*a):\n    {body}" for name, body in SHORT.items()}
    return {
        "the solutions, whole": ("model", {}, model),
        "the model's code, renamed": ("model", {}, code),
        "a model paragraph, every 7th word changed": ("model", {}, {best: reworded(fragment, 7)}),
        "a model paragraph, every 4th word changed": ("model", {}, {best: reworded(fragment, 4)}),
        "a classmate's answer": ("classmate", {low: PROSE[0]}, {low: PROSE[0]}),
        "a classmate's answer, reworded": ("classmate", {far: PROSE[1]}, {far: swapped}),
        "a classmate's long function, renamed": (
            "classmate",
            {"maximiseEvidence": CODE},
            {"maximiseEvidence": renamed(CODE)},
        ),
        "three short functions, renamed": (
            "classmate",
            short,
            {name: renamed(text) for name, text in short.items()},
        ),
        "half of an earlier student's answer": (
            "earlier",
            {best: PROSE[2]},
            {best: f"It peaks in the middle. {PROSE[2].split('. ')[1]}."},
        ),
    }


def search(masters: list[Master], work: dict[Author, Answers]) -> tuple[list[set[Author]], float]:
    is_code = {c.grade_id: c.cell_type == "code" for m in masters for c in m.cells}
    texts = [
        Text(author, name, source, is_code[name])
        for author, answers in work.items()
        for name, source in answers.items()
    ]
    start = time.process_time()
    found = find_copying(texts, masters)
    pairs = [{Author("classmate", each.student), each.other} for each in found]
    return pairs, time.process_time() - start


def trial(masters: list[Master], size: int, seed: int) -> tuple[int, dict[str, bool], float]:
    """Return the honest class's entries, which planted copies are found, and the seconds."""
    work = {Author("classmate", name): own for name, own in honest(masters, size, seed).items()}
    false, seconds = search(masters, work)
    free, planted = random.Random(seed).sample(list(work), len(work)), {}
    for name, (kind, original, copy) in plants(masters).items():
        copier = free.pop()
        source = {"model": Author("model"), "earlier": Author("earlier", "sample")}.get(kind)
        source = source or free.pop()
        work[copier] |= copy
        if original:
            work[source] = work.get(source, {}) | original
        planted[name] = {copier, source}
    copier, source = free.pop(), free.pop()
    work[copier], planted["a classmate's whole work"] = work[source], {copier, source}
    found, _ = search(masters, work)
    return len(false), {name: pair in found for name, pair in planted.items()}, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[30, 300, 3000])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    masters = read_masters(STARTER / "source" / "regression")
    for size in options.students:
        false, found, seconds = trial(masters, size, options.seed)
        print(
            f"{size} simulated students: {false} listed when honest; {seconds:.1f} s of processor"
        )
        print(f"  {sum(found.values())} of {len(found)} planted copies found")
        for name in (name for name in found if not found[name]):
            print(f"  missed: {name}")


if __name__ == "__main__":
    main()
