"""From the masters to the release and the solutions."""
