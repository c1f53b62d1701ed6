"""What two authors' work has in common, ready to be read side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from rapidfuzz.distance import LCSseq

from labutils.reports.copying.index import Mask, RunIndex
from labutils.reports.copying.texts import Author, Text
from labutils.reports.copying.tokens import Reading

_PASSAGES_SHOWN = 3
_SHORTEST_STRETCH, _MOST_REWORDED = 10, 3  # in tokens
# A text in pieces, each with whether it is shared.
Highlighted = list[tuple[str, bool]]


@dataclass(frozen=True)
class Match:
    """Two texts, and how many distinctive tokens they share. It does not keep the index alive."""

    reading: Reading
    own: Text
    other: Text
    size: float


@dataclass(frozen=True)
class Passage:
    question: str
    own: Highlighted
    other: Highlighted


@dataclass(frozen=True)
class Likeness:
    """`passages` has the longest few; `questions` names them all."""

    student: str
    other: Author
    questions: list[str]
    passages: list[Passage]


def in_common(index: RunIndex, text: int, other: int) -> Mask:
    """Return which of a text's tokens are in a stretch that the other has too, perhaps reworded.

    Right answers to one question share stray phrases. Only a copy has them close together.
    """
    own, others = (index.tokens[index.place(each)].tolist() for each in (text, other))
    stretches: list[list[int]] = [[]]
    end = other_end = 0
    for start, other_start, size in LCSseq.editops(own, others).as_matching_blocks():
        if max(start - end, other_start - other_end) > _MOST_REWORDED:
            stretches.append([])
        stretches[-1] += range(start, start + size)
        end, other_end = start + size, other_start + size
    # Sentences that were put in another order escape the alignment, but not the index.
    in_runs = np.flatnonzero(index.shared(text, other))
    breaks = np.flatnonzero(np.diff(in_runs) > 1) + 1
    stretches += [piece.tolist() for piece in np.split(in_runs, breaks)]
    shared = np.zeros(len(own), bool)
    for stretch in stretches:
        shared[stretch] |= len(stretch) >= _SHORTEST_STRETCH
    return shared


def likeness(student: str, other: Author, matches: Iterable[Match]) -> Likeness:
    longest: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match.size):
        longest.setdefault(match.own.question, match)
    passages = []
    for question, match in list(longest.items())[:_PASSAGES_SHOWN]:
        pair = RunIndex([match.own, match.other], match.reading)
        passages.append(Passage(question, [*_highlighted(pair, 0, 1)], [*_highlighted(pair, 1, 0)]))
    return Likeness(student, other, list(longest), passages)


def _highlighted(index: RunIndex, text: int, other: int) -> Iterator[tuple[str, bool]]:
    source, spans = index.texts[text].source, index.reading.spans(index.texts[text])
    shared, marked = in_common(index, text, other), np.zeros(len(source), bool)
    for number in np.flatnonzero(shared):
        start, end = spans[number]
        # Join it to the token before, unless a line's end lies between them.
        if number and shared[number - 1] and "\n" not in source[spans[number - 1][1] : start]:
            start = spans[number - 1][1]
        marked[start:end] = True
    for is_shared, pairs in groupby(zip(source, marked.tolist(), strict=True), lambda p: p[1]):
        yield "".join(character for character, _ in pairs), is_shared
