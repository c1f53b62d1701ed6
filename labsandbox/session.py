"""Serving the grader's requests: run a cell, fetch a variable, call a function."""

import ast
import contextlib
import sys
import traceback
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from labkit.checking.trials import borrowed_variables
from labkit.notebook.statements import parse
from labsandbox.shell import Capture
from labsandbox.wire import Channel, describe_error, rebuild_error

_ABSENT = object()


class Session:
    """One notebook's namespace. Nothing here is trusted: a student's code can change all of it."""

    def __init__(self, shell: InteractiveShell, channel: Channel, output_limit: int) -> None:
        self._namespace = shell.user_ns
        self._channel = channel
        self._compile: Any = shell.compile  # remembers `from __future__` imports
        self._output_limit = output_limit
        self._replaced: list[tuple[dict[str, Any], str, Any, Any]] = []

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
        capture, errors = self._capture(draw), []
        try:
            body = parse(source).body
        except SyntaxError as error:
            return "", [], [("SyntaxError", error.msg, name, error.lineno or 0)]
        steps: list[Callable[[], None]] = [
            partial(self._execute, name, node, node is body[-1]) for node in body
        ]
        for index, action in enumerate([*steps, capture.show]):
            if index in skip:
                continue
            self._channel.send("at", index)
            self._channel.receive()
            try:
                action()
            except MemoryError:
                raise
            except BaseException as error:
                errors.append(_report(error))
        return capture.text.getvalue(), capture.figures, errors[:10]

    def fetch(self, name: str) -> tuple[str, Any]:
        if name not in self._namespace:
            return "absent", None
        value = self._namespace[name]
        return ("function", borrowed_variables(value)) if callable(value) else ("data", value)

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        capture = self._capture(draw=False)
        try:
            return self._namespace[name](*args, **kwargs)
        finally:
            capture.show()

    def substitute(self, always: list[str], if_absent: list[str]) -> None:
        """Put back the student's own functions, then replace these by the grader's right ones."""
        for namespace, name, stand_in, original in reversed(self._replaced):
            if namespace.get(name) is stand_in:
                del namespace[name]
                if original is not _ABSENT:
                    namespace[name] = original
        self._replaced = []
        for namespace in self._namespaces():
            for name in {*always, *(name for name in if_absent if name not in namespace)}:
                stand_in = self._borrowed(name)
                self._replaced.append((namespace, name, stand_in, namespace.get(name, _ABSENT)))
                namespace[name] = stand_in

    def _namespaces(self) -> list[dict[str, Any]]:
        """Functions from earlier notebooks have globals of their own."""
        found = {id(self._namespace): self._namespace}
        for value in self._namespace.values():
            if isinstance(value, FunctionType) and value.__module__ == "__main__":
                found[id(value.__globals__)] = value.__globals__
        return list(found.values())

    def _borrowed(self, name: str) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            self._channel.send("borrow", name, args, kwargs)
            outcome, *details = self._channel.receive()
            if outcome == "raised":
                raise rebuild_error(*details)
            return details[0]

        return stand_in

    def _execute(self, name: str, node: ast.stmt, last: bool) -> None:
        if last and isinstance(node, ast.Expr):
            value = eval(self._compile(ast.Expression(node.value), name, "eval"), self._namespace)
            if value is not None:
                display(value)
        else:
            exec(self._compile(ast.Module([node], []), name, "exec"), self._namespace)

    def _capture(self, draw: bool) -> Capture:
        capture = Capture(self._output_limit, draw)
        sys.stdout = sys.stderr = capture
        plt.show = capture.show
        return capture


def _report(error: BaseException) -> tuple[str, str, str, int]:
    """Return an error's kind and message, and the last cell and line that it passed through."""
    cell, line = "", 0
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith("<cell "):
            cell, line = frame.f_code.co_filename, number
    with contextlib.suppress(Exception):
        return *describe_error(error), cell, line
    return "RuntimeError", "", cell, line
