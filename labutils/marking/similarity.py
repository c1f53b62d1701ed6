"""Putting similar answers next to one another."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform


def similar_together(texts: Sequence[str]) -> list[str]:
    """Order texts by clustering on the words, and pairs of words, that they share (tf-idf)."""
    terms = [_terms(text) for text in texts]
    spread = Counter(term for found in terms for term in found)
    columns = {term: n for n, term in enumerate(sorted(t for t in spread if spread[t] > 1))}
    if len(texts) < 3 or not columns:
        return list(texts)
    places = [(row, columns[t]) for row, found in enumerate(terms) for t in found if t in columns]
    row, column = np.transpose(places)
    weights = np.log((1 + len(texts)) / np.bincount(column))[column]
    weights /= np.sqrt(np.bincount(row, weights**2))[row]
    vectors = sparse.csr_array((weights, (row, column)), (len(texts), len(columns)), np.float32)
    distances = 1 - squareform((vectors @ vectors.T).toarray(), checks=False)
    return [texts[index] for index in leaves_list(linkage(distances.clip(0), "average"))]


def _terms(text: str) -> set[str]:
    words = re.findall(r"\w+", text[:5000].lower())
    return {*words, *map(" ".join, pairwise(words))}
