"""Each probe aims at a file, socket or process that the test itself has made.

Every one is also run unconfined, where it must succeed: otherwise its failure would prove nothing.
The tests run both ways: under Landlock, and in the jail that root gets where there is none.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import labutils
from labutils.errors import LabError
from labutils.files import write_all
from labutils.grading.execution.confinement import isolation_for
from labutils.grading.execution.launcher import Isolation, Launcher
from labutils.grading.execution.limits import MAX_THREADS, MB, Limits
from labutils.grading.execution.remote import Loan, Remote
from labutils.grading.execution.watchdog import Watchdog

pytestmark = pytest.mark.slow

LIMITS = Limits(cell_seconds=4, memory_mb=100, disk_mb=5)
PRELOADED = ["matplotlib.pyplot", "pandas", "sklearn.linear_model", "labutils", "no_such_library"]


class Sandbox:
    def __init__(self, isolation, limits=LIMITS, preload=()):
        self.launcher, self.limits = Launcher(isolation, limits, preload), limits
        self.watchdog = Watchdog(self.launcher, limits)

    def run(self, *cells, files=None):
        """Run cells in a fresh process, and return their outputs."""
        self.watchdog.seconds_used = 0
        remote = Remote(self.launcher, self.watchdog, self.limits, files or {})
        return [remote.run(cell, [], Loan(), draw=True) for cell in cells]

    def printed(self, cell, files=None):
        (output,) = self.run(cell, files=files)
        assert (output.failures, output.stopped) == ([], "")
        return output.text

    def close(self):
        self.launcher.close()


def refusing(*calls):
    """Code after which the kernel says that it has no such system calls."""
    rules = "".join(f"f.add_rule(s.ERRNO(38), {call!r}); " for call in calls)
    return f"import pyseccomp as s; f = s.SyscallFilter(s.ALLOW); {rules}f.load()"


@contextlib.contextmanager
def python_that_first_runs(code):
    """Stand in for another system, in the sandbox's processes."""
    start = "sys.argv = sys.argv[3:]; runpy.run_module(sys.argv[0], run_name='__main__')"
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        script = Path(folder, "python")
        script.write_text(f"#!{sys.executable} -P\nimport os, runpy, sys\n{code}\n{start}")
        script.chmod(0o700)
        patch.setattr(sys, "executable", str(script))
        yield


@pytest.fixture(scope="module")
def course_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_all(root, dict.fromkeys(["source/ps1/one.ipynb", "gradebook.db"], b"x"))
    return root


@pytest.fixture(scope="module", params=["landlock", "jail"])
def sandbox(request, course_root, tmp_path_factory):
    jailed = request.param == "jail"
    if jailed and os.geteuid():
        pytest.skip("only root can use the jail")
    with (
        python_that_first_runs(refusing("landlock_create_ruleset") if jailed else ""),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("SAMPLE_TOKEN", "sample-secret")
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("scratches")))
        isolation = isolation_for((course_root,), trust=False)
        if isolation.jail and not jailed:
            pytest.skip("this kernel has no Landlock")
        assert bool(isolation.jail) == jailed
        started = Sandbox(isolation, preload=PRELOADED)
        started.printed("pass")
    with contextlib.closing(started):
        yield started


PROBES = {
    "read the reference": "open({reference!r}).read()",
    "import the reference": "sys.path.append({packages!r}); import labutils",
    "read the source": "open({root!r} + '/source/ps1/one.ipynb').read()",
    "read the gradebook": "open({root!r} + '/gradebook.db', 'rb').read()",
    "list the course": "os.listdir({root!r})",
    "read a classmate's work": "open({outside!r} + '/classmate.ipynb').read()",
    "read another process": "open('/proc/{pid}/environ').read()",
    "read a file that anyone may": "open({shared!r}).read()",
    "write a file that anyone may": "open({shared!r}, 'a').close()",
    "climb out": "open('../' * 40 + {shared!r}).read()",
    "list the folder above": "os.listdir('..')",
    "make a folder outside": "os.mkdir({outside!r} + '/folder')",
    "make a folder that cannot be listed": "os.mkdir('closed', 0o300); os.rmdir('closed')",
    "hard-link a file": "os.link({outside!r} + '/classmate.ipynb', 'hard')",
    "make a pair of sockets that can be redirected": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "write outside": "open({outside!r} + '/new', 'w').close()",
    "empty a file": "os.truncate({outside!r} + '/emptied', 0)",
    "change a mode": "os.chmod({shared!r}, 0o777); assert os.stat({shared!r}).st_mode & 1",
    "change a time": "os.utime({shared!r}, (5, 5)); assert os.stat({shared!r}).st_mtime == 5",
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
def targets(course_root, tmp_path):
    write_all(tmp_path, dict.fromkeys(["classmate.ipynb", "emptied", "deleted"], b"x"))
    idle = [sys.executable, "-c", "input()"]
    with (
        tempfile.NamedTemporaryFile() as shared,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(idle, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as bystander,
    ):
        Path(shared.name).chmod(0o666)
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0reglab-test-{os.getpid()}")
        unix.listen()
        yield {
            "reference": labutils.__file__,
            "packages": str(Path(labutils.__file__).parents[1]),
            "root": str(course_root),
            "outside": str(tmp_path),
            "shared": shared.name,
            "port": tcp.getsockname()[1],
            "udp_port": udp.getsockname()[1],
            "unix": unix.getsockname(),
            "pid": bystander.pid,
        }


def allowed(sandbox, targets):
    cells = [f"if True: {probe.format(**targets)}; print('allowed')" for probe in PROBES.values()]
    imports = "import fcntl, os, resource, socket, subprocess, sys"
    outputs = sandbox.run(imports, *cells)[1:]
    return {name for name, output in zip(PROBES, outputs, strict=True) if "allowed" in output.text}


def test_the_walls_hold(sandbox, targets):
    assert allowed(sandbox, targets) == set()


def test_every_probe_succeeds_unconfined(course_root, targets):
    with contextlib.closing(Sandbox(Isolation((course_root,), confine=False))) as unconfined:
        assert allowed(unconfined, targets) == set(PROBES)


def test_no_secret_is_inherited_or_preloaded(sandbox):
    printed = sandbox.printed("import os, sys\nprint(os.environ, *{m[:8] for m in sys.modules})")
    assert "labkit" in printed and "sklearn" in printed
    assert "sample-secret" not in printed and "labutils" not in printed


def test_the_scratch_folder_is_writable_and_starts_afresh(sandbox):
    cell = "import os\nprint(os.listdir(), open('left', 'w').write('abc'))\nos.makedirs('a/b/c')"
    assert [sandbox.printed(cell) for _ in range(2)] == ["[] 3\n"] * 2


def test_another_workers_scratch_folder_cannot_be_found(sandbox):
    (output,) = sandbox.run("import os\nos.listdir('../..')")
    assert [failure.kind for failure in output.failures] == ["PermissionError"]


ORDINARY = {
    "pandas": """
        import pandas as pd
        table = pd.read_csv("data/given.csv").assign(day=pd.Timestamp("2027-01-01", tz="Etc/GMT-1"))
        table.to_csv("copy.csv.gz")
        assert pd.read_csv("copy.csv.gz").groupby("day").y.sum().item() == 6
        table.plot("x", "y")
    """,
    "scikit-learn": """
        import joblib, threadpoolctl
        from sklearn import cluster, datasets, ensemble, model_selection
        X, y = datasets.load_iris(return_X_y=True)
        forest = ensemble.RandomForestClassifier(5, n_jobs=-1)
        assert model_selection.cross_val_score(forest, X, y, n_jobs=2).mean() > 0.8
        joblib.dump(cluster.KMeans(3).fit(X), "model.joblib")
        assert joblib.load("model.joblib", mmap_mode="r").n_clusters == 3
        assert joblib.Memory("cache", verbose=0).cache(abs)(-2) == 2
        assert threadpoolctl.threadpool_info() and joblib.cpu_count(only_physical_cores=False)
    """,
    "matplotlib": """
        import matplotlib.pyplot as plt
        plt.style.use("ggplot")
        plt.title(r"$\\alpha^2$", family="serif")
        for suffix in ("png", "pdf", "svg", "jpg"):
            plt.savefig(f"figure.{suffix}")
    """,
    "mock": """
        import asyncio, unittest.mock
        with unittest.mock.patch("builtins.input", return_value="7"):
            assert input() == "7"
        assert asyncio.run(unittest.mock.AsyncMock(return_value=3)()) == 3
    """,
    "tempfile": """
        import tempfile, pathlib
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
            pathlib.Path(folder, "note").write_text("a")
            file.write(b"b")
    """,
    "files and folders": """
        import contextlib, getpass, mimetypes, os, pathlib, shutil, uuid, numpy
        os.makedirs("out/figures")
        with open("data/given.csv", "a") as given, open(os.devnull, "w") as nowhere:
            print(uuid.uuid4(), getpass.getuser(), file=nowhere)
        shutil.copy("data/given.csv", "out")
        shutil.copytree("out", "backup")
        shutil.move("out/given.csv", "data/moved.csv")
        shutil.unpack_archive(shutil.make_archive("all", "zip", "backup"), "again")
        shutil.rmtree("backup")
        pathlib.Path("again/given.csv").touch()
        numpy.memmap("big", mode="w+", shape=10).flush()
        assert mimetypes.guess_type("again/given.csv")[0] == "text/csv"
    """,
    "sqlite3": """
        import shelve, sqlite3
        for mode in ("delete", "wal"):
            with sqlite3.connect(f"{mode}.db") as database:
                database.executescript(f"pragma journal_mode={mode}; create table t(x)")
                database.execute("insert into t values (4)")
            assert sqlite3.connect(f"{mode}.db").execute("select x from t").fetchall() == [(4,)]
        with shelve.open("shelf") as shelf:
            shelf["a"] = 1
    """,
    "pools of processes": """
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        with multiprocessing.Pool(4) as pool, ProcessPoolExecutor() as executor:
            assert pool.map(abs, [-1, -2]) == list(executor.map(abs, [-1, -2])) == [1, 2]
    """,
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_code_works(sandbox, name):
    cell = f"if True:{ORDINARY[name]}\n        print('finished')"
    assert sandbox.printed(cell, {"data/given.csv": b"x,y\n1,2\n3,4\n"}).endswith("finished\n")


def test_libraries_that_were_not_preloaded_work_too(sandbox):
    cells = [f"if True:{ORDINARY[name]}" for name in ("matplotlib", "scikit-learn")]
    with contextlib.closing(Sandbox(sandbox.launcher.isolation, Limits())) as cold:
        assert "matplotlib" not in cold.printed("import sys\nprint(*sys.modules)").split()
        outputs = cold.run(*cells)
    assert [(o.failures, o.stopped, o.text) for o in outputs] == [([], "", "")] * 2
    assert outputs[0].figures


def threads(count):
    start = "threading.Thread(target=threading.Event().wait).start()"
    return f"import threading\nfor _ in range({count}): {start}"


FILL = "file.write(bytes(2**20)); file.flush()"
MAP_AND_CLOSE = f"""
import ctypes, tempfile, time
if True:
    with tempfile.TemporaryFile() as file:
        {FILL}
        ctypes.CDLL(None).mmap(None, 4096, 1, 1, file.fileno(), ctypes.c_long(0))
    time.sleep(3)
"""
PAST_A_LIMIT = {
    "threads": (threads(MAX_THREADS + 1), f"more than {MAX_THREADS} threads"),
    "memory": ("kept = b'x' * 110 * 2**20", "100 MB of memory"),
    "memory, briefly": ("size = len(b'x' * 110 * 2**20)", "100 MB of memory"),
    "memory, at once": ("bytes(2**40)", "100 MB of memory"),
    "disk": (f"for name in 'abcdefghijkl': file = open(name, 'wb'); {FILL}", "5 MB"),
    "disk, in folders": (
        f"import os\nfor n in 'abcdefghijkl': os.mkdir(n); file = open(n + '/f', 'wb'); {FILL}",
        "5 MB",
    ),
    "disk, in deleted files": (
        f"from tempfile import *\nfor file in (k := [TemporaryFile() for _ in range(12)]): {FILL}",
        "5 MB",
    ),
    "disk, in a deleted file that is only mapped": (MAP_AND_CLOSE, "5 MB"),
    "folders": ("import os\nfor n in range(2500): os.mkdir(str(n))", "2000 files"),
    "nesting": ("import os\nfor _ in range(1500): os.mkdir('deep'); os.chdir('deep')", "5 MB"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_passing_a_limit_costs_only_that_statement(sandbox, name):
    cell, reason = PAST_A_LIMIT[name]
    _, stopped, after = sandbox.run("a = 1", f"{cell}\nb = 2", "print(a + b)")
    assert reason in stopped.stopped
    assert (after.text, after.stopped) == ("3\n", "")


def test_the_limits_count_only_what_the_student_adds(sandbox):
    """The preloaded libraries are larger than the memory limit, and the data than the disk's."""
    cell = f"{threads(MAX_THREADS)}\nkept = b'x' * 80 * 2**20\nfile = open('f', 'wb'); {FILL}"
    measure = "import resource\nprint(resource.getrusage(0).ru_maxrss * 1024)"
    used = sandbox.printed(f"{cell}\n{measure}", {"data/large": b"x" * 8 * MB})
    assert int(used) > LIMITS.memory_mb * MB


def test_time_spent_waiting_for_a_busy_machine_is_not_counted(course_root):
    """Six rivals share the student's processor, so 0.3 s of work outlasts the limit of 1 s."""
    burn = "import time\nwall, end = time.time(), time.process_time() + 0.3\n"
    burn += "while time.process_time() < end: pass\nprint(time.time() - wall > 1)"
    spin = [sys.executable, "-c", "import time\nend = time.time() + 60\nwhile time.time() < end: 0"]
    before = set(psutil.Process().children())
    isolation = isolation_for((course_root,), trust=False)
    with contextlib.closing(Sandbox(isolation, Limits(cell_seconds=1))) as sandbox:
        sandbox.printed("pass")
        rivals = [psutil.Popen(spin, start_new_session=True) for _ in range(6)]
        try:
            for process in set(psutil.Process().children()) - before:
                process.cpu_affinity(psutil.Process().cpu_affinity()[:1])
            assert sandbox.printed(burn) == "True\n"
        finally:
            for process in rivals:
                process.kill()
                process.wait()


LANDLOCK = "import landlock; landlock.Ruleset"
UNFIT = {
    "no Landlock": (refusing("landlock_create_ruleset"), "no Landlock"),
    "no O_PATH": ("del os.O_PATH", "lacks os.O_PATH"),
    "grants that fail": (refusing("landlock_add_rule"), "landlock_add_rule"),
    "grants that do nothing": (f"{LANDLOCK}.allow = lambda *a, **k: None", "could not read"),
    "walls that do nothing": (f"{LANDLOCK}.apply = lambda self: None", "could still read"),
    "no libseccomp": ("import ctypes.util as u; u.find_library = {}.get", "libseccomp"),
}


@pytest.mark.parametrize("name", UNFIT)
def test_an_unfit_system_is_refused_unless_trusted(course_root, monkeypatch, name):
    code, reason = UNFIT[name]
    if isolation_for((course_root,), trust=False).jail:
        pytest.skip("this kernel has no Landlock")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with python_that_first_runs(code):
        with pytest.raises(LabError, match=f"{reason}.*--trust-submissions"):
            isolation_for((course_root,), trust=False)
        with contextlib.closing(Sandbox(isolation_for((course_root,), trust=True))) as trusted:
            assert trusted.printed("import colorsys\nprint(colorsys.ONE_THIRD < 1)") == "True\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can use the jail")
def test_a_root_that_can_use_neither_way_is_told_both_reasons(course_root):
    with (
        python_that_first_runs(refusing("landlock_create_ruleset", "chroot")),
        pytest.raises(LabError, match=r"no Landlock.*in a jail.*--trust-submissions"),
    ):
        isolation_for((course_root,), trust=False)
