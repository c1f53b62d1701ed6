"""Judging a function against a key. The self-check and the hidden tests both come here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from labkit.checking import diagnosis, trials
from labkit.checking.cases import Key, Signature


@dataclass(frozen=True)
class Verdict:
    """`hint` is fixed text, safe to show for hidden cases; `seen` quotes inputs and results."""

    state: Literal["right", "wrong", "not attempted"]
    fraction: float = 0.0
    mistake: str = ""
    hint: str = ""
    seen: str = ""
    # The earlier function whose stub was reached, if this one's own was not.
    waiting_for: str = ""
    # It misses by no more than a borderline method might, by bad luck.
    narrowly: bool = False

    @property
    def message(self) -> str:
        return "\n".join(filter(None, [self.seen, self.hint]))


def judge(
    function: trials.Function,
    key: Key,
    mistakes: Callable[[], list[Signature]] | None = None,
) -> Verdict:
    """Judge `function`. Give `mistakes` to work out their signatures only if they are needed."""
    runs = []
    for case in key.cases:
        runs.append(trials.run(function, case, len(key.parts)))
        if stub := trials.unattempted(runs[-1].error):
            return _unfinished(stub, key.name)
    passed = [run.matches(targets) for run, targets in zip(runs, key.expected, strict=True)]
    failures = [index for index, parts in enumerate(passed) if not all(parts)]
    if not failures:
        return Verdict("right", 1.0)
    known = mistakes() if mistakes else key.mistakes
    name, hint = diagnosis.cause(function, key, runs, failures[0], known)
    seen = diagnosis.describe(function, key, runs[failures[0]], failures[0])
    narrowly = all(
        all(run.matches([target.widened() for target in targets]))
        for run, targets in zip(runs, key.expected, strict=True)
    )
    credits = [run.credits(targets) for run, targets in zip(runs, key.expected, strict=True)]
    return Verdict("wrong", _credit(key, credits), name, hint, seen, narrowly=narrowly)


def _credit(key: Key, passed: list[list[float]]) -> float:
    """Parts share the credit equally; one that fails only on awkward input keeps half."""
    plain = [parts for parts, case in zip(passed, key.cases, strict=True) if not case.awkward]
    halves = [min(part) for rows in (passed, plain) for part in zip(*rows, strict=True)]
    return sum(halves) / len(halves)


def _unfinished(stub: str, name: str) -> Verdict:
    if stub != name:
        return Verdict("not attempted", seen="Write that function first.", waiting_for=stub)
    seen = (
        "It still reaches `raise NotImplementedError()`. Replace that line, and run its cell again."
    )
    return Verdict("not attempted", seen=seen)
