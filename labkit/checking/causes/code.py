"""Slips that can be read off the student's code. It is parsed, and never run."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from labkit.checking.cases import Key
from labkit.checking.causes.evidence import Cause
from labkit.checking.causes.relations import is_exact
from labkit.checking.trials import Function

# These return a new array, and leave the one that they are given as it was.
_PURE = {"append", "asarray", "astype", "flatten", "ravel", "reshape", "transpose"}


@dataclass(frozen=True)
class Code:
    """A function's definition. It is empty where the source cannot be had."""

    tree: ast.FunctionDef | None = None
    text: str = ""

    @classmethod
    def of(cls, function: Function) -> "Code":
        try:
            # The grader's stand-ins have no code, and bring the submitted text with them.
            source = textwrap.dedent(getattr(function, "source", "") or inspect.getsource(function))
            body = ast.parse(source).body
        except (OSError, TypeError, SyntaxError, ValueError, RecursionError):
            return cls()
        for node in reversed(body):
            if isinstance(node, ast.FunctionDef) and node.name == getattr(function, "__name__", ""):
                return cls(node, "\n".join(source.split("\n")[node.lineno - 1 : node.end_lineno]))
        return cls()

    @property
    def loops(self) -> bool:
        nodes = ast.walk(self.tree) if self.tree else ()
        return any(isinstance(node, ast.For | ast.While) for node in nodes)

    def slip(self) -> Cause | None:
        """Return a slip that cannot be what the student meant."""
        return next(_slips(self.tree), None) if self.tree else None

    def stray_randomness(self, key: Key) -> Cause | None:
        if not re.search(r"\brandom\.", self.text) or not is_exact(key.expected[0][0]):
            return None
        return Cause(
            "random numbers",
            "You use random numbers, but this result is fixed by the arguments. Some courses start "
            "from random values, or shuffle the data; this exercise does neither.",
        )

    def unused_argument(self, key: Key) -> Cause | None:
        if self.tree is None:
            return None
        # The key's name for it, since a student may have renamed it.
        pairs = zip(self.tree.args.args, key.cases[0].arguments, strict=False)
        read = _read(self.tree)
        unused = "` or `".join(given for own, given in pairs if own.arg not in read)
        hint = f"You never use `{unused}`, and the result depends on it."
        return Cause("argument not used", hint) if unused else None


def _slips(code: ast.FunctionDef) -> Iterator[Cause]:
    for node in ast.walk(code):
        match node:
            case ast.For(body=[*_, ast.Return()]) | ast.While(body=[*_, ast.Return()]):
                yield Cause(
                    "returns inside the loop",
                    "Your `return` is inside the loop, so the loop ends on its first turn. "
                    "Check its indentation.",
                )
            case ast.For() if _overwritten(node, code):
                yield Cause(
                    "overwritten in the loop",
                    "Each turn of your loop replaces what the last one found, so only the last "
                    "counts. It should add to it.",
                )
            case ast.Expr(ast.Compare(ops=[ast.Eq()])):
                yield Cause("== for =", "`==` compares, and stores nothing. One `=` assigns.")
            case ast.Expr(ast.BinOp()) if node is not code.body[-1]:
                yield _DISCARDED
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _PURE:
                if method != "append" or ast.unparse(owner) == "np":
                    yield _DISCARDED


_DISCARDED = Cause(
    "result thrown away",
    "One of your lines works something out and does not keep it. Arithmetic, `ravel`, `reshape` "
    "and `np.append` make a new array, which must be assigned to a name.",
)


def _overwritten(loop: ast.For, code: ast.FunctionDef) -> bool:
    """Whether a total that starts at zero is assigned in the loop, and never read there."""
    totals = {
        ast.unparse(node.targets[0])
        for node in ast.walk(code)
        if isinstance(node, ast.Assign)
        and node.lineno < loop.lineno
        and ast.unparse(node.value) in ("0", "0.0", "[]")
    }
    assigned = {ast.unparse(n.targets[0]) for n in loop.body if isinstance(n, ast.Assign)}
    added = {ast.unparse(n.target) for n in ast.walk(loop) if isinstance(n, ast.AugAssign)}
    return bool((totals & assigned) - added - _read(loop))


def _read(code: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(code) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
