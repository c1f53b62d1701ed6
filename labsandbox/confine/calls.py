"""The system calls that confined code may make."""

import ctypes
import errno
import os
import socket
import stat
import struct
import tempfile
from typing import Any

# All that computing in one process needs. Networks, new processes, links and signals to others are
# absent, so they are refused.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents64 getcwd chdir fchdir
    unlink unlinkat rmdir rename renameat renameat2
    brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu
    poll ppoll select pselect6 nanosleep clock_nanosleep
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
    clock_gettime clock_getres gettimeofday time times getrusage getrandom
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo exit exit_group
"""
# These succeed and do nothing. shutil and sqlite3 need them to, but Landlock does not govern them.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utimensat umask flock fsync fdatasync msync"
# These errors make the C library and Python do without.
_UNSUPPORTED = {"clone3": errno.ENOSYS, "listxattr": errno.ENOTSUP, "llistxattr": errno.ENOTSUP}
# A thread that shares its open files, where the watchdog can see them.
_CLONE_THREAD = 0x10000 | 0x400
_SOCKET_TYPE = 0xF
_SET_SECCOMP, _FILTER_MODE, _SET_NO_NEW_PRIVILEGES = 22, 2, 38
_INSTRUCTION_BYTES = 8


class CallFilter:
    """Compiled once, since libseccomp would compile it again for every child."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            _rules().export_bpf(file)
            file.seek(0)
            code = file.read()
        self._code = ctypes.create_string_buffer(code)
        length = len(code) // _INSTRUCTION_BYTES
        self._program = struct.pack("HP", length, ctypes.addressof(self._code))
        self._prctl = ctypes.CDLL(None).prctl

    def apply(self) -> None:
        self._prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        if self._prctl(_SET_SECCOMP, _FILTER_MODE, self._program, 0, 0):
            raise OSError("this kernel has no seccomp filters")


def _rules() -> Any:
    import fcntl
    import termios

    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError) as error:
        raise OSError("the libseccomp library is not installed") from error
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    rules = seccomp.SyscallFilter(ERRNO(errno.EPERM))

    def add(action: int, name: str, *conditions: Any) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        add(ALLOW, name)
    for name, error_number in (dict.fromkeys(_IGNORED.split(), 0) | _UNSUPPORTED).items():
        add(ERRNO(error_number), name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for mask, flags in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
        add(ALLOW, "open", Arg(1, MASKED_EQ, mask, flags))
        add(ALLOW, "openat", Arg(2, MASKED_EQ, mask, flags))
    # A folder that its owner cannot list could be neither measured nor emptied.
    add(ALLOW, "mkdir", Arg(1, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    add(ALLOW, "mkdirat", Arg(2, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    # Other commands can take leases, or direct signals at another process.
    for name in ("F_GETFD", "F_SETFD", "F_GETFL", "F_GETLK", "F_DUPFD", "F_DUPFD_CLOEXEC"):
        add(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, name)))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        add(ERRNO(0), "fcntl", Arg(1, EQ, command))
    for command in (termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX):
        add(ALLOW, "ioctl", Arg(1, EQ, command))
    # asyncio wakes itself through a pair of sockets. A stream cannot be pointed anywhere else.
    stream = Arg(1, MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    add(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
    add(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    return rules
