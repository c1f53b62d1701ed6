"""Which names a cell's statements bind and read, so that only the needed ones have to run."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from labkit.notebook.parsing import parse

# Bound by a statement that may bind anything, such as `from module import *` or `%run`.
ANY_NAME = "*"
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_KINDS = ("reads", "binds", "functions", "imports", "alters", "calls_on")


@dataclass(frozen=True, eq=False)
class Statement:
    """`functions` and `imports` are subsets of `binds`.

    `alters` holds x for `x[0] = 1`, and `calls_on` holds it for `x.append(1)`.
    """

    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]
    functions: frozenset[str]
    imports: frozenset[str]
    alters: frozenset[str]
    calls_on: frozenset[str]

    @cached_property
    def tree(self) -> str:
        """The same for two statements that differ only in layout and comments."""
        return ast.dump(self.node)

    @property
    def may_be_random(self) -> bool:
        return "random" in self.tree

    @cached_property
    def is_stub(self) -> bool:
        """Whether it cannot get past nbgrader's placeholder."""
        if "NotImplementedError" not in self.reads or isinstance(self.node, ast.ClassDef):
            return False
        returns = [node.lineno for node in ast.walk(self.node) if isinstance(node, ast.Return)]
        return any(
            "NotImplementedError" in ast.dump(node) and not any(n < node.lineno for n in returns)
            for node in _unconditional(self.node)
            if isinstance(node, ast.Raise)
        )


def statements(source: str) -> tuple[Statement, ...]:
    """Return a cell's top-level statements."""
    return _read(source)[0]


def syntax_error(source: str) -> SyntaxError | None:
    return _read(source)[1]


def line_of(source: str, number: int) -> str:
    """Return a line as a message quotes it, or "" if there is no such line."""
    return "".join(source.split("\n")[number - 1 : number]).strip()[:200] if number > 0 else ""


def definitions(code: Iterable[Statement]) -> dict[str, list[Statement]]:
    """Map each name to the statements that define it as a function, or import it."""
    found: dict[str, list[Statement]] = {}
    for statement in code:
        if not statement.is_stub:
            value = statement.node.value if isinstance(statement.node, ast.Assign) else None
            alias = isinstance(value, ast.Name) and value.id in found
            for name in statement.binds if alias else statement.functions | statement.imports:
                found.setdefault(name, []).append(statement)
    return found


def imported_modules(code: Iterable[Statement]) -> set[str]:
    """Return the dotted names imported anywhere in `code`: a and a.b, for `from a import b`."""
    found = set()
    for node in (node for statement in code for node in ast.walk(statement.node)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return found


def free_names(code: Iterable[Statement], later: Iterable[str] = ()) -> set[str]:
    """Return the names that must exist before `code` runs, if `later` are read after it."""
    wanted = set(later)
    for statement in reversed(list(code)):
        # A block that sets a name and then uses it does not need it from above; `x = x + 1` does.
        own = statement.binds if hasattr(statement.node, "body") else frozenset()
        wanted = (wanted - statement.binds) | (statement.reads - own)
    return wanted


class Dependencies:
    """Which of some statements each name depends on."""

    def __init__(self, code: Sequence[Statement]) -> None:
        self._code = code
        self._binders: dict[str, list[int]] = {}
        # `plt.plot(…)` is no change to `plt` that an answer could depend on.
        variables = {name for statement in code for name in statement.binds - statement.imports}
        for index, statement in enumerate(code):
            for name in statement.binds | statement.alters | (statement.calls_on & variables):
                self._binders.setdefault(name, []).append(index)

    def of(self, names: Iterable[str]) -> list[Statement]:
        """Return, in order, the statements that `names` depend on."""
        chosen: set[int] = set()
        pending, seen = [ANY_NAME, *names], set()
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                for index in set(self._binders.get(name, ())) - chosen:
                    chosen.add(index)
                    pending.extend(self._code[index].reads)
        return [self._code[index] for index in sorted(chosen)]

    def are_pure(self, names: Iterable[str]) -> bool:
        """Whether these functions show no sign of depending on anything but their arguments."""
        return not any(
            s.binds - s.functions - s.imports
            or not s.binds
            or s.may_be_random
            or "Global(" in s.tree
            for s in self.of(names)
        )

    def names_used_by(self, names: Iterable[str]) -> set[str]:
        """Return `names`, and all that they read at any remove."""
        return set(names).union(*(statement.reads for statement in self.of(names)))


@lru_cache(maxsize=2048)
def _read(source: str) -> tuple[tuple[Statement, ...], SyntaxError | None]:
    body, error = parse(source)
    try:
        return tuple(map(_analyse, body)), error
    except RecursionError:
        return (), SyntaxError("the code is nested too deeply")


def _unconditional(node: ast.stmt) -> Iterator[ast.stmt]:
    yield node
    if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.With):
        for child in node.body:
            if not isinstance(child, ast.FunctionDef):
                yield from _unconditional(child)


def _analyse(node: ast.stmt) -> Statement:
    found: dict[str, set[str]] = {kind: set() for kind in _KINDS}
    _visit(node, found)
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        found["functions"] |= found["binds"]
    if not found["functions"] and _may_bind_anything(node, found["reads"]):
        found["binds"].add(ANY_NAME)
    return Statement(node, **{kind: frozenset(names) for kind, names in found.items()})


def _may_bind_anything(node: ast.stmt, reads: set[str]) -> bool:
    if reads & {"exec", "globals"}:
        return True
    code = ast.unparse(node) if reads & {"get_ipython", "sys"} else ""
    return any(sign in code for sign in ("magic('run'", "magic('time'", "sys.path"))


def _visit(node: ast.AST, found: dict[str, set[str]]) -> None:
    if isinstance(node, ast.Name):
        found["reads" if isinstance(node.ctx, ast.Load) else "binds"].add(node.id)
    elif isinstance(node, ast.alias):
        name = node.asname or node.name.partition(".")[0]
        found["binds"].add(name)
        found["imports"].add(name)
    elif isinstance(node, (*_DEFINITIONS, ast.Lambda, *_COMPREHENSIONS)):
        found["reads"] |= _outside_names(node)
        if isinstance(node, _DEFINITIONS):
            found["binds"].add(node.name)
            found["functions"].add(node.name)
    else:
        match node:
            case ast.AugAssign(target=ast.Name(id=name)):
                found["reads"].add(name)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                found["alters"] |= _owner(node)
            case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
                found["calls_on"] |= _owner(method)
        for child in ast.iter_child_nodes(node):
            _visit(child, found)


def _owner(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _outside_names(scope: ast.AST) -> set[str]:
    """Return the names that a function, class or comprehension takes from around it."""
    # In `def f(k=k)` and `[x for x in x]`, the second name is read outside.
    outer: list[ast.AST] = [*getattr(scope, "decorator_list", ()), *getattr(scope, "bases", ())]
    if isinstance(scope, _COMPREHENSIONS):
        outer.append(scope.generators[0].iter)
    if arguments := getattr(scope, "args", None):
        outer += filter(None, [*arguments.defaults, *arguments.kw_defaults])
    outside = {n.id for part in outer for n in ast.walk(part) if isinstance(n, ast.Name)}
    read: set[str] = set()
    local: set[str] = set()
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else local).add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, ast.Global):
            outside.update(node.names)
        elif isinstance(node, (*_DEFINITIONS, ast.Lambda, *_COMPREHENSIONS)):
            read |= _outside_names(node)
            local.add(getattr(node, "name", ""))
        else:
            pending += ast.iter_child_nodes(node)
    return (read if isinstance(scope, ast.ClassDef) else read - local) | outside
