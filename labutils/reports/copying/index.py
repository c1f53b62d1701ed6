"""Which texts hold which runs of tokens, as sparse matrices.

A product of two such matrices visits only the pairs of texts that share a run. So, with the
common runs left out, the work grows with the size of the class and not with its square.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from labutils.reports.copying.texts import Text
from labutils.reports.copying.tokens import Reading

Mask = NDArray[np.bool_]
_ODD = np.int64(1_000_000_007)


class RunIndex:
    """A run is `length` tokens in a row. Positions count through all the texts, end to end."""

    def __init__(self, texts: Sequence[Text], reading: Reading) -> None:
        length = reading.run_length
        self.texts, self.reading, self.length = texts, reading, length
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        tokens, sizes = array("i"), []
        for found in map(reading.tokens, texts):
            tokens.extend(map(vocabulary.__getitem__, found))
            sizes.append(len(found))
        self._edges = np.cumsum([0, *sizes], dtype=np.int32)
        self.tokens = np.frombuffer(tokens, np.int32)
        text_at = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
        # Where each run starts, the text that it is in, and which run it is.
        fits = text_at[length - 1 :] == text_at[: 1 - length]
        self.starts = np.flatnonzero(fits).astype(np.int32)
        self._text_of = text_at[self.starts]
        hashes = np.zeros(len(self.starts), np.int64)
        for offset in range(length):
            hashes *= _ODD
            hashes += self.tokens[offset:][self.starts]
        distinct = np.unique(hashes)
        self.runs = distinct.searchsorted(hashes).astype(np.int32)
        self._shape = len(texts), len(distinct)
        self.authors = list(dict.fromkeys(text.author for text in texts))
        numbers = {author: number for number, author in enumerate(self.authors)}
        self.author_of = np.array([numbers[text.author] for text in texts], np.int32)

    def place(self, text: int) -> slice:
        return slice(*self._edges[text : text + 2])

    def written_by(self, *kinds: str) -> Mask:
        """Return which texts have authors of these kinds."""
        return np.array([author.kind in kinds for author in self.authors])[self.author_of]

    def holders(self, *kinds: str) -> NDArray[np.int32]:
        """Return how many authors of these kinds have each run."""
        held = self.matrix(self.written_by(*kinds)[self._text_of], by_author=True)
        return np.bincount(held.indices, minlength=self._shape[1]).astype(np.int32)

    def covered(self, chosen: Mask) -> Mask:
        """Given a choice among the starts, return which positions their runs cover."""
        covered, starts = np.zeros(len(self.tokens), bool), self.starts[chosen]
        for offset in range(self.length):
            covered[starts + offset] = True
        return covered

    def touching(self, positions: Mask) -> Mask:
        """Return which starts have a run that covers one of these positions."""
        before = np.cumsum(np.append(False, positions), dtype=np.int32)
        return before[self.starts + self.length] > before[self.starts]

    def matrix(self, chosen: Mask, by_author: bool = False) -> sparse.csr_array:
        """Return a 1 for each chosen run that each text, or each author, has."""
        rows = self.author_of[self._text_of[chosen]] if by_author else self._text_of[chosen]
        ones = np.ones(len(rows), np.float32)
        held = sparse.csr_array((ones, (rows, self.runs[chosen])), self._shape)
        held.data[:] = 1
        return held

    def shared(self, text: int, other: int) -> Mask:
        """Return which of a text's tokens lie in a run that the other text has too."""
        own, others = (
            slice(*self.starts.searchsorted(self._edges[t : t + 2])) for t in (text, other)
        )
        place = self.place(text)
        starts = self.starts[own][np.isin(self.runs[own], self.runs[others])] - place.start
        covered = np.zeros(place.stop - place.start, bool)
        covered[np.add.outer(starts, np.arange(self.length))] = True
        return covered
