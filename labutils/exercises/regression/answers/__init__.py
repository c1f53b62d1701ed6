"""Three differently written right answers to every exercise, as sample students might give them.

Each function must stand alone in a notebook that has imported only NumPy. The known mistakes are
small edits to `plain`.
"""

import ast
from functools import cache
from pathlib import Path

STYLES = ("plain", "loops", "library")


@cache
def sources(style: str) -> dict[str, str]:
    """Return the text of each function in one style, by name."""
    text = Path(__file__).with_name(f"{style}.py").read_text(encoding="utf-8")
    lines = text.splitlines()
    return {
        node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef)
    }
