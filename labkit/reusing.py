"""Bringing a student's own functions forward from their earlier notebooks."""

import ast
import contextlib
import inspect
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labkit import messages, mode
from labkit.checking import cases
from labkit.checking.judging import judge
from labkit.checking.trials import Function
from labkit.notebook.statements import Statement, execute, is_stub, needed, spoilers, statements


def reuse(*notebooks: str) -> None:
    """Load the functions saved in these notebooks, without running their demonstrations."""
    functions: dict[str, Any] = {}
    missing = []
    for name in notebooks:
        if path := find_notebook(name):
            functions |= _functions_in(path, functions)
        else:
            missing.append(name)
    stems = {Path(name).stem for name in notebooks}
    wanted = [key.name for key in cases.stored().values() if key.notebook in stems]
    caller = inspect.currentframe().f_back  # type: ignore[union-attr]
    caller.f_globals.update({name: _stub(name) for name in wanted} | functions)  # type: ignore[union-attr]
    if not mode.grading():
        _report({name: functions.get(name) for name in wanted}, missing)


def find_notebook(name: str) -> Path | None:
    """Return the saved copy of a lab notebook with most work in it, even if it was renamed."""
    stem = Path(name).stem
    exercises = {key.name for key in cases.stored().values() if key.notebook == stem}
    copies = [
        path
        for path in sorted(Path().glob("*.ipynb"))
        if path.stem.startswith(stem)
        or (exercises and 2 * len(exercises & _defined(_code(path))) > len(exercises))
    ]
    if len(copies) < 2:
        return copies[0] if copies else None
    return max(copies, key=lambda path: (_work_done(path), path.stat().st_mtime))


def _code(path: Path) -> list[Statement]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [statement for source in sources for statement in statements(source)]


def _defined(code: Iterable[Statement]) -> set[str]:
    return {name for statement in code for name in statement.functions}


def _work_done(path: Path) -> int:
    return len(_defined(statement for statement in _code(path) if not is_stub(statement)))


def _functions_in(path: Path, earlier: dict[str, Any]) -> dict[str, Any]:
    code = _code(path)
    # A function defined inside a `with needs` block belongs to that demonstration.
    names = _defined(s for s in code if not isinstance(s.node, ast.With))
    unwanted = spoilers(code, names)
    code = [statement for statement in code if statement not in unwanted]
    namespace = {"__name__": "__main__", **earlier}
    names |= set(cases.stored())
    with contextlib.redirect_stdout(io.StringIO()):
        execute(needed(code, names), namespace)
    return {name: namespace[name] for name in names if callable(namespace.get(name))}


def _stub(name: str) -> Function:
    def stub(*_: Any, **__: Any) -> None:
        raise NotImplementedError

    stub.__name__ = name
    stub.__code__ = stub.__code__.replace(co_name=name)
    return stub


def _report(functions: dict[str, Function | None], missing: list[str]) -> None:
    states = {
        name: judge(function, cases.stored()[name]).state if function else "not attempted"
        for name, function in functions.items()
    }
    right = sum(state == "right" for state in states.values())
    lines = [f"Loaded your saved functions: {right} of {len(states)} pass their checks."]
    lines += [f"`{name}` is not in this folder. Put your saved copy here." for name in missing]
    for state, label in (("wrong", "Not right yet"), ("not attempted", "Not attempted")):
        if names := [name for name in states if states[name] == state]:
            lines.append(f"{label}: `{'`, `'.join(names)}`.")
    if right < len(states):
        lines.append("After you mend one, save its notebook and run this cell again.")
    messages.show("right" if right == len(states) and not missing else "info", "\n".join(lines))
