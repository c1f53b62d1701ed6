"""What collecting did."""

from dataclasses import dataclass, field


@dataclass
class Collected:
    """Student ids by outcome, and (entry, reason) for everything that was not placed.

    `left_out` is harmless; `unplaced` may be someone's work.
    """

    students: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    unplaced: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def grouped(listing: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Shorten a listing: a reason with many entries gets one line."""
    entries: dict[str, list[str]] = {}
    for entry, reason in listing:
        entries.setdefault(reason, []).append(entry)
    return [
        (name, reason)
        for reason, names in entries.items()
        for name in (names if len(names) <= 3 else [f"{names[0]} and {len(names) - 1} more"])
    ]
