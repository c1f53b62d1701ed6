"""The trusted side's view of a student's notebook as it runs. Every reply is distrusted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from labsandbox.wire import Broken, describe_error, rebuild_error
from labutils.grading.execution.launcher import Launcher
from labutils.grading.execution.limits import Limits
from labutils.grading.execution.watchdog import CRASHED, Stopped, Watchdog


class OutOfTime(BaseException):
    """The whole submission has used its time."""


@dataclass(frozen=True)
class Failure:
    """An exception in the student's code. Only `kind` and the place may reach feedback."""

    kind: str
    message: str
    cell: str
    line: int


@dataclass
class Output:
    """What a cell gave. `stopped` says why a statement in it had to be ended."""

    text: str = ""
    figures: list[bytes] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    stopped: str = ""


@dataclass(frozen=True)
class Loan:
    """Which right functions replace the student's, and which only fill in for absent ones."""

    always: frozenset[str] = frozenset()
    if_absent: frozenset[str] = frozenset()


@dataclass
class _Cell:
    name: str
    source: str
    skip: set[int]
    loan: Loan
    stopped: str = ""


class StandIn:
    """A student's function, called across the pipe."""

    def __init__(self, remote: "Remote", name: str, borrowed_variables: list[str]) -> None:
        self._remote, self.__name__, self.borrowed_variables = remote, name, borrowed_variables

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._remote.request("call", self.__name__, args, kwargs)


class Remote:
    """If the process dies, the next step gets a new one with the surviving statements replayed."""

    def __init__(
        self,
        launcher: Launcher,
        watchdog: Watchdog,
        limits: Limits,
        files: dict[str, bytes],
        right_function: Callable[[str], Callable[..., Any]],
    ) -> None:
        self._launcher, self._watchdog, self._limits = launcher, watchdog, limits
        self._files, self._right_function = files, right_function
        self._history: list[_Cell] = []
        self._alive = False
        self._loan = Loan()
        self._at = -1
        # What happened during the current step.
        self.borrowed: set[str] = set()
        self.failure: Failure | None = None

    def run(self, name: str, source: str, skip: Sequence[int], loan: Loan, draw: bool) -> Output:
        """Run a cell. A statement that ends the process is left out, and the rest run again."""
        cell = _Cell(name, source, set(skip), loan)
        output = None
        while output is None:
            self._revive()
            output = self._attempt(cell, draw)
        self._history.append(cell)
        output.stopped = cell.stopped
        return output

    @contextmanager
    def test(self, loan: Loan) -> Iterator[None]:
        """Allow `fetch` and calls, under one time limit. Raises Stopped if the process ends."""
        self._revive()
        with self._step(loan):
            yield

    def fetch(self, name: str, namespace: dict[str, Any]) -> None:
        """Bind `name` in `namespace` to the student's data, or a stand-in for their function."""
        namespace.pop(name, None)
        match self.request("fetch", name):
            case ("function", list(variables)):
                namespace[name] = StandIn(self, name, [str(item)[:80] for item in variables[:5]])
            case ("data", value):
                namespace[name] = value

    def request(self, *message: Any) -> Any:
        self._channel.send(*message)
        while True:
            match self._channel.receive():
                case ("done", value):
                    return value
                case ("raised", "MemoryError", *_):
                    # Whatever it holds on to would starve the later exercises.
                    raise Stopped(self._watchdog.out_of_memory)
                case ("raised", *details):
                    failure = _failure(details)
                    self.failure = self.failure or failure
                    raise rebuild_error(failure.kind, failure.message)
                case ("at", int(index)):
                    # Blame for a passed limit must fall on the statement that has just ended.
                    if self._watchdog.inspect():
                        raise Broken
                    self._channel.send("go")
                    self._at = index
                case ("borrow", str(name), tuple(args), dict(kwargs)):
                    self._lend(name, args, kwargs)
                case _:
                    raise Broken

    def _lend(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        try:
            if name not in self._loan.always | self._loan.if_absent:
                raise NameError(f"name {name!r} is not defined")
            self.borrowed.add(name)
            self._channel.send("done", self._right_function(name)(*args, **kwargs))
        except Exception as error:
            self._channel.send("raised", *describe_error(error))

    @contextmanager
    def _step(self, loan: Loan) -> Iterator[None]:
        if self._watchdog.seconds_used > self._limits.submission_seconds:
            raise OutOfTime
        self.borrowed, self.failure, self._loan, self._at = set(), None, loan, -1
        try:
            with self._watchdog.step(self._process):
                self.request("substitute", sorted(loan.always), sorted(loan.if_absent))
                yield
        except (Stopped, Broken) as stop:
            self._alive = False
            raise Stopped(str(stop) or CRASHED) from None

    def _attempt(self, cell: _Cell, draw: bool) -> Output | None:
        try:
            with self._step(cell.loan):
                reply = self.request("run", cell.name, cell.source, cell.skip, draw)
                return _output(reply, self._limits.output_characters)
        except Stopped as stop:
            cell.stopped = str(stop)
            if self._at < 0 or self._at in cell.skip:
                cell.source = ""
            cell.skip.add(self._at)
            # A death can be too quick to cost any time, and there must be an end to them.
            self._watchdog.seconds_used += 1
            return None
        except Exception:
            return Output(failures=[self.failure] if self.failure else [])

    def _revive(self) -> None:
        while not self._alive:
            self._channel, self._process = self._launcher.launch(self._files)
            try:
                self._channel.receive()
            except Broken:
                raise OSError("the sandbox could not start") from None
            self._alive = True
            for cell in self._history:
                if self._attempt(cell, draw=False) is None:
                    break


def _failure(details: Any) -> Failure:
    match details:
        case (str(kind), str(message), str(cell), int(line)):
            return Failure(type(rebuild_error(kind, "")).__name__, message[:2000], cell, line)
    raise Broken


def _output(reply: Any, limit: int) -> Output:
    match reply:
        case (str(text), list(figures), list(failures)):
            if len(text) > limit:
                text = f"{text[:limit]}\n[Output cut at {limit:,} characters.]"
            pictures = [figure for figure in figures[:10] if isinstance(figure, bytes)]
            return Output(text, pictures, [_failure(failure) for failure in failures[:10]])
    raise Broken
