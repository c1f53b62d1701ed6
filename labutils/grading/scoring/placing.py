"""Where each test runs: beside the student's code, in the trusted process, or in both."""

from labkit.notebook.statements import imported_modules
from labutils.grading.master import Master
from labutils.grading.scoring.marked_copy import MarkedCopy, Places


def first_places(master: Master, private: frozenset[str]) -> Places:
    """Every test is tried in both places, but one that uses a private module never goes inside."""
    inside = set()
    secret_names: set[str] = set()
    for test in master.subjects:
        cell = master.cells[test]
        modules = {name.partition(".")[0] for name in imported_modules(cell.statements)}
        if modules & private or cell.reads & secret_names:
            secret_names |= {name for statement in cell.statements for name in statement.binds}
        else:
            inside.add(test)
    return Places(frozenset(inside), frozenset(master.subjects))


def narrowed(model: MarkedCopy) -> Places:
    """Return the places where the model answer passed."""
    inside, outside = (
        {t for t, a in at.items() if a.passed} for at in (model.inside, model.outside)
    )
    return Places(frozenset(inside), frozenset(outside))


def model_failures(model: MarkedCopy) -> dict[str, str]:
    """Return, by key, what went wrong with each test that the model answer passes nowhere."""
    master, places = model.master, narrowed(model)
    failures = {}
    for key, test in master.questions.items():
        attempt = model.inside.get(test) or model.outside.get(test)
        if attempt and test not in places.inside | places.outside:
            answers = [p for i in master.subjects[test] for p in model.alignment.answers[i]]
            errors = [f for p in answers if p in model.outputs for f in model.outputs[p].failures]
            lines = [
                *(
                    f"{f.kind}: {f.message}\nat {f.line}"
                    for f in [*model.lacking.values(), *errors]
                ),
                f"It {attempt.stopped}." if attempt.stopped else attempt.explanation,
            ]
            said = "\n".join(filter(None, dict.fromkeys(lines)))
            failures[key] = said or f"It earned {attempt.score:g} of {master.cells[test].points:g}."
    return failures
