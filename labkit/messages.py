"""Short coloured notes under a cell."""

import html
from typing import Literal

Kind = Literal["right", "wrong", "not attempted", "info"]

# The sign repeats what the colour says. Tints are translucent, to suit light and dark themes.
_LOOKS = {
    "right": ("✓", "#009E73"),
    "wrong": ("✗", "#D55E00"),
    "not attempted": ("○", "#888888"),
    "info": ("ℹ", "#0072B2"),
}


def sign(kind: Kind) -> str:
    return _LOOKS[kind][0]


def show(kind: Kind, text: str) -> None:
    """Display `text`, with its first line in bold and anything in `backticks` as code."""
    from IPython.display import display

    mark, colour = _LOOKS[kind]
    first, *rest = (_with_code(line) for line in text.splitlines())
    lines = "<br>".join([f"<strong>{mark} {first}</strong>", *rest])
    page = (
        f'<div role="status" class="labkit-note tex2jax_ignore mathjax_ignore" '
        f'style="border-left:4px solid {colour};background:{colour}1f;padding:.5em .8em;'
        f'line-height:1.5;white-space:pre-wrap">{lines}</div>'
    )
    display({"text/html": page, "text/plain": f"{mark} {text}"}, raw=True)


def _with_code(line: str) -> str:
    pieces = html.escape(line).split("`")
    pieces[1::2] = [f'<code style="background:none">{piece}</code>' for piece in pieces[1::2]]
    return "".join(pieces)
