"""The kernel's walls: Landlock or a jail for files, seccomp for other system calls, and rlimits."""

import ctypes
import importlib
import os
import signal
from pathlib import Path
from typing import Any

from labsandbox.confine.places import Places

_SET_PARENT_DEATH_SIGNAL, _SET_DUMPABLE = 1, 4
_CAPABILITIES_VERSION, _DAC_OVERRIDE = 0x20080522, 1 << 1
_OPEN_FILES = 128
# Libraries and threads reserve addresses that they never fill. The watchdog counts what is filled.
_SPARE_ADDRESSES = 2 * 2**30


class Walls:
    """Rules that are prepared once in the parent, and raised in each child."""

    def __init__(self, settings: dict[str, Any]) -> None:
        from labsandbox.confine.calls import CallFilter
        from labsandbox.confine.grants import Grants
        from labsandbox.confine.jail import Jail

        scratch, jail = Path(settings["scratch"]), settings["jail"]
        self._files = Jail(jail, scratch) if jail else Grants(Places(*settings["places"]), scratch)
        self._calls = CallFilter()
        self._memory, self._disk = settings["memory"], settings["disk"]
        importlib.import_module("resource")  # here once, and not in every child
        self._libc = ctypes.CDLL(None)
        self._addresses = int(Path("/proc/self/statm").read_text().split()[0])

    def enclose(self, keep: int) -> None:
        """Confine this process for good, closing every inherited file but `keep`."""
        import resource

        self._files.apply()
        # Both are reset by a change of user. The second lets the watchdog see the open files.
        self._libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
        self._libc.prctl(_SET_DUMPABLE, 1, 0, 0, 0)
        os.closerange(3, keep)
        os.closerange(keep + 1, 2**16)
        addresses = self._addresses * resource.getpagesize() + _SPARE_ADDRESSES
        for limit, value in (
            (resource.RLIMIT_AS, addresses + self._memory),
            (resource.RLIMIT_FSIZE, self._disk),
            (resource.RLIMIT_NOFILE, _OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            ceiling = resource.getrlimit(limit)[1]
            value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
            resource.setrlimit(limit, (value, value))
        self._drop_capabilities()
        self._calls.apply()

    def _drop_capabilities(self) -> None:
        """Root keeps only its way past file modes, since the libraries may belong to a user."""
        header = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
        for kept in (0,) if os.getuid() else (_DAC_OVERRIDE, 0):
            if self._libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)) == 0:
                return
        raise PermissionError("could not drop capabilities")
