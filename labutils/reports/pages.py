"""The HTML templates. Everything written into one is escaped."""

from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from labutils.reports.markup import to_html
from labutils.reports.student_grade import points


def _with_code(text: str) -> Markup:
    """Show anything in `backticks` as code."""
    pieces = text.split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else escape(piece)
        for index, piece in enumerate(pieces)
    )


def _as_words(name: str) -> str:
    """Turn the name of a file or a cell into a heading."""
    words = name.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


# Questions, rubric lines and many comments are the same on every page.
_markdown = lru_cache(maxsize=1000)(to_html)
_TEMPLATES = Environment(
    loader=PackageLoader("labutils.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    points=points, with_code=_with_code, as_words=_as_words, markdown=_markdown
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)
