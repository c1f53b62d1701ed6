"""Which right functions may stand in for a student's, so that a mistake costs its points once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from labutils.grading.execution.remote import Loan
from labutils.grading.master import Master
from labutils.grading.scoring.model import ModelFunctions


@dataclass(frozen=True)
class Settled:
    """A function that has had its tests, and where its model answer stands."""

    notebook: str
    index: int
    is_right: bool
    # Whether it is worth calling again: not blank, endless or fatal.
    is_usable: bool
    is_pure: bool = False
    uses: frozenset[str] = frozenset()  # the names that the student's version reads


def unsettled(master: Master) -> dict[str, Settled]:
    """Return how the functions stand in a notebook that could not be run."""
    return {name: Settled(master.name, i, False, False) for name, i in master.by_function.items()}


class FollowThrough:
    """A function is lent only once it has had its own test."""

    def __init__(
        self, master: Master, model: ModelFunctions, inherited: dict[str, Settled]
    ) -> None:
        self._master, self._model = master, model
        self.settled = dict(inherited)

    def settle(
        self, test: int, passed: bool, is_usable: bool, is_pure: bool, uses: set[str]
    ) -> None:
        master = self._master
        for name in self.under_test(test):
            own = [i for i in master.subjects[test] if name in master.cells[i].functions]
            before = self.settled.get(name)
            if own and not (before and (before.notebook, before.index) == (master.name, own[-1])):
                before = Settled(master.name, own[-1], True, True)
            if before:
                self.settled[name] = replace(
                    before,
                    is_right=before.is_right and passed,
                    is_usable=before.is_usable and (passed or is_usable),
                    is_pure=is_pure,
                    uses=before.uses | uses,
                )

    def slow_among(self, lendable: dict[str, Settled]) -> frozenset[str]:
        return frozenset(
            n for n, each in lendable.items() if (each.notebook, n) in self._model.slow
        )

    def under_test(self, test: int) -> frozenset[str]:
        master, reads = self._master, self._master.cells[test].reads
        if any(master.cells[i].binds & reads for i in master.subjects[test]):
            return master.functions_tested(test)
        # It tests something from an earlier notebook, which must then be the student's own.
        return reads & self.settled.keys() or master.functions_tested(test)

    def lendable(self, index: int) -> dict[str, Settled]:
        """Return the functions that the cell at `index` may borrow."""
        master = self._master
        latest = master.latest_binders[index] if index >= 0 else {}
        own = self.under_test(index) if index in master.subjects else frozenset()
        # A name that this notebook has since used for something else is no longer that function.
        return {
            name: settled
            for name, settled in self.settled.items()
            if name not in own
            and (name not in latest or (master.name, latest[name]) == _place(settled))
        }

    def loan(self, lendable: dict[str, Settled], replaced: Iterable[str] | None = None) -> Loan:
        """By default, the functions that are replaced are the wrong ones."""

        def lender(name: str) -> Callable[..., Any]:
            return self._model.get(*_place(lendable[name]), name)

        always = wrong_among(lendable) if replaced is None else replaced
        return Loan(frozenset(always), frozenset(lendable), lender)


def wrong_among(settled: dict[str, Settled]) -> set[str]:
    return {name for name, function in settled.items() if not function.is_right}


def _place(settled: Settled) -> tuple[str, int]:
    return settled.notebook, settled.index
