import json
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labutils.files import STARTER
from labutils.reports.markup import LONGEST_TEXT, to_html

PICTURES = {"my plot.png": {"image/png": "iVBORw0KGgo="}, "page": {"text/html": "PGI+"}}


class Page(HTMLParser):
    def __init__(self, markdown, **options):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(str(to_html(markdown, PICTURES, **options)))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "typed",
    [
        "x[1:]: the rest",
        "if a<b and c>d then",
        "<script>alert(1)</script>",
        "<!-- my real answer -->",
        "[1]: Bishop",
        "see [this](javascript:alert(1)) and w[0](x)",
        "<a href='https://example.org'>here</a>",
        "it costs $5",
        r"$\nonsense{x}$",
        r"$\def\a{\a\a}\a$",
    ],
)
def test_text_is_shown_as_typed(typed):
    assert Page(typed).text.strip() == typed


@pytest.mark.parametrize(
    "typed",
    [
        "$a_1 * b_2 * c$",
        "so\n$$\na\n+ b\n=\nc\n$$\nholds",
        r"\(x^2\)",
        r"\\[x^2\\]",
        "\\begin{align}\na &= b \\\\\n&= c\n\\end{align}",
        "| norm |\n|---|\n| $|w|$ |",
        "a stray ` here\n\n$x$ and ` there",
    ],
)
def test_maths_is_drawn(typed):
    page = Page(typed)
    assert page.tags.count("math") == 1
    assert not {"em", "li", "h1", "code"} & set(page.tags)


def test_code_and_escaped_dollars_are_not_maths():
    assert "math" not in Page("`$x$` \\$1 or \\$2\n\n```\n$y$\n\n$z$\n```").tags


def test_per_cent_hides_nothing():
    assert Page("$95% + z$").text.strip() == "95%+z"


def test_tables_and_plain_tags_are_drawn():
    assert {"table", "td", "sub", "br"} <= set(Page("|a|\n|-|\n|x<sub>1</sub><br>|").tags)


@pytest.mark.parametrize(
    "typed", ["![](attachment:my%20plot.png)", '<img src="attachment:my plot.png" width=300>']
)
def test_attached_pictures_are_inside_the_page(typed):
    assert ("src", "data:image/png;base64,iVBORw0KGgo=") in Page(typed).attributes


@pytest.mark.parametrize("address", ["https://example.org/a.png", "attachment:page", "gone.png"])
def test_other_pictures_are_named_and_not_fetched(address):
    page = Page(f"![]({address})")
    assert "img" not in page.tags
    assert address in page.text


def test_the_courses_own_text_may_link():
    assert ("href", "https://example.org") in Page(
        "[a](https://example.org)", links=True
    ).attributes


@pytest.mark.parametrize("opener", ["{", "x^{", r"\sqrt", r"\left("])
@pytest.mark.parametrize("depth", [300, 1990, 15_000])
def test_deep_nesting_is_survived(opener, depth):
    assert "x" in Page(f"${opener * depth} x$").text


def test_a_huge_text_is_shown_plain():
    typed = "*a* " * LONGEST_TEXT
    assert Page(typed).text == typed


PIECES = [
    *"<>\"'$`*[]()!|\\\n x",
    *("$$", "<script>", "<img src=x onerror=a()>", "<b onclick='a()'>", '<b title="', "<math>"),
    *("<svg>", "<style>", "](https://example.org)", r"\text{", "}", "</div>"),
    "<td style='background:url(//example.org)'>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_active_gets_through(typed):
    page = Page(typed)
    assert not {"script", "style", "svg", "a", "img"} & set(page.tags)
    assert not [name for name, value in page.attributes if name[:2] == "on" or "url" in value]
    html = to_html(typed)
    assert html.count("<div") == html.count("</div>")


@pytest.mark.parametrize("path", sorted(STARTER.glob("source/*/*.ipynb")), ids=lambda p: p.stem)
def test_every_formula_in_the_lab_is_drawn(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    pages = [Page(text, links=True) for text in texts]
    assert not [page.text for page in pages if re.search(r"\$|\\[a-z]{2}", page.text)]
    assert sum(page.tags.count("math") for page in pages) > 10
