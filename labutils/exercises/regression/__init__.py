"""The lab's own exercises."""
