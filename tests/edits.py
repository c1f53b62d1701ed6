"""What students do to a solved notebook. Each edit takes the work, an exercise and a generator."""

import copy
import json

from classroom import PLAIN, new_cell
from labutils.exercises.regression.catalogue import EXERCISES

SET_UP = "import numpy as np\nfrom scipy import optimize, stats\n"


def _cells(work, name):
    return work.find(name)[0]


def _wrong(name, rng):
    return EXERCISES[name].source_of(rng.choice(EXERCISES[name].mistakes))


def _somewhere(work, name, source, rng, places):
    """Put code above the answer, below it, below its check, in a demonstration or at the foot."""
    cells, at = work.find(name)
    place = rng.choice(places)
    demos = [c for c in cells[at:-1] if c["cell_type"] == "code" and c["metadata"].get("tags")]
    if place == "demo" and demos:
        rng.choice(demos)["source"] += f"\n{source}"
    else:
        position = {"above": at, "below": at + 1, "checked": at + 2}.get(place, len(cells) - 4)
        cells.insert(
            max(position, at + 2) if place in ("demo", "foot") else position, new_cell(source)
        )


def _through(name, helper):
    return f"def {name}(*arguments):\n    return {helper}(*arguments)"


def wrapped(work, name, rng):
    work[name] = (
        f"{PLAIN[name].replace(f'def {name}(', 'def inner_' + name + '(')}\n"
        f"def {name}(*arguments):\n    return [inner_{name}(*arguments), 'spare']"
    )
    wrap = f"def first_of(f):\n    return lambda *a: f(*a)[0]\n{name} = first_of({name})"
    _somewhere(work, name, wrap, rng, ["below"])


def decorated(work, name, rng):
    logged = "import functools\ndef logged(f):\n    return functools.wraps(f)(lambda *a: f(*a))"
    _somewhere(work, name, logged, rng, ["above"])
    work[name] = work[name].replace(f"def {name}(", f"@logged\ndef {name}(")


def helper_elsewhere(work, name, rng):
    helper = rng.choice(["error", "features", "result", "posterior", "scale", "fit"])
    helper = helper if f"def {helper}(" not in json.dumps(work.notebooks) else f"my_{name}"
    source = PLAIN[name].replace(f"def {name}(", f"def {helper}(")
    _somewhere(work, name, source, rng, ["above", "below", "checked", "demo", "foot"])
    work[name] = _through(name, helper)


def helper_module(work, name, rng):
    if any(other in PLAIN[name].replace(name, "") for other in PLAIN):
        return helper_elsewhere(work, name, rng)
    work.more[f"my_{name}.py"] = (SET_UP + PLAIN[name]).encode()
    work[name] = f"import my_{name}\n" + _through(name, f"my_{name}.{name}")
    return None


def import_on_top(work, name, rng):
    line = rng.choice(["import math as np", "import statistics as stats", "from math import *"])
    _cells(work, name).insert(rng.choice([0, 1]), new_cell(line))


def warnings_as_errors(work, name, rng):
    head, _, body = PLAIN[name].partition(":\n")
    work[name] = f"import warnings\n{head}:\n    warnings.warn('old', DeprecationWarning)\n{body}"
    _somewhere(
        work, name, "import warnings\nwarnings.filterwarnings('error', 'old')", rng, ["above"]
    )


def guard_and_leftover_stub(work, name, _):
    head, _, body = PLAIN[name].partition(":\n")
    guard = "    if 1 > 2:\n        raise ValueError('never')"
    work[name] = f"{head}:\n{guard}\n{body.rstrip()}\n    raise NotImplementedError()"


def changed_copy(work, name, rng):
    _somewhere(work, name, _wrong(name, rng), rng, ["above", "below", "checked", "demo", "foot"])


def mistake(work, name, rng):
    work[name] = _wrong(name, rng)


def mended_later(work, name, rng):
    work[name] = _wrong(name, rng)
    _somewhere(work, name, PLAIN[name], rng, ["below", "checked", "demo", "foot"])


def left_blank(work, name, _):
    work[name] = (
        f"{PLAIN[name].partition(chr(10))[0]}\n    # later\n    raise NotImplementedError()"
    )


def syntax_error(work, name, _):
    work[name] = f"{PLAIN[name].partition(chr(10))[0]}\n    result = (1 +\n    return result"


def duplicated(work, name, rng):
    cells, at = work.find(name)
    cells.insert(at + rng.choice([1, 2]), copy.deepcopy(cells[at]) | {"id": f"again-{name}"})


def variable_of_the_same_name(work, name, rng):
    _somewhere(work, name, f"{name} = 3.5", rng, ["foot"])


def scratch_work(work, name, rng):
    lines = ["print(x_train[:3], x_line[:3])", "1 / 0", "%matplotlib inline", "w = theta = y = 2"]
    _somewhere(work, name, rng.choice(lines), rng, ["above", "checked", "demo", "foot"])


def moved_to_the_top(work, name, _):
    cells, at = work.find(name)
    cells.insert(0, cells.pop(at))


def old_backup(work, name, rng):
    old = copy.deepcopy(work)
    for other in PLAIN:
        old[other] = (
            f"{PLAIN[other].partition(chr(10))[0]}\n    return 0\ndef draft_{other}(): pass"
        )
    (file,) = (f for f, book in work.notebooks.items() if book["cells"] is _cells(work, name))
    work.more[rng.choice([file.replace(".", "-Copy1."), "old.ipynb"])] = old.files()[file]


def drafts(work, _, __):
    cells = [new_cell(f"{source.partition(chr(10))[0]}\n    pass") for source in PLAIN.values()]
    work.more["Untitled.ipynb"] = json.dumps({"cells": cells}).encode()


BEFORE_RUNNING = (
    wrapped,
    decorated,
    helper_elsewhere,
    helper_module,
    import_on_top,
    warnings_as_errors,
    guard_and_leftover_stub,
    changed_copy,
    mistake,
    mended_later,
    left_blank,
    syntax_error,
    duplicated,
    variable_of_the_same_name,
    scratch_work,
    moved_to_the_top,
    old_backup,
    drafts,
)


def half_typed(work, name, rng):
    work[name] += rng.choice(["\n\nprint(", f"\n{name}(np.", "\nfor i in", "\nI wonder why"])


def check_deleted(work, name, _):
    work.remove(f"test_{name}")


def metadata_lost(work, name, _):
    for grade_id in (f"test_{name}", name):
        work.cell(grade_id).update(metadata={}, id=f"lost-{grade_id}")


AFTER_RUNNING = (half_typed, check_deleted, metadata_lost)
