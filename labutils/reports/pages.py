"""The HTML templates. Everything written into one is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from labutils.reports.student_grade import points


def _with_code(text: str) -> Markup:
    """Show anything in `backticks` as code."""
    pieces = text.split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else escape(piece)
        for index, piece in enumerate(pieces)
    )


_TEMPLATES = Environment(
    loader=PackageLoader("labutils.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(points=points, with_code=_with_code)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)
