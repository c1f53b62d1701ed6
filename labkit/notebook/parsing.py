"""Parsing a cell as Jupyter does, and saving what can be saved of one with a syntax error."""

import ast
import re
import warnings
from itertools import pairwise

# Cell magics whose body is ordinary code, run once.
_TRANSPARENT_MAGICS = ("%%time\n", "%%time ", "%%capture")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_STARTS_A_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
# Salvage parses a cell many times over, so it is for cells of a size that people type.
_MOST_LINES_SALVAGED = 400


def parse(source: str) -> tuple[list[ast.stmt], SyntaxError | None]:
    """Return a cell's statements, and its syntax error. The statements around an error survive."""
    if source.lstrip().startswith(_TRANSPARENT_MAGICS):
        source = source.replace("%%", "#", 1)
    with warnings.catch_warnings(action="ignore"):
        if (body := _parsed(source)) is not None:
            return body, None
        try:
            source = _without_magics(source)
            return ast.parse(source).body, None
        except SyntaxError as error:
            return _salvaged(source.split("\n")), error
        except (*_UNPARSABLE, RuntimeError) as error:
            return [], SyntaxError(str(error))


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    # IPython drops leading blank lines, which would shift the line numbers.
    blank = re.match(r"(?:[ \t]*\n)*", source)
    return (blank[0] if blank else "") + TransformerManager().transform_cell(source)


def _parsed(source: str) -> list[ast.stmt] | None:
    try:
        return ast.parse(source).body
    except _UNPARSABLE:
        return None


def _salvaged(lines: list[str]) -> list[ast.stmt]:
    """Return the top-level statements that parse on their own."""
    if len(lines) > _MOST_LINES_SALVAGED:
        return []

    def between(start: int, end: int) -> list[ast.stmt] | None:
        return _parsed("\n" * start + "\n".join(lines[start:end]))

    edges = [n for n, line in enumerate(lines) if _STARTS_A_STATEMENT.match(line)] + [len(lines)]
    body: list[ast.stmt] = []
    done = 0
    for number, (start, following) in enumerate(pairwise(edges), 1):
        if start < done:
            continue
        # A decorator or a long string carries a statement past the next line at the margin.
        whole = ((end, between(start, end)) for end in edges[number : number + 30])
        cut = ((end, _finished(between(start, end))) for end in range(following - 1, start, -1))
        for end, found in (pair for pairs in (whole, cut) for pair in pairs):
            if found:
                body, done = body + found, end
                break
    return body


def _finished(body: list[ast.stmt] | None) -> list[ast.stmt] | None:
    """A function that has reached its `return` needs nothing that is typed below it."""
    match body:
        case [ast.FunctionDef(body=[*_, ast.Return()])]:
            return body
    return None
