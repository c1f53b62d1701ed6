"""The release in a real browser, under JupyterLab and Notebook 7."""

import base64
import io
import re
import shutil
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image
from playwright.sync_api import Error, Locator, Page, expect

from browser import PATIENCE, Server, chromium_page, find_chromium, jupyter_server
from labutils.exercises.regression.answers import sources

pytestmark = pytest.mark.browser
expect.set_options(timeout=PATIENCE * 1000)

ANSWERS = sources("plain")
FIRST = "1-maximum-likelihood.ipynb"
PANEL = "window.jupyterapp?.shell.currentWidget"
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


@dataclass
class Desk:
    """A student's folder, open in one of the two interfaces."""

    folder: Path
    server: Server
    route: str
    page: Page

    def open(self, name, notebook):
        nbformat.write(notebook, self.folder / name)
        self.ids = [cell.id for cell in notebook.cells]
        self.page.goto(self.server.link(self.route.format(name)))
        self.page.wait_for_function(
            f"""name => {{
                const kernel = {PANEL}?.sessionContext?.session?.kernel;
                return {PANEL}?.context?.path === name && {PANEL}.isRevealed
                    && kernel?.connectionStatus === "connected" && kernel.status === "idle"
                    && !document.querySelector("#jupyterlab-splash");
            }}""",
            arg=name,
        )

    def open_cells(self, name, *codes):
        """Open a notebook that has every answer and then these cells, and return their ids."""
        cells = [new_code_cell(code) for code in ("\n".join([SETUP, *ANSWERS.values()]), *codes)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        self.open(name, new_notebook(cells=cells, metadata={"kernelspec": kernel}))
        self.run(self.ids[0])
        return self.ids[1:]

    def run(self, cell_id, typing=None) -> Locator:
        """Go to a cell, perhaps type over it, and press Ctrl+Enter."""
        index = self.ids.index(cell_id)
        self.page.evaluate(f"index => {PANEL}.content.scrollToItem(index, 'start')", index)
        cell = self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]:visible')
        cell.locator(".cm-line").first.click()
        if typing is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(typing)
        self.page.keyboard.press("ControlOrMeta+Enter")
        expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\[\d+\]"))
        return cell.locator(".jp-OutputArea")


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
    for cell in desk.open_cells("nine.ipynb", *calls):
        output = desk.run(cell)
        explorer = Explorer(output)
        slider, before = explorer.slider(re.compile(".")).first, explorer.caption.inner_text()
        explorer.expect_change(lambda slider=slider: slider.press("End"), "")
        expect(explorer.caption).not_to_have_text(before)
        expect(output.locator(".jp-OutputArea-child")).to_have_count(1)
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
    [cell] = desk.open_cells("slow.ipynb", SLOW_EXPLORER)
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
