"""Deciding which shared text is distinctive enough to be worth an instructor's time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from labutils.grading.master import Master
from labutils.reports.copying.index import Mask, RunIndex
from labutils.reports.copying.likeness import Likeness, Match, in_common, likeness
from labutils.reports.copying.texts import Author, Text, course_texts
from labutils.reports.copying.tokens import Reading

_PEERS = ("classmate", "earlier")
_WORDS_IN_A_RUN, _TOKENS_IN_A_RUN = 4, 12
# In one answer: this many words if they are a third of it, and twice as many in any case.
_ENOUGH_WORDS = 20
_SHORTEST_MODEL_ANSWER = 12
_SEVERAL = 3
_TOKENS_TO_A_WORD = 3  # for ranking: a word says more than a token of code
# Over all answers, in runs that nobody else has: one long function, or several short ones.
_ENOUGH_CODE = 80
# However many hand in the model's code, no honest student has this share of so many runs.
_MOST_OF_THE_MODEL, _MUCH_CODE = 0.8, 300


def find_copying(texts: Sequence[Text], masters: Sequence[Master]) -> list[Likeness]:
    """Return each student's closest source of each kind, if any is close, with the worst first."""
    texts = [*texts, *course_texts(masters)]
    given = {
        line.strip() for t in texts if t.author.kind == "release" for line in t.source.split("\n")
    }
    found: dict[tuple[Author, Author], list[Match]] = defaultdict(list)
    for match in [
        *_shared_words(RunIndex(texts, Reading(False, given, _WORDS_IN_A_RUN))),
        *_shared_code(RunIndex(texts, Reading(True, given, _TOKENS_IN_A_RUN))),
    ]:
        found[match.own.author, match.other.author].append(match)
    listed: set[tuple[Author, str]] = set()
    likenesses = []
    for own, other in sorted(found, key=lambda pair: -sum(match.size for match in found[pair])):
        # So that ten who share one answer make nine entries, and not forty-five.
        sides = {(own, other.kind), *([(other, own.kind)] * (other.kind == own.kind))}
        if sides - listed:
            listed |= sides
            likenesses.append(likeness(own.name, other, found[own, other]))
    return likenesses


def _shared_words(index: RunIndex) -> Iterator[Match]:
    given, in_model = (index.holders(kind)[index.runs] > 0 for kind in ("release", "model"))
    holders = index.holders(*_PEERS)[index.runs]
    common = holders > min(3 + _class_size(index) // 25, 30)
    authors = [text.author for text in index.texts]
    fewest = _ENOUGH_WORDS * min(_caution(index, below=30), 1.75)
    for ordinary, wanted, sources in [
        (given, in_model, ("model",)),
        (given | in_model | common, holders > 1, _PEERS),
    ]:
        distinctive = ~index.covered(ordinary)
        runs = index.matrix(wanted & index.touching(distinctive))
        for own, other in _candidates(runs, runs, authors, sources, least=3):
            counts = [distinctive[index.place(text)].sum() for text in (own, other)]
            size = (in_common(index, own, other) & distinctive[index.place(own)]).sum()
            enough = np.clip(min(counts) / 3, _ENOUGH_WORDS, 2 * _ENOUGH_WORDS)
            if sources == _PEERS:
                enough = max(enough, fewest)
            else:
                enough = np.clip(_MOST_OF_THE_MODEL * counts[1], _SHORTEST_MODEL_ANSWER, enough)
            if size >= enough:
                yield _match(index, own, other, _TOKENS_TO_A_WORD * size)
    yield from _same_answers(index, ~index.covered(given | in_model))


def _same_answers(index: RunIndex, own_words: Mask) -> Iterator[Match]:
    """Several whole answers alike are no accident, however many students have each of them."""
    first: dict[bytes, int] = {}
    found = defaultdict(list)
    for text in np.flatnonzero(index.written_by(*_PEERS)).tolist():
        words = index.tokens[index.place(text)][own_words[index.place(text)]]
        if len(words) >= _ENOUGH_WORDS:
            pair = first.setdefault(words.tobytes(), text), text
            own, other = sorted(pair, key=lambda each: index.texts[each].author)
            match = _match(index, own, other, _TOKENS_TO_A_WORD * len(words))
            found[match.own.author, match.other.author].append(match)
    for (author, source), matches in found.items():
        if author.kind == "classmate" and author != source and len(matches) >= _SEVERAL:
            yield from matches


def _shared_code(index: RunIndex) -> Iterator[Match]:
    """Right functions are naturally alike, so a run counts for less the more students have it."""
    given, in_model = (index.holders(kind)[index.runs] > 0 for kind in ("release", "model"))
    holders, size = index.holders(*_PEERS), _class_size(index)
    common = holders[index.runs] > min(2 + size // 30, 12)
    enough = _ENOUGH_CODE * _caution(index, below=100)
    rare = index.touching(~index.covered(given | common))
    model = in_model & ~given
    shared = rare & ~in_model & (holders[index.runs] > 1)
    yield from _adding_up(index, shared, 1 / np.maximum(holders - 1, 1), _PEERS, enough)
    yield from _adding_up(index, model & rare, 1 / np.maximum(holders, 1), ("model",), enough)
    most = max(_MOST_OF_THE_MODEL * len(np.unique(index.runs[model])), _MUCH_CODE)
    yield from _adding_up(index, model, np.ones(len(holders)), ("model",), most)


def _adding_up(
    index: RunIndex, chosen: Mask, weights: np.ndarray, sources: Sequence[str], enough: float
) -> Iterator[Match]:
    """Yield the matches of the authors whose shared runs weigh enough in all."""
    texts, authors = index.matrix(chosen), index.matrix(chosen, by_author=True)
    weighed = authors @ sparse.diags(weights)
    for own, other in _candidates(weighed, authors, index.authors, sources, enough):
        rows, columns = (np.flatnonzero(index.author_of == each) for each in (own, other))
        sizes = (texts[rows] @ texts[columns].T).toarray()
        for row, column in enumerate(sizes.argmax(axis=1)):
            if sizes[row, column] >= index.length:
                yield _match(index, rows[row], columns[column], sizes[row, column])


def _candidates(
    left: sparse.csr_array,
    right: sparse.csr_array,
    authors: Sequence[Author],
    sources: Sequence[str],
    least: float,
) -> Iterator[tuple[int, int]]:
    """Yield each pair of a student's row and a source's that has enough in common, once."""
    rows = [row for row, author in enumerate(authors) if author.kind == "classmate"]
    columns = [row for row, author in enumerate(authors) if author.kind in sources]
    if rows and columns:
        for row, column in zip(*(left[rows] @ right[columns].T >= least).nonzero(), strict=True):
            own, other = rows[row], columns[column]
            if authors[other].kind != "classmate" or authors[own] < authors[other]:
                yield own, other


def _match(index: RunIndex, own: int, other: int, size: float) -> Match:
    return Match(index.reading, index.texts[own], index.texts[other], size)


def _caution(index: RunIndex, below: int) -> float:
    """In a small class, that nobody else has a run says little, so more of them are needed."""
    return max(1, below / max(_class_size(index), 1)) ** 0.5


def _class_size(index: RunIndex) -> int:
    return sum(author.kind in _PEERS for author in index.authors)
