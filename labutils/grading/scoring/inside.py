"""Running a plain test beside the student's code, where it sees all that it would in Jupyter."""

import ast
import copy
from collections.abc import Mapping

from labkit.notebook.statements import line_of
from labutils.grading.execution.remote import Loan, Remote
from labutils.grading.execution.watchdog import Stopped
from labutils.grading.master import Master, MasterCell
from labutils.grading.scoring.attempt import Attempt, credit


def attempt_inside(
    remote: Remote, master: Master, index: int, loan: Loan, pinned: Mapping[str, str]
) -> Attempt:
    """`pinned` gives other names for the lab's own values of variables that the student rebinds."""
    cell = master.cells[index]
    source = _renamed(cell, pinned) if cell.reads & pinned.keys() else cell.source
    try:
        with remote.testing(loan, master.by_function.keys() & cell.reads):
            value, failure = remote.run_test(source)
    except Stopped as stop:
        return Attempt(0, False, stopped=str(stop))
    borrowed = frozenset(remote.borrowed)
    if not failure:
        score = credit(value, cell.points)
        return Attempt(score, score == cell.points, borrowed=borrowed)
    line = failure.line or line_of(source, failure.test_line)
    detail = f"{failure.kind}: {failure.message}\nat {line}"
    # An assertion that fails is the test's own doing, and its words are not for the student.
    raised = None if failure.test_line and failure.kind == "AssertionError" else failure
    return Attempt(0, False, detail=detail, failure=raised, borrowed=borrowed)


def _renamed(cell: MasterCell, names: Mapping[str, str]) -> str:
    module = copy.deepcopy(ast.Module([statement.node for statement in cell.statements], []))
    nodes = list(ast.walk(module))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in local:
            node.id = names.get(node.id, node.id)
    return ast.unparse(module)
