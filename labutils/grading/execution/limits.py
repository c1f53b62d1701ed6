"""What one submission may use."""

from dataclasses import dataclass

from labkit.notebook.files import MAX_FILES, MB

__all__ = ["MAX_FILES", "MAX_NOTEBOOKS", "MAX_THREADS", "MB", "Limits"]

# Far above anything that a student makes by hand.
MAX_NOTEBOOKS = 200
MAX_THREADS = 32


@dataclass(frozen=True)
class Limits:
    """Set as `c.Limits.<name>` in nbgrader_config.py."""

    cell_seconds: float = 15
    submission_seconds: float = 600
    memory_mb: int = 512
    disk_mb: int = 50
    output_characters: int = 20_000
    notebook_mb: int = 50
