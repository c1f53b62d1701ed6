"""The trusted side's view of a student's notebook as it runs. Every reply is distrusted."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from labkit.notebook.statements import line_of
from labsandbox.capture import MAX_FIGURES
from labsandbox.wire import Broken, Opaque, describe_error, is_plain, rebuild_error
from labutils.grading.execution.launcher import Launcher
from labutils.grading.execution.limits import Limits
from labutils.grading.execution.watchdog import CRASHED, Stopped, Watchdog


class OutOfTime(BaseException):
    """The whole submission has used its time."""


@dataclass(frozen=True)
class Failure:
    """An exception in the student's code. Only `kind` and `line` may reach feedback."""

    kind: str
    message: str
    line: str = ""  # as the student wrote it
    statement: int = -1  # its number within the cell that was running
    test_line: int = 0  # if it was raised by a test, and not by the code that the test called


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
    lender: Callable[[str], Callable[..., Any]] | None = None
    # The student's own versions of these remember their results, for the length of one step.
    remembered: frozenset[str] = frozenset()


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
        self.source = ""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._remote.request("call", self.__name__, args, kwargs)


class Remote:
    """If the process dies, the next step gets a new one with the surviving statements replayed."""

    def __init__(
        self, launcher: Launcher, watchdog: Watchdog, limits: Limits, files: dict[str, bytes]
    ) -> None:
        self._launcher, self._watchdog, self._limits = launcher, watchdog, limits
        self._files = files
        self._sources: dict[str, str] = {}
        self._history: list[_Cell] = []
        self._alive = False
        self._loan = Loan()
        self._at = -1
        # What happened during the current step.
        self.borrowed: set[str] = set()
        self.failure: Failure | None = None
        self.is_faithful = True  # every value that came back was plain data

    def run(self, source: str, skip: Iterable[int], loan: Loan, draw: bool) -> Output:
        """Run a cell. A statement that ends the process is left out, and the rest run again."""
        cell = _Cell(f"<cell {len(self._history)}>", source, set(skip), loan)
        self._sources[cell.name] = source
        output = None
        while output is None:
            self._revive()
            output = self._attempt(cell, draw)
        self._history.append(cell)
        output.stopped = cell.stopped
        return output

    @contextmanager
    def testing(self, loan: Loan, functions: Iterable[str]) -> Iterator[None]:
        """Allow `fetch`, calls and `run_test`, under one time limit. Raises Stopped if it ends."""
        self._revive()
        with self._step(loan, functions):
            yield

    def run_test(self, source: str) -> tuple[Any, Failure | None]:
        """Run a test beside the student's code. Return its value, and where in it it failed."""
        value = failure = None
        try:
            value = self.request("test", source)
        except Exception:
            failure = self.failure or Failure("RuntimeError", "")
        # What it leaves behind is there for the cells below, in a replay too.
        self._history.append(_Cell("<test>", source, set(), self._loan))
        return value, failure

    def fetch(self, name: str) -> Any:
        """Return the student's data, or a stand-in for their function. Raises NameError."""
        match self.request("fetch", name):
            case ("function", list(variables)):
                return StandIn(self, name, [str(item)[:80] for item in variables[:5]])
            case ("data", value):
                return value
        raise NameError(name)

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
                    failure = self._failure(details)
                    self.failure = self.failure or failure
                    error = rebuild_error(failure.kind, failure.message)
                    vars(error)["student_line"] = failure.line
                    raise error
                case ("not plain",):
                    self.is_faithful = False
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
        loan = self._loan
        refusal = "not plain", "TypeError", f"{name} can be lent for plain data only"
        try:
            if not loan.lender or name not in loan.always | loan.if_absent:
                raise NameError(f"name {name!r} is not defined")
            if any(isinstance(argument, Opaque) for argument in (*args, *kwargs.values())):
                return self._channel.send(*refusal)
            if not is_plain(result := loan.lender(name)(*args, **kwargs)):
                return self._channel.send(*refusal)
            self.borrowed.add(name)
            return self._channel.send("done", result)
        except Exception as error:
            return self._channel.send("raised", *describe_error(error))

    @contextmanager
    def _step(self, loan: Loan, functions: Iterable[str] = ()) -> Iterator[None]:
        if self._watchdog.seconds_used > self._limits.submission_seconds:
            raise OutOfTime
        self.borrowed, self.failure, self._loan, self._at = set(), None, loan, -1
        self.is_faithful = True
        try:
            with self._watchdog.step(self._process):
                names = loan.always, loan.if_absent, loan.remembered, functions
                self.request("substitute", *map(sorted, names))
                yield
        except (Stopped, Broken) as stop:
            self._alive = False
            raise Stopped(str(stop) or CRASHED) from None

    def _attempt(self, cell: _Cell, draw: bool) -> Output | None:
        try:
            with self._step(cell.loan):
                reply = self.request("run", cell.name, cell.source, cell.skip, draw)
                return self._output(reply)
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

    def _failure(self, details: Any) -> Failure:
        match details:
            case (str(kind), str(message), str(cell), int(number), *at):
                line = line_of(self._sources.get(cell, ""), number)
                statement = at[0] if at and isinstance(at[0], int) else -1
                kind = type(rebuild_error(kind, "")).__name__
                return Failure(kind, message[:2000], line, statement, number * (cell == "<test>"))
        raise Broken

    def _output(self, reply: Any) -> Output:
        limit = self._limits.output_characters
        match reply:
            case (str(text), list(figures), list(failures)):
                if len(text) > limit:
                    text = f"{text[:limit]}\n[Output cut at {limit:,} characters.]"
                pictures = [figure for figure in figures[:MAX_FIGURES] if isinstance(figure, bytes)]
                return Output(text, pictures, [self._failure(each) for each in failures[:50]])
        raise Broken
