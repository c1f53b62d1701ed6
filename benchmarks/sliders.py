"""Time each explorer against `interact` with pyplot. Run: python benchmarks/sliders.py

Both sides live in one real kernel. A move is timed as a browser would see it, from sending the
widget's message until the kernel is idle and the picture has arrived. Both run the same scene
and the same student's functions, and share whatever the scene works out when it opens. Moves
alternate between the sides, never return to a setting, and must give matching pictures.
"""

import argparse
import base64
import inspect
import io
import json
import random
import statistics
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.manager import run_kernel
from PIL import Image

from labkit import datasets, explore
from labkit.explore.camera import STYLE, Camera
from labkit.explore.controls import Button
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


def scene_class(name: str) -> type[BaseScene]:
    return import_module(f"labkit.explore.scenes.{name}").Scene


def make_scene(name: str) -> BaseScene:
    kind, data = scene_class(name), datasets.simulated_stops()._asdict()
    answers = {key: Answer(key, explore.fitting_once(each)) for key, each in vars(plain).items()}
    return kind(*((answers | data)[key] for key in inspect.signature(kind).parameters))


def open_both(name: str) -> None:
    """In the kernel: open both versions, and print the ids of each control's two widgets."""
    controls, scene = scene_class(name).controls, make_scene(name)
    ours = Panel(controls, Camera(make_scene(name))).inputs
    theirs = {key: control.widget() for key, control in controls.items()}
    plt.style.use(STYLE)

    def draw(**values: Any) -> None:
        scene.stage(plt.figure())
        text = scene.update(**values)
        plt.show()
        print(text)

    widgets.interact(draw, **theirs)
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
    """Return the median milliseconds for each control: the explorer's, then interact's."""
    ids = json.loads(execute(client, f"open_both({name!r})").splitlines()[-1])
    times: dict[str, list[tuple[float, float]]] = {key: [] for key in ids}
    for key, message in fresh_moves(name, rounds):
        (ours, picture), (theirs, expected) = (move(client, each, message) for each in ids[key])
        if not picture:  # The move changed no pixel, so none was sent: too easy to count.
            continue
        if not matching(picture, expected):
            raise RuntimeError(f"The two sides of {name} drew different pictures.")
        times[key].append((ours, theirs))
    return {
        key: [statistics.median(side) for side in zip(*pairs, strict=True)]
        for key, pairs in times.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=15, help="moves of each control")
    parser.add_argument("--only", choices=NAMES, help="time just one explorer")
    options = parser.parse_args()
    print(f"{'explorer':<17}{'control':<11}{'explorer ms':>12}{'interact ms':>13}{'ratio':>8}")
    ratios = []
    with run_kernel() as client:
        execute(client, SETUP)
        for name in [options.only] if options.only else NAMES:
            for key, (ours, theirs) in measure(client, name, options.moves).items():
                ratios.append(theirs / ours)
                print(f"{name:<17}{key:<11}{ours:>12.1f}{theirs:>13.1f}{ratios[-1]:>8.1f}")
    print(f"Worst ratio: {min(ratios):.2f}")


if __name__ == "__main__":
    main()
