"""Running a notebook's statements, for the kit and the grader alike."""

import ast
import codeop
import linecache
from collections.abc import Iterable
from types import FunctionType
from typing import Any

from labkit.notebook.statements import Statement

_ABSENT = object()


class Workspace:
    """A notebook's names, and the functions that a variable of the same name has since hidden."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self._compile: Any = codeop.Compile()  # remembers `from __future__` imports
        self._hidden: dict[str, Any] = {}
        self._swapped: list[tuple[dict[str, Any], str, Any, Any]] = []

    def run(self, statement: Statement, filename: str) -> Any:
        """Run a statement, and return its value if it has one."""
        for name in statement.binds:
            if callable(function := self.namespace.get(name)):
                self._hidden[name] = function
        return self.evaluate(statement.node, filename)

    def evaluate(self, node: ast.stmt, filename: str) -> Any:
        if isinstance(node, ast.Expr):
            return eval(self._compile(ast.Expression(node.value), filename, "eval"), self.namespace)
        exec(self._compile(ast.Module([node], []), filename, "exec"), self.namespace)
        return None

    def function(self, name: str) -> Any:
        """Return the function that last had this name, or None."""
        value = self.namespace.get(name)
        return value if callable(value) else self._hidden.get(name)

    def uncover(self, names: Iterable[str]) -> None:
        """Until `restore`, give these names back to their functions."""
        for name in names:
            if name in self._hidden and not callable(self.namespace.get(name)):
                self.swap(self.namespace, name, self._hidden[name])

    def swap(self, namespace: dict[str, Any], name: str, value: Any) -> None:
        self._swapped.append((namespace, name, value, namespace.get(name, _ABSENT)))
        namespace[name] = value

    def restore(self) -> None:
        """Undo every swap, but for names that have been bound afresh since."""
        while self._swapped:
            namespace, name, value, original = self._swapped.pop()
            if namespace.get(name, value) is value:
                namespace[name] = original
                if original is _ABSENT:
                    del namespace[name]

    def namespaces(self) -> list[dict[str, Any]]:
        """Functions from earlier notebooks have globals of their own."""
        found = {id(self.namespace): self.namespace}
        for value in self.namespace.values():
            if isinstance(value, FunctionType) and value.__module__ == "__main__":
                found[id(value.__globals__)] = value.__globals__
        return list(found.values())


def remember(filename: str, source: str) -> None:
    """Let tracebacks and `inspect.getsource` find a cell's text, as they can in Jupyter."""
    linecache.cache[filename] = len(source), None, f"{source}\n".splitlines(True), filename
