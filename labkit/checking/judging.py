"""Judging a function against a key. The self-check and the hidden tests both come here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from labkit.checking import diagnosis, earlier, trials, usable
from labkit.checking.cases import Key
from labkit.checking.causes.evidence import Cause
from labkit.checking.causes.exceptions import failing_line
from labkit.checking.causes.recognition import Known
from labkit.checking.performance import Performance, Unfinished, perform


@dataclass(frozen=True)
class Verdict:
    """`hint` is fixed text, safe to show for hidden cases; `seen` quotes inputs and results.

    A wrong answer whose `fraction` is 1 has the right values, in a form that breaks later cells.
    """

    state: Literal["right", "wrong", "not attempted"]
    fraction: float = 0.0
    seen: str = ""
    # Finding the cause can take longer than judging, and the grader seldom wants the hidden one.
    diagnose: Callable[[], Cause] = field(default=partial(Cause, "", ""), compare=False, repr=False)
    # The earlier function whose stub was reached, if this one's own was not.
    waiting_for: str = ""
    # It misses by no more than a borderline method might, by bad luck.
    narrowly: bool = False
    # If the case in `seen` ended in an exception: its class, and the student's line that raised it.
    raised: str = ""
    line: str = ""

    @cached_property
    def _cause(self) -> Cause:
        return self.diagnose()

    @property
    def mistake(self) -> str:
        return self._cause.name

    @property
    def hint(self) -> str:
        return self._cause.hint

    @property
    def message(self) -> str:
        return "\n".join(filter(None, [self.seen, self.hint]))


def judge(
    function: trials.Function, key: Key, known: Known | None = None, until_lost: bool = False
) -> Verdict:
    """Judge `function`. Give `known` to work out mistakes' signatures only if they are needed.

    `until_lost` gives the same credit sooner, with fewer cases for the hint to go on.
    """
    try:
        own = perform(function, key, until_lost)
        if own.failed and earlier.calls_others(function):
            with earlier.tidying([function]) as tidied:
                helped = perform(function, key, until_lost)
            if tidied and helped.credit >= own.credit:
                verdict = _verdict(function, helped, known or key)
                if not helped.failed:
                    return replace(verdict, seen=verdict.seen or _leaning_on(tidied))
                if verdict.mistake or helped.credit > own.credit:
                    return verdict
    except Unfinished as stub:
        return _unfinished(str(stub), key.name)
    return _verdict(function, own, known or key)


def _verdict(function: trials.Function, done: Performance, known: Known) -> Verdict:
    if done.failed:
        diagnose = partial(diagnosis.cause, function, done, known)
        if not done.is_compact:
            # A verdict may be kept for a whole notebook, so it must not hold bulky results.
            diagnose = partial(Cause, *diagnose())
        shown = done.given[done.shown]
        seen = diagnosis.describe(function, done.key, shown, done.shown)
        verdict = Verdict("wrong", done.credit, seen, diagnose, narrowly=done.narrowly)
        if shown.error is None:
            return verdict
        return replace(verdict, raised=type(shown.error).__name__, line=failing_line(shown.error))
    for index, run in enumerate([] if done.key.any_form else done.given):
        if obstacle := usable.obstacle(done.key, run, index):
            return Verdict(
                "wrong", 1.0, diagnosis.tried(done.key, index), partial(Cause, *obstacle)
            )
    return Verdict("right", 1.0)


def _leaning_on(names: set[str]) -> str:
    return (
        f"It expects flat vectors and plain numbers from `{'` and `'.join(sorted(names))}`. The "
        "lab's cells see to that. For cells of your own, flatten what you get back."
    )


def _unfinished(stub: str, name: str) -> Verdict:
    if stub != name:
        return Verdict("not attempted", seen="Write that function first.", waiting_for=stub)
    seen = (
        "It still reaches `raise NotImplementedError()`. Replace that line, and run its cell again."
    )
    return Verdict("not attempted", seen=seen)
