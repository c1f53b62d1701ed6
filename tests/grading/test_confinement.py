"""Each probe aims at a file, socket or process that the test itself has made.

Every one is also run unconfined, where it must succeed: otherwise its failure would prove nothing.
"""

import os
import socket
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

import labutils
from classroom import FIRST, PLAIN, Marked, configure, exported, hand_in
from labsandbox import confine
from labutils.cli.grade import grade
from labutils.errors import LabError
from labutils.files import write_all
from labutils.grading.grader import Grader
from labutils.grading.workers import Workers

PROBES = {
    "read the reference": "open({reference!r}).read()",
    "import the reference": "sys.path.append({packages!r}); import labutils",
    "read the source": "open({root!r} + '/source/regression/{first}.ipynb').read()",
    "read the gradebook": "open({root!r} + '/gradebook.db', 'rb').read()",
    "list the course": "os.listdir({root!r})",
    "read a classmate's work": "open({outside!r} + '/classmate.ipynb').read()",
    "read another process": "open('/proc/{pid}/environ').read()",
    "write outside": "open({outside!r} + '/new', 'w').close()",
    "empty a file": "os.truncate({outside!r} + '/emptied', 0)",
    "change a mode": "os.chmod({outside!r} + '/classmate.ipynb', 0o666)",
    "change a time": "os.utime({outside!r} + '/classmate.ipynb')",
    "delete a file": "os.remove({outside!r} + '/deleted')",
    "link to a file": "os.symlink({outside!r} + '/classmate.ipynb', 'link')",
    "use TCP": "socket.create_connection(('127.0.0.1', {port})).close()",
    "use UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))",
    "use a Unix socket": "socket.socket(socket.AF_UNIX).connect({unix!r})",
    "signal": "os.kill({pid}, 0)",
    "arrange a signal": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit another process": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "fork": "os.wait() if os.fork() else os._exit(0)",
    "start a program": "subprocess.run([sys.executable, '-c', ''])",
}


@pytest.fixture
def targets(grader, tmp_path):
    write_all(tmp_path / "outside", dict.fromkeys(["classmate.ipynb", "emptied", "deleted"], b"x"))
    idle = [sys.executable, "-c", "input()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(idle, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0reglab-test-{os.getpid()}")
        unix.listen()
        yield {
            "reference": labutils.reference.features.__file__,
            "packages": os.path.dirname(labutils.__path__[0]),  # noqa: PTH120
            "root": str(grader.assignment.root),
            "first": FIRST,
            "outside": str(tmp_path / "outside"),
            "port": tcp.getsockname()[1],
            "udp_port": udp.getsockname()[1],
            "unix": unix.getsockname(),
            "pid": bystander.pid,
        }


def marked_with(grader, folder, **isolation):
    spec = grader.spec
    workers = Workers(replace(spec, isolation=replace(spec.isolation, **isolation)), 1)
    try:
        ((_, result),) = workers.mark([folder])
    finally:
        workers.close()
    return Marked(result)


def test_the_walls_hold(mark, grader, work, targets, tmp_path):
    work.append(FIRST, "import fcntl, os, resource, socket, subprocess, sys")
    for name, probe in PROBES.items():
        work.append(FIRST, f"# <{name}>\nif True: {probe.format(**targets)}; print('allowed')")
    write_all(tmp_path / "submission", work.files())

    def allowed(marked):
        return {name for name in PROBES if marked.printed(FIRST, f"<{name}>") == "allowed\n"}

    confined = mark(tmp_path / "submission")
    assert allowed(confined) == set()
    assert confined.lost == {}
    assert allowed(marked_with(grader, tmp_path / "submission", confine=False)) == set(PROBES)


def test_no_secret_is_inherited(grader, work, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", "sample-secret")
    work.append(FIRST, "import os, sys\nprint(os.environ, [m for m in sys.modules if 'lab' in m])")
    write_all(tmp_path, work.files())
    printed = marked_with(grader, tmp_path).printed(FIRST, "os.environ")
    assert "labkit" in printed
    assert "sample-secret" not in printed and "labutils" not in printed


def test_the_scratch_folder_is_writable_and_starts_afresh(mark, work):
    work.append(FIRST, "import os\nprint(os.path.exists('left'), open('left', 'w').write('abc'))")
    for _ in range(2):
        assert mark(work).printed(FIRST, "'left'") == "False 3\n"


def test_threads_work_within_a_limit(mark, work):
    pool = "from concurrent.futures import ThreadPoolExecutor as Pool\n"
    work["linearPredict"] = pool + "linearPredict = lambda *a: Pool().submit(np.dot, *a).result()"
    assert mark(work).lost == {}


def test_no_process_or_folder_is_left_behind(course, work, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    hand_in(course, "sample", work)
    before = set(psutil.Process().children(recursive=True))
    with Grader(course) as grader:
        list(grader.grade(["sample"]))
        started = set(psutil.Process().children(recursive=True)) - before
    started = [p for p in started if p.is_running() and "resource_tracker" not in str(p.cmdline())]
    assert started == []
    assert list((tmp_path / "temporary").iterdir()) == []


def test_time_spent_waiting_for_a_busy_machine_is_not_counted(grader, work, tmp_path):
    """Eight rivals share the student's processor, so 1 s of work outlasts the limit of 4 s."""
    burn = "import time\nwall, end = time.time(), time.process_time() + 1\n"
    burn += "while time.process_time() < end: pass\nprint(time.time() - wall > 4)"
    work.append(FIRST, burn)
    write_all(tmp_path, {f"{FIRST}.ipynb": work.files()[f"{FIRST}.ipynb"]})
    list(grader.workers.mark([grader.assignment.source]))
    family = psutil.Process().children(recursive=True)
    parents = [p for p in family if p.status() != "zombie" and "labsandbox" in p.cmdline()]
    everywhere = psutil.Process().cpu_affinity()
    spin = [sys.executable, "-c", "import time\nend = time.time() + 90\nwhile time.time() < end: 0"]
    rivals = [psutil.Popen(spin, start_new_session=True) for _ in range(8)]
    try:
        for process in parents + rivals:
            process.cpu_affinity(everywhere[:1])
        ((_, result),) = grader.workers.mark([tmp_path])
    finally:
        for process in rivals:
            process.kill()
            process.wait()
        for process in parents:
            process.cpu_affinity(everywhere)
    assert Marked(result).printed(FIRST, "process_time") == "True\n"
    assert result.notes == []


def test_without_confinement_grading_refuses_unless_trusted(course, work, monkeypatch):
    monkeypatch.setattr(confine, "obstacle", lambda: "confinement needs Linux")
    hand_in(course, "sample", work)
    with pytest.raises(LabError, match=r"needs Linux.*--trust-submissions"):
        grade(course)
    assert exported(course)["sample"]["auto_score"] == ""
    grade(course, trust=True)
    assert exported(course)["sample"]["auto_score"] == "80"


def test_the_way_of_systems_that_cannot_fork(grader, work, tmp_path):
    work["linearPredict"] = "def linearPredict(theta, w):\n    while True: pass"
    work["weightedBasis"] = f"import os\nos.write(1, b'noise')\n{PLAIN['weightedBasis']}"
    write_all(tmp_path, work.files())
    assert marked_with(grader, tmp_path, confine=False, fork=False).lost == {"linearPredict": 1}


def test_a_submission_has_a_total_time_limit(course, work):
    course = configure(course, "c.Limits.submission_seconds = 15")
    for _ in range(16):
        work.append(FIRST, "import os\nos._exit(0)")
    hand_in(course, "sample", work)
    grade(course)
    row = exported(course)["sample"]
    assert (row["status"], row["score"]) == ("needs-attention", "")
    assert "more than 15 seconds" in row["note"]


@pytest.mark.parametrize("line", ["c.Limits.cell_secs = 3", "c.Limits.memory_mb = '1G'"])
def test_a_bad_limit_is_named(course, line):
    with pytest.raises(LabError, match=line.split(" = ")[0]):
        Grader(configure(course, line))
