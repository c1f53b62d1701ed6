"""A text as words and as code, in a form that layout and renamed variables do not change.

Regular expressions do it, since Python's tokeniser gives up on code that is broken.
"""

import builtins
import keyword
import re
from collections.abc import Set
from dataclasses import dataclass

from labutils.reports.copying.texts import Text

_REMARK = re.compile(r'''("""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|#.*)''')
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$[^$\n]+\$|data:image/\S+|attachment:\S+")
# Right answers share their numbers. Chinese and Japanese have no spaces between words.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_CODE = re.compile(r"\.[^\W\d]\w*|\w+|[^\w\s]")
_KEPT = frozenset([*keyword.kwlist, *dir(builtins)])


@dataclass(frozen=True)
class Reading:
    """Either the words of texts (in code, its comments and docstrings) or their code."""

    is_code: bool
    given_lines: Set[str]
    run_length: int

    def tokens(self, text: Text) -> list[str]:
        if not self.is_code:
            return [word.lower() for word in _WORD.findall(self._part(text))]
        found = _CODE.findall(self._part(text))
        return ["name" if t.isidentifier() and t not in _KEPT else t for t in found]

    def spans(self, text: Text) -> list[tuple[int, int]]:
        """Return where each token stands in the text's source."""
        return [m.span() for m in (_CODE if self.is_code else _WORD).finditer(self._part(text))]

    def _part(self, text: Text) -> str:
        """Return the source, with spaces in place of all that this reading leaves out."""
        if text.is_code:
            pieces = _REMARK.split(text.source)
            left_out = slice(int(self.is_code), None, 2)
            pieces[left_out] = [_blank(piece) for piece in pieces[left_out]]
            part = "".join(pieces)
        else:
            # A formula can be written in few ways, so it is no sign of copying.
            part = "" if self.is_code else _FORMULA.sub(lambda m: _blank(m[0]), text.source)
        if text.author.kind == "release":
            return part
        lines = zip(text.source.split("\n"), part.split("\n"), strict=False)
        return "\n".join(" " * len(a) if a.strip() in self.given_lines else b for a, b in lines)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
