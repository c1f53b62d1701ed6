"""Mistakes that nobody wrote down: every small edit to a right answer, with words for it.

The words name the kind of slip and the quantities near it, and never quote an expression.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from labutils.exercises.misreadings import Arguments, first_array, misuses

# What a student may call in place of a function. "" is nothing at all.
_CONFUSED = {
    "sum": {
        "np.mean": "You take a mean where a sum is needed.",
        "(lambda a: np.sqrt(np.sum(a)))": "You take the root of a sum, as `norm` does.",
    },
    "mean": {
        "np.sum": "You take a sum where a mean is needed.",
        "np.median": "You take a median where a mean is needed.",
    },
    "log": {
        "np.log10": "One of your logarithms is to base 10. It should be the natural one.",
        "np.log2": "One of your logarithms is to base 2. It should be the natural one.",
        "": "A logarithm is missing{at}.",
        "(lambda a: np.log(np.log(a)))": "You take the logarithm of what is already a logarithm.",
    },
    "exp": {
        "": "An exponential is missing.",
        "(lambda a: 10.0**a)": "You raise 10 to a power, where the exponential has base e.",
    },
    "unique": {"": "You loop over every entry, where each different value should count once."},
    "sqrt": {"": "A square root is missing."},
    "abs": {"": "An absolute value is missing."},
    "inv": {
        "": "You use a matrix where its inverse is needed.",
        "(lambda a: 1 / a)": "`1 / M` and `M ** -1` invert each entry, and not the matrix.",
        "(lambda a: np.diag(1 / np.diag(a)))": "You invert only the diagonal of a matrix.",
    },
    "cholesky": {"np.sqrt": "`np.sqrt` takes the root of each entry, and not of the matrix."},
    "det": {"np.trace": "You take a trace where a determinant is needed."},
    "sin": {"np.cos": "You have a cosine where a sine belongs."},
    "cos": {"np.sin": "You have a sine where a cosine belongs."},
    "max": {
        "np.min": "You take the smallest value where the largest is needed.",
        "np.mean": "You take the mean where the largest value is needed.",
    },
    "sign": {"(lambda a: 1)": "A sign is lost: you keep only the size of a value."},
    "eye": {"(lambda k: np.ones((k, k)))": "You add to every entry, not only to the diagonal."},
}
_TERMS = (
    ("-1", "term's sign", "has the wrong sign"),
    ("0", "term missing", "is missing"),
    ("2", "term doubled", "is twice too large"),
    ("0.5", "term halved", "is half its size"),
)
# A changed iteration that has not settled by now will not match the student's anyway.
_MOST_TURNS = 100

# A short name, a hint, and the text that takes the place of one node.
_Edit = tuple[str, str, str]


def of_code(
    source: str, arguments: Arguments, symbols: list[str], with_locals: bool
) -> Iterator[_Edit]:
    """Yield each answer that differs from `source` in one place, with its name and hint.

    Hints may name the arguments and `symbols` and, `with_locals`, the answer's own variables.
    """
    source = re.sub(r"range\([\d_]{3,}\)", f"range({_MOST_TURNS})", source)
    nodes = list(ast.walk(ast.parse(source)))
    if any(isinstance(node, ast.While) for node in nodes):
        return  # a changed loop might never end
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    words = {name for name in assigned if len(name) > 1 and with_locals}
    editor = _Editor(
        arguments, words, {*arguments, *symbols, *words, *filter(str.isupper, assigned)}
    )
    text = source.encode()
    starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    for node in nodes:
        if isinstance(node, ast.expr | ast.stmt) and node.end_lineno and node.end_col_offset:
            before = text[: starts[node.lineno - 1] + node.col_offset].decode()
            after = text[starts[node.end_lineno - 1] + node.end_col_offset :].decode()
            if isinstance(node, ast.expr):
                changed = [(name, hint, f"({new})") for name, hint, new in editor.edits(node)]
            else:
                indent = "\n" + " " * node.col_offset
                changed = [
                    (n, h, new.replace("\n", indent)) for n, h, new in editor.of_statement(node)
                ]
            yield from ((name, hint, before + new + after) for name, hint, new in changed)


@dataclass(frozen=True)
class _Editor:
    arguments: Arguments
    variables: set[str]
    nameable: set[str]

    def edits(self, node: ast.expr) -> Iterator[_Edit]:
        at = self._where(node)
        match node:
            case ast.Name(name, ast.Load()):
                yield from self._of_name(name)
            case ast.Tuple([first, second], ast.Store()):
                hint = "You unpack two values in the wrong order. Check which comes first."
                yield "unpacked backwards", hint, f"{ast.unparse(second)}, {ast.unparse(first)}"
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                yield from self._of_terms(left, "+" if isinstance(sign, ast.Add) else "-", right)
            case ast.BinOp(base, ast.Pow(), ast.Constant(2)):
                yield from _of_square(base, at)
            case ast.BinOp(left, ast.Div() | ast.Mult() | ast.MatMult() | ast.Pow() as how, right):
                yield from _of_factors(left, how, right, at)
            case ast.UnaryOp(ast.USub(), operand):
                yield "minus missing", f"A minus sign is missing{at}.", _text(operand)
            case ast.Compare(left, [ast.Lt() | ast.Gt() as how], [right]):
                other = ">" if isinstance(how, ast.Lt) else "<"
                hint = f"One of your comparisons is the wrong way round{at}."
                yield "comparison reversed", hint, f"{_text(left)} {other} {_text(right)}"
            case ast.Attribute(matrix, "T"):
                yield "transpose missing", "A transpose is missing.", _text(matrix)
            case ast.Attribute(attr="pi"):
                yield "π left out", "A factor of π is missing.", "1"
                yield "degrees", "You work in degrees. NumPy's angles are in radians.", "180"
                yield "π rounded", "You have typed a rounded π. NumPy has it in full.", "3.14"
            case ast.Call(called, given, []):
                yield from _of_call(ast.unparse(called), list(map(ast.unparse, given)), at)
                yield from _closed_early(ast.unparse(called), given, at)
            case ast.Subscript(array, ast.Tuple([row, column])):
                hint = "You index a row where a column is meant, or the other way round."
                swapped = f"{_text(array)}[{ast.unparse(column)}, {ast.unparse(row)}]"
                yield "row for column", hint, swapped

    def of_statement(self, node: ast.stmt) -> Iterator[_Edit]:
        match node:
            case ast.Assign([ast.Name(name)]) if name in self.variables:
                for title, hint, new in self._misuses(name, _spoken(name)):
                    yield title, f"You use {hint}", f"{ast.unparse(node)}\n{name} = {new}"
            case ast.For(target, over, [ast.Assign() as first, *rest]) if rest:
                loop = ast.unparse(ast.For(target, over, rest, [], lineno=0))
                hint = (
                    "Something that should be worked out afresh on every turn of your loop is "
                    "worked out only once."
                )
                yield "stale in the loop", hint, f"{ast.unparse(first)}\n{loop}"
        match node:
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(old), how, value)) if old == name:
                hint = "Each turn of your loop replaces the running value. It should update it."
                sign = "-" * isinstance(how, ast.Sub)
                yield "overwritten in the loop", hint, f"{name} = {sign}{_text(value)}"

    def _misuses(self, name: str, called: str) -> Iterator[_Edit]:
        for title, hint, expression in misuses(name, called):
            yield title, hint, re.sub(r"\bn\b", f"len({first_array(self.arguments)})", expression)

    def _of_name(self, name: str) -> Iterator[_Edit]:
        numbers = [each for each, value in self.arguments.items() if isinstance(value, float)]
        if name in numbers or name in self.variables:
            called = f"`{name}`" if name in numbers else _spoken(name)
            for title, hint, new in self._misuses(name, called):
                yield title, f"In one place you use {hint}", new
        for other in numbers if name in numbers else ():
            yield f"{other} for {name}", f"In one place you use `{other}` for `{name}`.", other
        if name in ("n", "p") and name not in self.arguments:
            other = "p" if name == "n" else "n"
            yield f"{other} for {name}", f"In one place you use {other} for {name}.", other
            yield f"{name} left out", f"One of your terms lacks its factor of {name}.", "1"

    def _of_terms(self, left: ast.expr, sign: str, right: ast.expr) -> Iterator[_Edit]:
        a, b = _text(left), _text(right)
        for factor, name, words in _TERMS:
            hint = f"One of the terms that you add or subtract {words}"
            yield name, f"{hint}{self._where(right)}.", f"{a} {sign} {factor} * {b}"
            if not _is_sum(left):
                yield name, f"{hint}{self._where(left)}.", f"{factor} * {a} {sign} {b}"
        hint = f"You multiply where you should add or subtract{self._where(right)}."
        yield "multiplied for added", hint, f"{a} * {b}"

    def _where(self, node: ast.expr) -> str:
        words = {getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node)}
        named = [
            f"`{word}`" if word in self.arguments else _spoken(word) if word[1:] else word
            for word in sorted(words & self.nameable)
        ] + ["π"] * ("pi" in words)
        return f": look where you use {' and '.join(named)}" if 0 < len(named) < 4 else ""


def _of_square(base: ast.expr, at: str) -> Iterator[_Edit]:
    yield "square missing", f"A square is missing{at}.", _text(base)
    hint = f"You double where you should square{at}. A power is `**`."
    yield "doubled for squared", hint, f"{_text(base)} * 2"
    hint = f"You take an absolute value where a square is needed{at}."
    yield "absolute for squared", hint, f"abs({_text(base)})"
    hint = "You subtract the mean before squaring, as a variance does. That is not wanted."
    yield "variance taken", hint, f"({_text(base)} - np.mean({_text(base)})) ** 2"
    if isinstance(base, ast.BinOp):
        hint = f"Your square applies to only part of what it should: brackets are missing{at}."
        yield "brackets lost", hint, f"{ast.unparse(base)} ** 2"
    if _is_sum(base) and isinstance(base, ast.BinOp):
        hint = "You square each side and then subtract. Subtract first."
        yield "squared separately", hint, f"{_text(base.left)} ** 2 - {_text(base.right)} ** 2"


def _of_factors(left: ast.expr, how: ast.operator, right: ast.expr, at: str) -> Iterator[_Edit]:
    a, b = _text(left), _text(right)
    sign = {ast.MatMult: "@", ast.Pow: "**", ast.Mult: "*", ast.Div: "/"}[type(how)]
    if sign == "@":
        hint = "You have `*`, which works entry by entry, where a matrix product is needed."
        yield "* for a matrix product", hint, f"{a} * {b}"
    elif sign == "**":
        yield "power reversed", "Your base and your exponent are swapped.", f"{b} ** {a}"
    elif sign == "*":
        yield "divided for multiplied", f"You divide where you should multiply{at}.", f"{a} / {b}"
        yield "added for multiplied", f"You add where you should multiply{at}.", f"{a} + {b}"
        yield "factor missing", f"A factor is missing{at}.", a
        yield "factor missing", f"A factor is missing{at}.", b
    else:
        yield "multiplied for divided", f"You multiply where you should divide{at}.", f"{a} * {b}"
        yield "division missing", f"A division is missing{at}.", a
        yield "ratio inverted", f"A ratio is upside down{at}.", f"{b} / {a}"
        hint = f"You divide with `//`, which drops the fraction{at}."
        yield "// for /", hint, f"{a} // {b}"
    hint = f"Brackets are missing, so Python groups your formula in another way{at}."
    yield "brackets lost", hint, f"{ast.unparse(left)} {sign} {b}"
    yield "brackets lost", hint, f"{a} {sign} {ast.unparse(right)}"


def _of_call(called: str, given: list[str], at: str) -> Iterator[_Edit]:
    function = called.rpartition(".")[2]
    if len(given) == 1:
        skipped = {"": "You use a value as it is, where it must first go through a function{at}."}
        for other, hint in _CONFUSED.get(function, skipped).items():
            yield (
                "wrong function" if other else "step missing",
                hint.format(at=at),
                f"{other}({given[0]})",
            )
    for i in range(len(given) - 1):
        swapped = ", ".join([*given[:i], given[i + 1], given[i], *given[i + 2 :]])
        hint = "You pass two arguments to a function in the wrong order. Check its docstring."
        yield "arguments swapped", hint, f"{called}({swapped})"


def _closed_early(called: str, given: list[ast.expr], at: str) -> Iterator[_Edit]:
    match given:
        case [ast.BinOp(left, how, right)]:
            inside = ast.parse(f"{called}({ast.unparse(left)})", mode="eval").body
            hint = f"A bracket closes too early, leaving part of a formula outside a function{at}."
            yield "bracket misplaced", hint, ast.unparse(ast.BinOp(inside, how, right))


def _spoken(variable: str) -> str:
    return f"the {variable.replace('_', ' ')}"


def _is_sum(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def _text(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"
