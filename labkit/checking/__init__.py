"""The self-check: cases, matching, hints and progress."""
