"""All that is the same for every student."""

from dataclasses import dataclass
from pathlib import Path

from labutils.files import Files
from labutils.grading.execution.limits import Limits
from labutils.grading.master import Master


@dataclass(frozen=True)
class GradingSpec:
    masters: list[Master]
    # The notebooks of other assignments, from which these load the student's functions.
    earlier: list[Master]
    files: Files  # they lie beside the notebooks as they run
    released: Files  # those of them that students have, and so all that a public run may see
    editable: frozenset[str]  # those of them that a student's own version replaces
    # By key: the questions that some students may not have been given.
    added: frozenset[str]
    # The modules that only the trusted process has. A test that imports one stays there.
    private: frozenset[str]
    limits: Limits
    zone: str  # says which of several zones a timestamp's abbreviation means
    root: Path
    source: Path
