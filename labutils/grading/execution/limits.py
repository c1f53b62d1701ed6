"""What one submission may use."""

from dataclasses import dataclass

MB = 2**20
# Far above anything that a student makes by hand.
MAX_FILES = 2000
MAX_NOTEBOOKS = 50
MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2_000_000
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
