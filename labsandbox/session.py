"""Serving the grader's requests: run a cell or a test, fetch a variable, call a function."""

import contextlib
import numbers
import sys
import traceback
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy.testing
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from labkit.checking.trials import borrowed_variables, quietly
from labkit.notebook.statements import statements
from labkit.notebook.workspace import Workspace, remember
from labkit.remembering import remembering
from labsandbox.capture import Capture, pyplot
from labsandbox.wire import Channel, describe_error, is_plain, rebuild_error

_ASSERTIONS = dict(vars(numpy.testing))


class Session:
    """One notebook's namespace. Nothing here is trusted: a student's code can change all of it."""

    def __init__(self, shell: InteractiveShell, channel: Channel, output_limit: int) -> None:
        self._workspace = Workspace(shell.user_ns)
        self._channel = channel
        self._output_limit = output_limit

    def serve(self) -> None:
        self._channel.send("done", None)
        while True:
            request, *arguments = self._channel.receive()
            try:
                self._channel.send("done", getattr(self, request)(*arguments))
            except BaseException as error:
                self._channel.send("raised", *_report(error))

    def run(self, name: str, source: str, skip: set[int], draw: bool) -> Any:
        """Run a cell one statement at a time, so that a failing line costs only itself."""
        capture, errors, code = self._capture(draw), [], statements(source)
        remember(name, source)
        for index in sorted({*range(len(code) + 1)} - skip):
            if index == len(code) and not (pyplot() and pyplot().get_fignums()):
                break
            self._channel.send("at", index)
            self._channel.receive()
            try:
                if index == len(code):
                    capture.show()
                elif (value := self._workspace.run(code[index], name)) is None:
                    continue
                elif draw and index == len(code) - 1:
                    display(value)
            except MemoryError:
                raise
            except BaseException as error:
                errors.append((*_report(error), index))
        return capture.text.getvalue(), capture.figures, errors[:50]

    def test(self, source: str) -> float | None:
        """Run a test as Jupyter would, and return the number that it ends in, if any."""
        capture, value = self._capture(draw=False), None
        vars(numpy.testing).update(_ASSERTIONS)
        try:
            for statement in statements(source):
                value = self._workspace.evaluate(statement.node, "<test>")
        finally:
            capture.show()
        return float(value) if isinstance(value, numbers.Real) and type(value) is not bool else None

    def fetch(self, name: str) -> tuple[str, Any]:
        if name not in self._workspace.namespace:
            return "absent", None
        value = self._workspace.namespace[name]
        if callable(value):
            return "function", borrowed_variables(value)
        return "data", self._admitting_changes(value)

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        capture = self._capture(draw=False)
        try:
            with quietly():
                return self._admitting_changes(self._workspace.namespace[name](*args, **kwargs))
        finally:
            capture.show()

    def substitute(
        self, always: list[str], if_absent: list[str], remembered: list[str], uncover: list[str]
    ) -> None:
        """Put back the student's own functions, then replace these by the grader's right ones."""
        self._workspace.restore()
        self._workspace.uncover(uncover)
        for namespace in self._workspace.namespaces() if always or if_absent else ():
            for name in remembered:
                if isinstance(own := namespace.get(name), FunctionType):
                    self._workspace.swap(namespace, name, remembering(own))
            for name in {*always, *(name for name in if_absent if name not in namespace)}:
                self._workspace.swap(namespace, name, self._borrowed(name, namespace.get(name)))

    def _admitting_changes(self, value: Any) -> Any:
        if not is_plain(value):
            self._channel.send("not plain")
        return value

    def _borrowed(self, name: str, own: Any) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            self._channel.send("borrow", name, args, kwargs)
            outcome, *details = self._channel.receive()
            if outcome == "done":
                return details[0]
            # Only plain data can be lent, and the student's own function may do the rest.
            if outcome == "not plain" and own:
                return own(*args, **kwargs)
            raise rebuild_error(*details)

        return stand_in

    def _capture(self, draw: bool) -> Capture:
        capture = Capture(self._output_limit, draw)
        sys.stdout = sys.stderr = capture
        if plt := pyplot():
            plt.show = capture.show
        return capture


def _report(error: BaseException) -> tuple[str, str, str, int]:
    """Return an error's kind and message, and the last cell and line that it passed through."""
    cell, line = "", 0
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(("<cell ", "<test>")):
            cell, line = frame.f_code.co_filename, number
    with contextlib.suppress(Exception):
        return *describe_error(error), cell, line
    return "RuntimeError", "", cell, line
