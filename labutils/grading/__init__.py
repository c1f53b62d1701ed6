"""Repair a notebook, run it confined and record the marks. Knows nothing of regression."""
