"""The first way to hide files: Landlock, which needs no privilege."""

import ctypes
import os
from pathlib import Path

from labsandbox.confine.places import Places


class Grants:
    """Everything is refused but reading the libraries, and using the scratch folder."""

    def __init__(self, places: Places, scratch: Path) -> None:
        from landlock import FSAccess, Ruleset

        if not hasattr(os, "O_PATH"):
            raise OSError("this build of Python lacks os.O_PATH, so install another")
        ctypes.set_errno(0)  # the binding reads errno even after a call that succeeds
        try:
            self._rules = Ruleset()
        except Exception as error:
            raise OSError("this kernel has no Landlock, or has it switched off") from error
        for root in places.roots:
            # A rule for a link would be a rule for whatever it points at.
            parts = [part for part in places.parts(root) if not part.is_symlink()]
            self._rules.allow(*parts, rules=FSAccess.READ_FILE)
            if root.is_dir():
                self._rules.allow(root, rules=FSAccess.READ_DIR)
        self._rules.allow(os.devnull, rules=FSAccess.WRITE_FILE)
        reading = FSAccess.READ_FILE | FSAccess.READ_DIR
        files = FSAccess.WRITE_FILE | FSAccess.MAKE_REG | FSAccess.REMOVE_FILE | FSAccess.TRUNCATE
        folders = FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR | FSAccess.REFER
        self._rules.allow(scratch, rules=(reading | files | folders) & FSAccess.all())

    def apply(self) -> None:
        ctypes.set_errno(0)
        self._rules.apply()
