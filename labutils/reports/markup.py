"""Untrusted Markdown as inert HTML, with maths as MathML and pictures inside the page.

Whatever cannot be drawn safely is shown as it was typed. A page that uses this should include
templates/markup.css, and allow `img-src data:` and inline styles.
"""

import re
import secrets
from collections.abc import Mapping, Sequence
from functools import cache
from html import unescape
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

# A cell's attachments, as a notebook holds them: name, then media type, then base 64.
Attachments = Mapping[str, Mapping[str, Any]]

LONGEST_TEXT = 50_000
# The converter recurses, and nesting some thousands deep would overflow its stack.
LONGEST_FORMULA = 2_000

# As in Jupyter, formulas are set aside first, so that `|`, `_` and `*` in them are not Markdown.
_IN_PARAGRAPH = rf"(?:(?!\n[ \t]*\n).){{1,{LONGEST_FORMULA}}}?"
_FORMULA = re.compile(
    rf"""(?<!`)(?P<fence>```+)(?!`).*?(?P=fence) | ^~~~.*?^~~~
    | (?<!`)(?P<ticks>``?)(?!`){_IN_PARAGRAPH}(?<!`)(?P=ticks)(?!`)
    | \\\$
    | \$\$(?P<display>[^$]{{1,{LONGEST_FORMULA}}})\$\$
    | \\?\\\[(?P<brackets>(?!\\\[){_IN_PARAGRAPH})\\?\\\]
    | (?P<environment>\\begin\{{(?P<name>[a-z]+\*?)\}}{_IN_PARAGRAPH}\\end\{{(?P=name)\}})
    | \$(?P<inline>{_IN_PARAGRAPH})(?<!\\)\$
    | \\?\\\((?P<parentheses>(?!\\\(){_IN_PARAGRAPH})\\?\\\)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_PLACE = secrets.token_hex(8)  # so that no text can pass for a formula's place
_SET_ASIDE = re.compile(rf"{_PLACE}(\d+)x")
_DEFINITION = re.compile(r"\\([egx]?def|let|\w*command|Declare\w*)(?![a-zA-Z])")
_CONVERTER = LatexToMathML(macros={"mbox": r"\text{#1}"}, allow_unreliable_rendering=True)

_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
_TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+=(?:"[^"]*"|'[^']*'|[\w%]+))*\s*/?>""")
_HTML = """b blockquote br center code del details div em font h1 h2 h3 h4 h5 h6 hr i img li ol p
    pre s span strong sub summary sup table tbody td th thead tr u ul"""
_MATHML = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_LAYOUT = """accent accentunder depth display displaystyle form height largeop linethickness lspace
    mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style symmetric
    width"""
_STYLES = """border-bottom border-left border-right border-top justify-items padding-left
    padding-right text-align width"""


def to_html(text: str, attachments: Attachments | None = None, *, links: bool = False) -> Markup:
    """Render a cell or a comment. Give `links` only for the course's own text."""
    if len(text) > LONGEST_TEXT:
        return Markup('<div class="markup"><pre>{}</pre></div>').format(text)
    formulas: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["fence"] or found["ticks"] or found[0].startswith(("~", r"\$")):
            return found[0]
        formulas.append(_formula(found))
        return f"{_PLACE}{len(formulas) - 1}x"

    html = _parser(links).render(_FORMULA.sub(set_aside, text), {"pictures": attachments or {}})
    clean = _cleaner().clean(_SET_ASIDE.sub(lambda place: formulas[int(place[1])], html))
    return Markup(f'<div class="markup">{clean}</div>')


def picture(bundle: Mapping[str, Any], description: str) -> Markup:
    """Return the picture in an attachment or an output, or nothing if it holds none."""
    for kind, data in bundle.items():
        if _PICTURE.fullmatch(address := f"data:{kind};base64,{''.join(data)}"):
            return Markup('<img src="{}" alt="{}">').format(address, description)
    return Markup()


def _formula(found: re.Match[str]) -> str:
    display = found["display"] or found["brackets"] or found["environment"]
    latex = display or found["inline"] or found["parentheses"]
    if not _DEFINITION.search(latex):
        try:
            # A bare % would hide the rest of the line, and nearly always means "per cent".
            latex = re.sub(r"(?<!\\)%", r"\\%", latex)
            return _CONVERTER.convert_with_local_state(latex, displaystyle=bool(display))
        except LatexError:
            pass
    return f"<code>{escape(found[0])}</code>"


def _attached(address: str, description: str, attachments: Attachments) -> str:
    if _PICTURE.fullmatch(address):
        return Markup('<img src="{}" alt="{}">').format(address, description)
    name = address.removeprefix("attachment:")
    bundle = attachments.get(name) or attachments.get(unquote(name)) or {}
    missing = Markup("<em>[picture not included: {} {}]</em>")
    return picture(bundle, description) or missing.format(description, unquote(address)[:200])


def _image(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    token = tokens[index]
    description = _SET_ASIDE.sub("", token.content)
    return str(_attached(str(token.attrs["src"]), description, env["pictures"]))


def _tag(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    """Keep plain formatting tags. Anything else, such as `a<b and c>d`, is the writer's text."""
    typed = tokens[index].content
    tag = _TAG.fullmatch(typed)
    if not tag or tag[1].lower() not in _HTML.split():
        return str(escape(typed))
    if tag[1].lower() == "img":
        address = re.search(r"""src=(["'])(.*?)\1""", typed, re.DOTALL)
        return str(_attached(unescape(address[2]) if address else "", "", env["pictures"]))
    return typed


@cache
def _parser(links: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    if not links:
        parser.disable(["link", "autolink", "reference"])
    parser.add_render_rule("image", _image)
    parser.add_render_rule("html_inline", _tag)
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    def checked(tag: str, attribute: str, value: str) -> str | None:
        allowed = {"src": _PICTURE.fullmatch(value), "href": not value.startswith("data:")}
        return value if allowed.get(attribute, True) else None

    cells = {"style", "colspan", "rowspan"}
    return nh3.Cleaner(
        tags={"a", *_HTML.split(), *_MATHML.split()},
        attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "td": cells, "th": cells}
        | {tag: set(_LAYOUT.split()) for tag in _MATHML.split()},
        attribute_filter=checked,
        filter_style_properties=set(_STYLES.split()),
        url_schemes={"data", "http", "https", "mailto"},
    )
