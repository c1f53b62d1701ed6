"""Time each explorer against `interact` with pyplot. Run: python benchmarks/sliders.py

Both sides live in one real kernel. A move is timed as a browser would see it, from sending the
widget's message until the kernel is idle and the picture has arrived. Both run the same scene
and the same student's functions, and share whatever the scene works out when it opens. Moves
alternate between the sides, never return to a setting, and must give matching pictures.

With --browser, the same two sides are opened in JupyterLab, and timed in Chromium from an arrow
key going down until the new picture has been decoded and painted.
"""

import argparse
import base64
import inspect
import io
import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.manager import run_kernel
from PIL import Image

from labkit import datasets, explore
from labkit.explore.camera import STYLE, Camera
from labkit.explore.controls import Button, Slider
from labkit.explore.panel import Panel
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer
from labutils.exercises.regression.answers import plain

NAMES = [
    name
    for name, each in inspect.getmembers(explore, inspect.isfunction)
    if each.__module__ == explore.__name__ and not name.startswith("_")
]
# Tight cropping is off, which keeps the sizes equal and saves pyplot a second drawing.
SETUP = f"""
%matplotlib inline
%config InlineBackend.print_figure_kwargs = {{"bbox_inches": None}}
import runpy
open_both = runpy.run_path({str(Path(__file__).resolve())!r})["open_both"]
"""
# Resolves once the box shows a new picture. The second animation frame follows its painting.
PAINTED = """box => {
    const picture = () => box.querySelector("img.widget-image, .jp-RenderedImage img");
    const frame = () => new Promise(requestAnimationFrame);
    const before = picture().src;
    window.painted = new Promise(done => window.addEventListener("keydown", async key => {
        while (!picture()?.complete || picture().src === before) await frame();
        await frame();
        done(performance.now() - key.timeStamp);
    }, {capture: true, once: true}));
}"""


def scene_class(name: str) -> type[BaseScene]:
    return import_module(f"labkit.explore.scenes.{name}").Scene


def make_scene(name: str) -> BaseScene:
    kind, data = scene_class(name), datasets.simulated_stops()._asdict()
    answers = {key: Answer(key, explore.fitting_once(each)) for key, each in vars(plain).items()}
    return kind(*((answers | data)[key] for key in inspect.signature(kind).parameters))


def open_both(name: str) -> None:
    """In the kernel: open both versions, and print the ids of each control's two widgets."""
    controls, scene = scene_class(name).controls, make_scene(name)
    panel = Panel(controls, Camera(make_scene(name)))
    display(panel.box)
    ours = panel.inputs
    theirs = {key: control.widget() for key, control in controls.items()}
    plt.style.use(STYLE)

    def draw(**values: Any) -> None:
        scene.stage(plt.figure())
        text = scene.update(**values)
        plt.show()
        print(text)

    # The class lets its sliders have the arrow keys too.
    widgets.interact(draw, **theirs).widget.add_class("labkit-explorer")
    print(json.dumps({key: [ours[key].model_id, theirs[key].model_id] for key in controls}))


def fresh_moves(name: str, rounds: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each control in turn, with a message that takes it to a setting not yet drawn."""
    kind, rng = scene_class(name), random.Random(0)
    now = kind.start()
    drawn = [dict(now)]
    for key, control in list(kind.controls.items()) * rounds:
        if isinstance(control, Button):
            now[key] += 1
            message = {"method": "custom", "content": {"event": "click"}}
        else:
            unseen = [value for value in control.values if {**now, key: value} not in drawn]
            if not unseen:
                continue
            now[key] = rng.choice(unseen)
            message = {"method": "update", "state": {"index": control.values.index(now[key])}}
        drawn.append(dict(now))
        yield key, message


def replies(client: BlockingKernelClient, request: str) -> Iterator[dict[str, Any]]:
    while True:
        reply = client.get_iopub_msg(timeout=120)
        if reply["parent_header"].get("msg_id") != request:
            continue
        if reply["msg_type"] == "error":
            raise RuntimeError("\n".join(reply["content"]["traceback"]))
        if reply["content"].get("execution_state") == "idle":
            return
        yield reply


def execute(client: BlockingKernelClient, code: str) -> str:
    return "".join(
        each["content"].get("text", "") for each in replies(client, client.execute(code))
    )


def move(client: BlockingKernelClient, widget: str, data: dict[str, Any]) -> tuple[float, bytes]:
    """Return the milliseconds that one move took, and the picture that came back."""
    request = client.session.msg("comm_msg", {"comm_id": widget, "data": data})
    start = time.perf_counter()
    client.shell_channel.send(request)
    received = list(replies(client, request["msg_id"]))
    elapsed = 1000 * (time.perf_counter() - start)
    for reply in received:
        if reply["buffers"]:
            return elapsed, bytes(reply["buffers"][0])
        if reply["msg_type"] == "display_data":
            return elapsed, base64.b64decode(reply["content"]["data"]["image/png"])
    return elapsed, b""


def matching(ours: bytes, theirs: bytes) -> bool:
    """Whether two pictures agree, allowing for the order in which things that cross are drawn."""
    a, b = (np.array(Image.open(io.BytesIO(each)), dtype=int) for each in (ours, theirs))
    return a.shape == b.shape and (np.abs(a - b).max(axis=2) > 32).mean() < 0.02


def measure(client: BlockingKernelClient, name: str, rounds: int) -> dict[str, list[float]]:
    """Return each control's medians: the two sides' milliseconds, then their kB in a frame."""
    ids = json.loads(execute(client, f"open_both({name!r})").splitlines()[-1])
    times: dict[str, list[tuple[float, ...]]] = {key: [] for key in ids}
    for key, message in fresh_moves(name, rounds):
        (ours, picture), (theirs, expected) = (move(client, each, message) for each in ids[key])
        if not picture:  # The move changed no pixel, so none was sent: too easy to count.
            continue
        if not matching(picture, expected):
            raise RuntimeError(f"The two sides of {name} drew different pictures.")
        # Interact's picture travels as base 64.
        times[key].append((ours, theirs, len(picture) / 1e3, len(base64.b64encode(expected)) / 1e3))
    return {
        key: [statistics.median(side) for side in zip(*pairs, strict=True)]
        for key, pairs in times.items()
    }


def in_kernel(names: list[str], moves: int) -> Iterator[tuple[str, str, list[float]]]:
    with run_kernel() as client:
        execute(client, SETUP)
        for name in names:
            for key, medians in measure(client, name, moves).items():
                yield name, key, medians


def in_browser(names: list[str], moves: int) -> Iterator[tuple[str, str, list[float]]]:
    """Time the first slider of each explorer, stepping it to and fro."""
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
    from browser import Desk, chromium_page, jupyter_server

    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_server(Path(folder)) as server,
        chromium_page() as page,
    ):
        page.set_viewport_size({"width": 1366, "height": 1500})  # Room for both sides.
        desk = Desk(Path(folder), server, "lab/tree/{}", page)
        cells = desk.open_cells("both.ipynb", SETUP, *(f"open_both({name!r})" for name in names))

        def press(box: Any, key: str) -> float:
            box.get_by_role("slider").first.focus()
            box.evaluate(PAINTED)
            page.keyboard.press(key)
            elapsed = page.evaluate("painted")
            page.wait_for_timeout(200)  # Lets each side finish before the other starts.
            return elapsed

        for name, cell in zip(names, cells, strict=True):
            boxes = desk.run(cell).locator(".labkit-explorer")
            boxes.locator(".jp-RenderedImage img").wait_for()
            keys = ["ArrowRight", "ArrowLeft"] * moves
            pairs = [[press(box, key) for box in boxes.all()] for key in keys[:moves]]
            controls = scene_class(name).controls.items()
            slider = next(key for key, control in controls if isinstance(control, Slider))
            yield name, slider, [statistics.median(side) for side in zip(*pairs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=15, help="moves of each control")
    parser.add_argument("--only", choices=NAMES, help="time just one explorer")
    parser.add_argument("--browser", action="store_true", help="time key press to paint")
    options = parser.parse_args()
    headings = ["explorer ms", "interact ms", "ratio"]
    headings += [] if options.browser else ["explorer kB", "interact kB"]
    print(f"{'explorer':<17}{'control':<11}" + "".join(f"{each:>13}" for each in headings))
    ratios = []
    rows = in_browser if options.browser else in_kernel
    names = [options.only] if options.only else NAMES
    for name, key, (ours, theirs, *sizes) in rows(names, options.moves):
        ratios.append(theirs / ours)
        figures = [ours, theirs, ratios[-1], *sizes]
        print(f"{name:<17}{key:<11}" + "".join(f"{each:>13.1f}" for each in figures), flush=True)
    print(f"Worst ratio: {min(ratios):.2f}")


if __name__ == "__main__":
    main()
