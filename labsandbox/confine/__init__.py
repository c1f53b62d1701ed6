"""The kernel's walls: Landlock for files, seccomp for every other system call, and rlimits."""

import ctypes
import errno
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# All that computing in one process needs. Sockets, new processes, signals to others, and changes
# to modes, owners and times (which Landlock does not govern) are absent, so they are refused.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    futex set_robust_list rseq sched_yield sched_getaffinity
    poll ppoll select pselect6 nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrandom
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo exit exit_group
"""
_CLONE_THREAD = 0x10000
_SET_PARENT_DEATH_SIGNAL = 1
_CAPABILITIES_VERSION, _DAC_OVERRIDE = 0x20080522, 1 << 1
_OPEN_FILES = 64


def obstacle() -> str | None:
    """Say why this system cannot confine a process, if it cannot."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    try:
        import landlock

        ctypes.set_errno(0)  # the binding reads errno even after a call that succeeds
        landlock.landlock_abi_version()
    except Exception:
        return "this kernel has no Landlock (Linux 5.13 or later, with it enabled)"
    try:
        import pyseccomp  # noqa: F401
    except Exception:
        return "the libseccomp library is not installed"
    return None


class Walls:
    """Rules that are prepared once in the parent, and raised in each child."""

    def __init__(self, readable: list[str], hidden: list[str], scratch: str) -> None:
        from landlock import FSAccess, Ruleset

        ctypes.set_errno(0)
        self._files = Ruleset()
        secrets = [Path(path).resolve() for path in hidden]
        for root in {Path(path).resolve() for path in readable if Path(path).exists()}:
            for path in around(root, secrets):
                self._files.allow(path, rules=FSAccess.READ_FILE)
            if root.is_dir():
                self._files.allow(root, rules=FSAccess.READ_DIR)
        self._files.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
        # No new folders or links: a scratch folder that stays flat is quick to measure and empty.
        reading = FSAccess.READ_FILE | FSAccess.READ_DIR
        writing = FSAccess.WRITE_FILE | FSAccess.MAKE_REG | FSAccess.REMOVE_FILE | FSAccess.TRUNCATE
        self._files.allow(scratch, rules=(reading | writing) & FSAccess.all())
        self._calls = _system_call_filter()

    def enclose(self, keep: int, memory: int, disk: int) -> None:
        """Confine this process for good, closing every inherited file but `keep`."""
        import resource

        pages = int(Path("/proc/self/statm").read_text().split()[0])
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
        self._files.apply()
        os.closerange(3, keep)
        os.closerange(keep + 1, 2**16)
        for limit, value in (
            (resource.RLIMIT_AS, pages * resource.getpagesize() + memory),
            (resource.RLIMIT_FSIZE, disk),
            (resource.RLIMIT_NOFILE, _OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(limit, (value, value))
        _drop_capabilities()
        self._calls.load()


def _drop_capabilities() -> None:
    """Root keeps only its way past file modes, since the libraries may belong to a user."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
    for kept in (_DAC_OVERRIDE, 0):
        if ctypes.CDLL(None).capset(header, (ctypes.c_uint32 * 6)(kept, kept)) == 0:
            return
    raise PermissionError("could not drop capabilities")


def around(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Cover `path` apart from the secrets within it: Landlock has no rule that denies."""
    if path in secrets or not path.exists():
        return
    if not any(path in secret.parents for secret in secrets):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from around(child, secrets)


def _system_call_filter() -> Any:
    import fcntl

    import pyseccomp as seccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    rules = seccomp.SyscallFilter(ERRNO(errno.EPERM))
    for name in _ALLOWED.split():
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(ALLOW, name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for mask, flags in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
        rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, mask, flags))
    # Other commands can take locks, or direct signals at another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # These two errors make the C library and Python fall back on calls that are allowed.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(ERRNO(errno.ENOTTY), "ioctl")
    return rules
