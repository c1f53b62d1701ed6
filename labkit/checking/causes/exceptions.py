"""From an exception's message and the line that raised it, to what the student did."""

import re
import traceback
from typing import NamedTuple

from labkit.checking.causes.evidence import Cause, Evidence


class Rule(NamedTuple):
    """`message` is looked for in the exception's words, and `line` in the line that raised it."""

    name: str
    message: str
    hint: str
    line: str = ""


NO_MODULE = ("ImportError", "ModuleNotFoundError")
_ONE_NUMBER = r"only (0-dimensional|length-1|size-1) arrays can be converted"
_BROADCAST = "could not be broadcast together|non-broadcastable output"
_MISMATCH = "mismatch in its core dimension|not aligned|[Ii]ncompatible dimensions|incompatible$"
_OPTIMISER = "minimize|fmin"

# The first that fits is taken, so a narrower rule stands before a wider one.
RULES = (
    Rule(
        "^ for a power", r"bitwise_xor|for \^",
        "In Python, `^` is a bitwise operation on integers. It does not raise to a power.",
    ),
    Rule(
        "math on an array", _ONE_NUMBER,
        "The `math` module works on one number at a time, and you give it an array. NumPy has "
        "functions of the same names that work on every entry.",
        line=r"\bmath\.|(?<![.\w])(exp|log|sqrt|sin|cos|pow)\(",
    ),
    Rule(
        "array for a number", _ONE_NUMBER + "|setting an array element with a sequence\\.$|"
        "can only convert an array of size 1",
        "You have a whole array where one number is needed. An index or a sum is missing, or `*` "
        "stands where a product should add up.",
    ),
    Rule(
        "shape not in brackets", "Cannot interpret .* as a data type",
        "A shape is one argument, a tuple, so it needs brackets of its own: `np.zeros((3, 4))`. "
        "Without them the second number is taken for the data type.",
    ),
    Rule(
        "arrays not in a list",
        r"(stack|concatenate|array)\(\) takes .* positional|arrays to stack must be passed as",
        "This routine takes its arrays as one list, in square brackets of their own.",
    ),
    Rule(
        "matrix not square", "must be square|expected square matrix|needs to be a square",
        "Only a square matrix can be inverted, solved with or factorised, and the one on that "
        "line is not square. Check which matrix you pass, and the order of its factors.",
    ),
    Rule(
        "vector for a matrix", "dimensional array given",
        "That routine needs a matrix, and gets a vector or a number. Check the order of its "
        "arguments, and how the matrix is made.",
    ),
    Rule(
        "singular matrix", "[Ss]ingular matrix|not positive definite",
        "The matrix on that line is singular, or not positive definite. Check its signs, and the "
        "order of its factors: a product of the wrong size, such as n × n, has no inverse.",
    ),
    Rule(
        "number in a matrix product", "does not have enough dimensions|operand type.* for @",
        "`@` multiplies two arrays, and one side here is a single number or a list. To scale by a "
        "number, use `*`.",
    ),
    Rule(
        "shapes do not multiply", _MISMATCH,
        "The shapes in a matrix product or a solve do not fit{sizes}. The last length on the left "
        "must equal the first on the right: look for a missing or misplaced transpose, factors in "
        "the wrong order, or an array made with the wrong size.",
    ),
    Rule(
        "identity of the wrong size", _BROADCAST,
        "Your identity matrix is not the size of what you combine it with{shapes}. Check which "
        "length you give it.",
        line=r"\b(eye|identity)\(",
    ),
    Rule(
        "shapes do not broadcast", _BROADCAST + "|shape mismatch",
        "You combine two arrays entry by entry, but their shapes differ{shapes}. {remedy}",
    ),
    Rule(
        "does not fit its place", "could not broadcast input array|boolean array indexing assign",
        "What you store does not have the shape of the place that you store it in{shapes}. Check "
        "the array's size, and whether you are filling a row or a column.",
    ),
    Rule(
        "mask of the wrong length", "boolean index did not match",
        "Your mask does not have the length of the axis that it picks from. A mask over the rows "
        "goes in the first place of the index, and on the whole array.",
    ),
    Rule(
        "arrays do not stack",
        "input array dimensions|same number of dimensions|same shape|inhomogeneous|"
        "zero-dimensional arrays cannot",
        "The pieces that you join do not have matching shapes. Each column must be a whole vector "
        "of the same length: a single number, such as 1, is not stretched to fit.",
    ),
    Rule(
        "index out of range", "out of bounds for axis|list (assignment )?index out of range",
        "An index runs past the end. Indices go from 0 to the length minus 1: check your loop's "
        "limits, the array's size, and which index is the row and which the column.",
    ),
    Rule(
        "no such axis",
        "too many indices|tuple index out of range|out of bounds for array of dimension|"
        "invalid index to scalar|(float|int)(64)?' object (is not subscript|has no attribute)|"
        "has no len|unsized object|iteration over a 0-d",
        "You treat something as having more axes than it has: a single number as an array, or a "
        "flat vector as a matrix. Print its shape.",
    ),
    Rule(
        "loop over a number", "'(int|float|numpy.\\w+)' object is not iterable",
        "You loop over, or unpack, a single number. To count up to it, use `range`.",
    ),
    Rule(
        "wrong number of values", "values to unpack|cannot unpack",
        "The number of names on the left of `=` is not the number of values on the right. Check "
        "how many that function returns, or how many axes that shape has.",
    ),
    Rule(
        "array in a condition", "truth value of an array",
        "`if`, `not`, `and`, `or` and Python's own `max` need one value, and you give them an "
        "array. Either it should be a single number, or you need `~`, `&` or `np.maximum`.",
    ),
    Rule(
        "minus on a mask", "numpy boolean (negative|subtract)",
        "A mask is turned over with `~`, not with a minus sign.",
    ),
    Rule(
        "np.max for np.maximum", "cannot be interpreted as an integer|out of bounds for array",
        "`np.max` takes one array, and reads a second argument as an axis. To compare two values, "
        "use `np.maximum`.",
        line=r"np\.(max|min)\(.*,",
    ),
    Rule(
        "not a whole number",
        "cannot be interpreted as an integer|only integer|indices must be|must be of integer",
        "A size, an index or an axis must be a whole number, and here it is something else. Check "
        "the order of the arguments, `/` for `//`, and a whole shape where one length is meant.",
    ),
    Rule(
        "integer array", "Cannot cast ufunc|Integers to negative integer powers",
        "Your array holds integers, so it cannot take a fractional result. Make it of floats.",
    ),
    Rule(
        "value for a function", "object is not callable",
        "The optimiser needs a function that it can call again and again, and you give it one "
        "value. Pass the function's name, with no brackets.",
        line=_OPTIMISER,
    ),
    Rule(
        "missing *", "(float|int|float64|ndarray|tuple)' object is not callable",
        "You call something that is not a function. Python needs a `*` before a bracket to "
        "multiply, and square brackets to index; `.shape` and `.T` take no brackets. Or one of "
        "your variables has taken a function's name.",
    ),
    Rule(
        "function not called", "'(builtin_function_or_method|method|function)'",
        "You use a function as if it were its result. It needs round brackets, with its arguments.",
    ),
    Rule(
        "None used as a value", "NoneType",
        "Something on that line is None. A helper without `return` gives None, and so do methods "
        "such as `append` that work in place.",
    ),
    Rule(
        "whole result used", "OptimizeResult|^0$|'tuple'|SlogdetResult",
        "A routine has returned several things together, and you use them as one value. Pick out "
        "the one that you need.",
    ),
    Rule(
        "list for an array", "'(list|range)'|multiply sequence|concatenate list",
        "You treat a Python list as an array. Lists have no arithmetic: make it an array first.",
    ),
    Rule(
        "no such method", "ndarray' object has no attribute",
        "A NumPy array has no such method. It cannot `append` as a list does, and routines such as "
        "the inverse or the square are NumPy's functions, not the array's.",
    ),
    Rule(
        "no such function", "has no attribute|cannot import name",
        "That line asks a module or an object for something that it does not have. Check the "
        "name, and which module it lives in. Libraries name things differently.",
    ),
    Rule(
        "objective not a number", "must return a scalar",
        "The function that you minimise must return one number.",
    ),
    Rule(
        "wrong arguments for the optimiser", "positional argument",
        "The optimiser calls your function with one argument: a vector of all the unknowns. It "
        "needs a starting vector too, and anything else must be passed separately.",
        line=_OPTIMISER,
    ),
    Rule(
        "wrong arguments", "positional argument|keyword argument|multiple values for argument|"
        "required argument|arguments? \\(\\d+ given",
        "A call does not match the function's `def` line: an argument is missing, extra or "
        "misnamed. Keep the exercise's own `def` line as it was given, too.",
    ),
    Rule(
        "variable not set", "cannot access local variable",
        "You read a variable before it has a value. Set it before the loop or the `if` that uses "
        "it, and do not give it the name of a function that you call.",
    ),
    Rule(
        "undefined name", "is not defined",
        "Your function uses a name that does not exist. Check its spelling, and that any import "
        "or helper it needs is in a cell of this notebook that has been run.",
    ),
    Rule(
        "cannot reshape", "cannot reshape array",
        "`reshape` keeps the same entries, and the new shape has a different number of them.",
    ),
    Rule(
        "matrix for a vector", "must be (a )?(1.dimensional|one-dimensional|1D)|expected 1D",
        "That routine needs a flat vector, and gets a matrix or a single number. Check the order "
        "of its arguments, and flatten any column.",
    ),
    Rule("calls itself", "maximum recursion", "Your function calls itself without end."),
    Rule(
        "division by zero", "division by zero",
        "You divide by zero. Check where your counting starts.",
    ),
)  # fmt: skip

ABOUT_SHAPES = (
    "shapes do not multiply",
    "shapes do not broadcast",
    "identity of the wrong size",
    "does not fit its place",
    "cannot reshape",
)


def explain(evidence: Evidence) -> Cause | None:
    error = evidence.first_failure.error
    assert error is not None
    message, line = _words(error), failing_line(error)
    for rule in RULES:
        if re.search(rule.message, message) and re.search(rule.line, line):
            return Cause(rule.name, rule.hint.format(**_details(evidence)))
    return None


def failing_line(error: BaseException) -> str:
    """Return the last line of notebook code that an exception passed through."""
    own = [
        frame.line
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.line and ("ipykernel_" in frame.filename or not frame.filename.endswith(".py"))
    ]
    # An exception that has crossed the grader's pipe has left its traceback behind.
    return getattr(error, "student_line", own[-1] if own else "")


def _words(error: BaseException | None) -> str:
    return str(error)[:500].strip()


def _details(evidence: Evidence) -> dict[str, str]:
    """Put the lengths in NumPy's messages into the case's terms, if they fit every case."""
    messages = [_words(run.error) for run in evidence.runs.values()]
    shapes = [
        [tuple(map(int, re.findall(r"\d+", shape))) for shape in re.findall(r"\([\d, ]+\)", text)]
        for text in messages
    ]
    pair = list(zip(*shapes, strict=False))[:2]
    named = [evidence.name_of_shape(each) for each in pair]
    lengths = [re.findall(r"size (\d+) is different from (\d+)", text) for text in messages]
    sizes = [
        evidence.name_of([int(found[0][side]) for found in lengths]) if all(lengths) else ""
        for side in (1, 0)
    ]
    both = f": {' and '.join(named)}" if len(named) == 2 and all(named) else ""
    return {
        "shapes": both,
        "sizes": f": a length of {' meets one of '.join(sizes)}" if all(sizes) else both,
        "remedy": _remedy([each[0] for each in pair]),
    }


def _remedy(shapes: list[tuple[int, ...]]) -> str:
    if [len(shape) for shape in shapes] == [1, 1]:
        return (
            "If you want every entry of one paired with every entry of the other, one must be a "
            "column. If they should match one to one, one has been given the wrong length."
        )
    return (
        "`*` works entry by entry, and `@` is the matrix product. If you do mean entry by entry, "
        "NumPy lines shapes up from their last axes: check which way round each array is."
    )
