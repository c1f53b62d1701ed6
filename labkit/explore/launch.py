"""Opens an explorer: with sliders, as a still picture, or as a note on what it is waiting for."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from IPython.display import display

from labkit import messages, mode
from labkit.checking.selfcheck import first_unready
from labkit.checking.trials import quietly
from labkit.explore.camera import Camera, Frame
from labkit.explore.panel import ADVICE, ASLEEP, WAKING, Panel
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Unready, Unwritten


def launch(
    kind: type[BaseScene], data: Sequence[Any], functions: Mapping[str, Callable[..., Any]]
) -> None:
    answers = {name: Answer(name, function) for name, function in functions.items()}
    try:
        with quietly():
            scene = kind(*data, **answers)
    except Unready as problem:
        _show_problem(problem)
        return
    camera = Camera(scene)
    frame = camera.shoot({**kind.start(), **(kind.still if mode.still() else {})})
    if frame.problem:
        _show_problem(frame.problem)
        return
    # A wrong answer that runs is still drawn: seeing what it does may show what is wrong.
    if doubt := first_unready(functions.values()):
        messages.show("info", f"Not all of this explorer is ready.\n{doubt}")
    if mode.still():
        _show_still(frame)
    else:
        display(Panel(kind.controls, camera).box)
        display({"text/html": ASLEEP, "text/plain": WAKING}, raw=True)


def _show_problem(problem: Unready) -> None:
    state: messages.Kind = "not attempted" if isinstance(problem, Unwritten) else "wrong"
    messages.show(state, f"{problem}\n{ADVICE}")


def _show_still(frame: Frame) -> None:
    bundle = {"image/png": b64encode(frame.png).decode(), "text/plain": frame.text}
    display(bundle, metadata={"image/png": {"alt": frame.text}}, raw=True)
