"""Which names a cell's statements bind and read, so that only the needed ones have to run."""

import ast
import contextlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Cell magics whose body is ordinary code, run once.
_TRANSPARENT_MAGICS = ("%%time\n", "%%time ", "%%capture")
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    """`functions` and `imports` are subsets of `binds`; `alters` holds x for `x[0] = 1`."""

    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]
    functions: frozenset[str]
    imports: frozenset[str]
    alters: frozenset[str]


def parse(source: str) -> ast.Module:
    """Parse a cell, which may hold IPython's magics and shell escapes."""
    if source.lstrip().startswith(_TRANSPARENT_MAGICS):
        source = "#" + source.lstrip()
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            return ast.parse(TransformerManager().transform_cell(source))


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[Statement, ...]:
    """Return a cell's top-level statements; none if it does not parse."""
    try:
        return tuple(_analyse(node) for node in parse(source).body)
    except (*UNPARSABLE, RuntimeError):
        return ()


def is_stub(statement: Statement) -> bool:
    """Whether nbgrader's placeholder is still there, and comes before any `return`."""
    if "NotImplementedError" not in statement.reads:
        return False
    exits = [node for node in ast.walk(statement.node) if isinstance(node, ast.Raise | ast.Return)]
    return not exits or isinstance(min(exits, key=lambda node: node.lineno), ast.Raise)


def definitions(code: Iterable[Statement]) -> dict[str, Statement]:
    """Map each name to the last statement that defines it as a function, or imports it."""
    found: dict[str, Statement] = {}
    for statement in code:
        if not is_stub(statement):
            value = statement.node.value if isinstance(statement.node, ast.Assign) else None
            alias = isinstance(value, ast.Name) and value.id in found
            names = statement.binds if alias else statement.functions | statement.imports
            found.update(dict.fromkeys(names, statement))
    return found


def spoilers(code: Sequence[Statement], names: Iterable[str]) -> set[Statement]:
    """Return the statements that would undo these functions: leftover stubs, and `f = f(x)`."""
    defined = definitions(code)
    protected = defined.keys() & set(names)
    return {
        statement
        for statement in code
        if statement.binds & protected
        and statement not in defined.values()
        and (is_stub(statement) or isinstance(statement.node, ast.Assign))
    }


def free_names(code: Iterable[Statement], later: Iterable[str] = ()) -> set[str]:
    """Return the names that must exist before `code` runs, if `later` are read after it."""
    wanted = set(later)
    for statement in reversed(list(code)):
        # A block that sets a name and then uses it does not need it from above; `x = x + 1` does.
        own = statement.binds if hasattr(statement.node, "body") else frozenset()
        wanted = (wanted - statement.binds) | (statement.reads - own)
    return wanted


def needed(available: Sequence[Statement], names: Iterable[str]) -> list[Statement]:
    """Return, in order, the statements that `names` depend on."""
    binders: dict[str, list[int]] = {}
    for index, statement in enumerate(available):
        for name in statement.binds | statement.alters:
            binders.setdefault(name, []).append(index)
    chosen: set[int] = set()
    # `from module import *` may be where any name comes from.
    pending = ["*", *names]
    while pending:
        for index in binders.pop(pending.pop(), []):
            chosen.add(index)
            pending.extend(available[index].reads)
    return [available[index] for index in sorted(chosen)]


def execute(chosen: Iterable[Statement], namespace: dict[str, Any]) -> None:
    """Run statements in `namespace`, passing over those that fail."""
    for statement in chosen:
        with contextlib.suppress(Exception, SystemExit):
            exec(compile(ast.Module([statement.node], []), "<notebook>", "exec"), namespace)


def _analyse(node: ast.stmt) -> Statement:
    found: dict[str, set[str]] = {
        kind: set() for kind in ("reads", "binds", "functions", "imports", "alters")
    }
    _visit(node, found)
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        found["functions"] |= found["binds"]
    return Statement(node, **{kind: frozenset(names) for kind, names in found.items()})


def _visit(node: ast.AST, found: dict[str, set[str]]) -> None:
    if isinstance(node, ast.Name):
        found["reads" if isinstance(node.ctx, ast.Load) else "binds"].add(node.id)
    elif isinstance(node, ast.alias):
        name = node.asname or node.name.partition(".")[0]
        found["binds"].add(name)
        found["imports"].add(name)
    elif isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.GeneratorExp)):
        found["reads"] |= _outside_names(node)
        if isinstance(node, _DEFINITIONS):
            found["binds"].add(node.name)
            found["functions"].add(node.name)
    else:
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            found["reads"].add(node.target.id)
        stored = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        if stored and isinstance(owner := getattr(node, "value", None), ast.Name):
            found["alters"].add(owner.id)
        for child in ast.iter_child_nodes(node):
            _visit(child, found)


def _outside_names(scope: ast.AST) -> set[str]:
    read: set[str] = set()
    local: set[str] = set()
    defaults: set[str] = set()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else local).add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, ast.arguments):
            # In `def f(k=k)`, the default is read outside the function.
            for default in filter(None, [*node.defaults, *node.kw_defaults]):
                defaults |= {n.id for n in ast.walk(default) if isinstance(n, ast.Name)}
    return (read - local) | defaults
