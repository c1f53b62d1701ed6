"""Saved results, digests, and all contact with nbgrader's tables."""
