"""Saved results, digests, and the rows that we write in nbgrader's tables."""
