"""How often does a hint name the true cause? Run as `python benchmarks/hints.py [--show] [SET]`.

Each set in hints-answers/ holds wrong answers that a language model wrote without sight of the
known mistakes, each with its true cause. Whether a hint names that cause is a judgement, so it is
stored: `label` is a model's judgement of the diagnosis named in `labelled`. Where today's diagnosis
is another, the label no longer counts, and `--show` prints the answer to be judged again.
`when unseen` is the label from a set's first run, before anything had been tuned on it.
"""

import json
import linecache
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, stats

import labutils
from labkit.checking.judging import Verdict
from labkit.checking.trials import Function
from labutils.exercises.definition import Exercise
from labutils.exercises.marking import on_public
from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES

SETS = Path(__file__).with_name("hints-answers")


def defined(name: str, source: str) -> Any:
    """Return a function as a notebook would have it, with every other exercise right."""
    namespace = {"np": np, "optimize": optimize, "stats": stats}
    for text in [*answers.sources("plain").values(), source]:
        cell = f"<cell {hash(text)}>"
        linecache.cache[cell] = (len(text), None, text.splitlines(keepends=True), cell)
        exec(compile(text, cell, "exec"), namespace)
    return namespace[name]


def diagnose(answer: dict[str, Any]) -> tuple[Verdict, Verdict]:
    """Return the self-check's verdict and the grader's."""
    exercise = EXERCISES[answer["exercise"]]
    function = defined(exercise.name, answer["source"])
    return on_public(exercise, function), as_graded(exercise, function)


def as_graded(exercise: Exercise, function: Function) -> Verdict:
    """Return the hidden cases' credit, with the public cases' cause if they fail too."""
    hidden = labutils.mark(exercise, function, 1).verdict
    if hidden.state == "wrong" and (public := on_public(exercise, function)).fraction < 1:
        return replace(public, fraction=hidden.fraction)
    return hidden


def report(path: Path, show: bool) -> None:
    labels: Counter[str] = Counter()
    differing = 0
    wrong_answers = json.loads(path.read_text(encoding="utf-8"))
    for number, answer in enumerate(wrong_answers):
        public, hidden = diagnose(answer)
        label = answer["label"] if answer.get("labelled") == public.mistake else "to be judged"
        labels[label] += 1
        differs = hidden.state == "wrong" and hidden.hint != public.hint
        differing += differs
        if show and (differs or label == "to be judged"):
            print(f"{number} {answer['exercise']} ({public.fraction:.2f}): {answer['cause']}")
            print(f"  [{public.mistake}] {public.hint}" + f"\n  GRADER: {hidden.hint}" * differs)
    print(f"{path.stem}, today: {_tally(labels)}. The grader's hint differs for {differing}.")
    if first := Counter(each["when unseen"] for each in wrong_answers if "when unseen" in each):
        print(f"{path.stem}, when it was unseen: {_tally(first)}.")


def _tally(labels: Counter[str]) -> str:
    return ", ".join(f"{count} {label}" for label, count in labels.most_common())


if __name__ == "__main__":
    chosen = [word for word in sys.argv[1:] if word != "--show"]
    for path in sorted(SETS.glob("*.json")):
        if path.stem in chosen or not chosen:
            report(path, "--show" in sys.argv)
