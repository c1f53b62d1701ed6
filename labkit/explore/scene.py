"""What an explorer has to provide. Everything else in this package is shared."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from matplotlib.figure import Figure

from labkit.explore.controls import Control


class BaseScene(ABC):
    """A picture that depends on some controls.

    The constructor takes the student's functions, and works out whatever no control changes.
    """

    controls: ClassVar[Mapping[str, Control]]
    # Values that make a better still picture than the ones that the controls start at.
    still: ClassVar[Mapping[str, Any]] = {}

    @abstractmethod
    def stage(self, figure: Figure) -> None:
        """Draw what stays still, and add an empty `animated` artist for each thing that moves."""

    @abstractmethod
    def update(self, *args: Any, **values: Any) -> str:
        """Move the artists to suit one value for each control, and describe the picture."""

    @classmethod
    def start(cls) -> dict[str, Any]:
        return {name: control.start for name, control in cls.controls.items()}
