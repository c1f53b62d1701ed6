"""Tests, follow-through, and the result of each question."""
