"""The release in a real browser, under JupyterLab and Notebook 7."""

import base64
import io
import re
import shutil
from contextlib import contextmanager, suppress

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import Error, Locator, expect

from browser import PANEL, PATIENCE, Desk, chromium_page, find_chromium, jupyter_server
from labutils.exercises.regression.answers import sources

pytestmark = pytest.mark.browser
expect.set_options(timeout=PATIENCE * 1000)

ANSWERS = sources("plain")
FIRST = "1-maximum-likelihood.ipynb"
ONE_COLUMN_TOO_MANY = "def polyFeatureGen(x, p): return np.vander(np.ravel(x), p + 1, True) * 1.0"
SETUP = """
import numpy as np
from labkit import datasets, explore
simulated = datasets.simulated_stops()
"""
# Stands still for as long as the test likes, which no timing could do reliably.
SLOW_EXPLORER = """
import pathlib, time
def slow(x, mu, s):
    print("debugging")
    while pathlib.Path("hold").exists():
        time.sleep(0.02)
    return radialFeatureGen(x, mu, s)
explore.bases(slow, sigmoidFeatureGen, maxLikelihoodWeights, weightedBasis)
"""
COUNT_FRAMES = "image => { window.loads = 0; image.onload = () => window.loads++; }"
PIXELS = """image => {
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""


def open_cells(desk, name, *codes):
    """Open a notebook that has every answer and then these cells, and return their ids."""
    return desk.open_cells(name, "\n".join([SETUP, *ANSWERS.values()]), *codes)


class Explorer:
    def __init__(self, output: Locator):
        self.page = output.page
        self.box = output.locator(".labkit-explorer")
        self.picture = self.box.locator(".widget-image")
        self.caption = self.box.get_by_role("status")
        expect(self.picture).to_have_js_property("naturalWidth", 864)

    def slider(self, label) -> Locator:
        return self.box.get_by_role("slider", name=label)

    def drag(self, label, pixels):
        handle = self.slider(label)
        handle.hover()
        box = handle.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + pixels, box["y"] + box["height"] / 2, steps=25)
        self.page.mouse.up()

    def expect_change(self, action, text):
        """Act, and expect new pixels with a description that includes `text`."""
        before = self.picture.evaluate(PIXELS)
        action()
        expect(self.caption).to_contain_text(text)
        self.page.wait_for_function(
            f"([image, before]) => image.complete && ({PIXELS})(image) !== before",
            arg=[self.picture.element_handle(), before],
        )


@pytest.fixture(scope="module", params=["lab", "notebook"])
def desk(request, built, tmp_path_factory):
    find_chromium()
    folder = tmp_path_factory.mktemp(request.param) / "regression"
    shutil.copytree(built.release, folder)
    route = {"lab": "lab/tree/{}?reset", "notebook": "notebooks/{}"}[request.param]
    with jupyter_server(folder, request.param) as server, chromium_page() as page:
        page.on("dialog", lambda dialog: dialog.accept())  # "Leave with unsaved changes?"
        yield Desk(folder, server, route, page)


def cell_with(notebook, text):
    return next(cell for cell in notebook.cells if cell.cell_type == "code" and text in cell.source)


def test_a_student_mends_an_answer_and_moves_the_sliders(desk, built):
    notebook = nbformat.read(built.release / FIRST, as_version=4)
    earlier = ["meanSquaredError", "maxLikelihoodWeights", "weightedBasis", "radialFeatureGen"]
    answer, check, degree, bases, setup, *others = (
        cell_with(notebook, text).id
        for text in (
            *("def polyFeatureGen", "check(polyFeatureGen)", "explore.degree", "explore.bases"),
            *("import labkit", "def sigmoidFeatureGen", *(f"def {name}" for name in earlier)),
        )
    )
    desk.open(FIRST, notebook)
    desk.run(setup)
    desk.run(answer)
    expect(desk.run(check)).to_contain_text("not attempted")
    desk.run(answer, typing=ONE_COLUMN_TOO_MANY)
    expect(desk.run(check)).to_contain_text("one column too many")
    desk.run(answer, typing=ANSWERS["polyFeatureGen"])
    expect(desk.run(check)).to_contain_text("is right")

    desk.run(others[0])  # The sigmoid stays a stub.
    for name, cell in zip(earlier, others[1:], strict=True):
        desk.run(cell, typing=ANSWERS[name])
    keyboard = desk.page.keyboard

    explorer = Explorer(desk.run(degree))
    explorer.expect_change(lambda: explorer.drag("features p", 300), "With p = 13 ")
    explorer.expect_change(lambda: keyboard.press("ArrowLeft"), "With p = 12 ")
    explorer.expect_change(lambda: keyboard.press("ArrowDown"), "With p = 11 ")
    keyboard.press("Tab")
    keyboard.press("Tab")  # Past the slider's readout, to the button.
    explorer.expect_change(lambda: keyboard.press("Enter"), "sample 2")

    explorer = Explorer(desk.run(bases))
    explorer.expect_change(lambda: explorer.drag("width s", -200), "width 0.02,")
    explorer.expect_change(lambda: keyboard.press("ArrowRight"), "width 0.022,")
    expect(explorer.slider("width s")).to_have_attribute("aria-valuetext", "0.022")
    expect(explorer.picture).to_have_attribute("alt", re.compile("width 0.022,"))
    choose = explorer.box.get_by_label("basis", exact=True).select_option
    explorer.expect_change(lambda: choose("sigmoid"), "sigmoidFeatureGen, which is not attempted")

    # The slider has the arrow keys, but the notebook keeps its own shortcuts.
    explorer.slider("width s").press("Shift+Enter")
    desk.page.wait_for_function(
        f"index => {PANEL}.content.activeCellIndex === index", arg=desk.ids.index(bases) + 1
    )


def test_all_nine_explorers_respond(desk, built):
    calls = [
        cell.source
        for path in sorted(built.release.glob("*.ipynb"))
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "code" and re.search(r"^explore\.", cell.source, re.MULTILINE)
    ]
    assert len(calls) == 9
    for cell in open_cells(desk, "nine.ipynb", *calls):
        output = desk.run(cell)
        explorer = Explorer(output)
        slider, before = explorer.slider(re.compile(".")).first, explorer.caption.inner_text()
        explorer.expect_change(lambda slider=slider: slider.press("End"), "")
        expect(explorer.caption).not_to_have_text(before)
        expect(output.locator(".jp-OutputArea-child:visible")).to_have_count(1)
        assert explorer.box.bounding_box()["height"] < 560, "too tall for a laptop's screen"


@contextmanager
def filming(page):
    """Yield a list that fills with what the browser really paints, as grey levels."""
    shots, session = [], page.context.new_cdp_session(page)

    def keep(event):
        shots.append(np.array(Image.open(io.BytesIO(base64.b64decode(event["data"]))).convert("L")))
        with suppress(Error):  # The last one may arrive after filming has stopped.
            session.send("Page.screencastFrameAck", {"sessionId": event["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "png"})
    yield shots
    session.detach()


def test_a_drag_leaves_no_backlog_and_does_not_flicker(desk):
    [cell] = open_cells(desk, "slow.ipynb", SLOW_EXPLORER)
    output = desk.run(cell)
    explorer = Explorer(output)
    explorer.picture.evaluate(COUNT_FRAMES)

    def drag_while_held():
        (desk.folder / "hold").touch()
        explorer.drag("width s", 130)
        (desk.folder / "hold").unlink()

    explorer.expect_change(drag_while_held, "width 2,")
    assert desk.page.evaluate("loads") <= 2  # The first stop and the last, of twenty.

    explorer.picture.scroll_into_view_if_needed()
    explorer.slider("width s").hover()
    box = {key: round(value) for key, value in explorer.picture.bounding_box().items()}
    with filming(desk.page) as shots:
        explorer.expect_change(lambda: explorer.drag("width s", -260), "width 0.02,")
        explorer.expect_change(lambda: explorer.drag("width s", 260), "width 2,")
    pictures = [shot[box["y"] :, box["x"] :][: box["height"], : box["width"]] for shot in shots]
    assert len({picture.tobytes() for picture in pictures}) > 1
    # The first axis's labels would vanish in a flicker, and move if the page jumped.
    assert len({picture[:, :55].tobytes() for picture in pictures}) == 1
    expect(explorer.picture).to_have_count(1)
    expect(output).not_to_contain_text("debugging")


def test_a_prediction_opens_from_the_keyboard_and_changes_nothing(desk, built):
    notebook = nbformat.read(built.release / FIRST, as_version=4)
    desk.open(FIRST, notebook)
    cell, keyboard = desk.show("ml-overfitting"), desk.page.keyboard
    wrong, right = (cell.locator("blockquote", has_text=word) for word in ("stiff", "freedom"))
    cell.locator("strong", has_text="Predict.").click()
    # The heading's own controls come first, and how many there are varies.
    for _ in range(4):
        keyboard.press("Tab")
        if cell.locator("summary:focus").count():
            break
    expect(cell.locator("summary").first).to_be_focused()
    expect(wrong).to_be_hidden()
    keyboard.press("Space")
    expect(wrong).to_be_visible()
    expect(right).to_be_hidden()
    keyboard.press("Tab")
    keyboard.press("Space")
    expect(right).to_be_visible()
    index = desk.ids.index("ml-overfitting")
    keyboard.press("Shift+Enter")
    desk.page.wait_for_function(f"{PANEL}.content.activeCellIndex === {index + 1}")
    assert desk.source("ml-overfitting") == notebook.cells[index].source


def test_a_written_answer_can_be_typed_as_the_notebook_says(desk, built):
    notebook = nbformat.read(built.release / FIRST, as_version=4)
    assert "click the answer cell once and **press Enter**" in notebook.cells[1].source
    desk.open(FIRST, notebook)
    cell, keyboard = desk.show("ml-radial-width"), desk.page.keyboard
    cell.get_by_text("YOUR ANSWER HERE").last.click()
    keyboard.press("Enter")
    expect(cell.locator(".cm-content")).to_be_focused()
    keyboard.press("ControlOrMeta+a")
    keyboard.type("add a wide bump")  # In command mode, "dd" would delete the cell.
    keyboard.press("Shift+Enter")
    assert desk.source("ml-radial-width") == "add a wide bump"


def test_after_a_restart_an_explorer_says_what_to_do_and_that_works(desk):
    code = "explore.degree(polyFeatureGen, maxLikelihoodWeights, meanSquaredError)"
    [cell] = open_cells(desk, "return.ipynb", code)
    output = desk.run(cell)
    Explorer(output)
    advice = output.get_by_text("Choose Run > Run All Cells")
    expect(advice).to_have_count(1)
    expect(advice).to_be_hidden()

    desk.page.evaluate(f"{PANEL}.context.save()")
    desk.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    expect(advice).to_be_visible()
    desk.reopen("return.ipynb")
    expect(advice).to_be_visible()

    desk.page.get_by_role("menuitem", name="Run", exact=True).click()
    desk.page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    explorer = Explorer(output)
    expect(advice).to_be_hidden()
    explorer.expect_change(lambda: explorer.slider("features p").press("End"), "With p = 13 ")
