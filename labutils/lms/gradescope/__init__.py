"""Gradescope: the autograder's bundle, and what it does there."""
