"""Grading on only what students were given, for the hints that they see at once.

Code that has met the hidden cases could spell them out, upload by upload, in the errors it raises.
"""

import ast
from dataclasses import replace
from pathlib import Path

from labkit.notebook.statements import Statement, statements
from labutils.exercises.marking import public_cases
from labutils.grading.master import Master, MasterCell, Role, is_mark
from labutils.grading.results import Result
from labutils.grading.scoring.submission_grader import SubmissionGrader
from labutils.grading.spec import GradingSpec


class PublicGrader(SubmissionGrader):
    def __call__(self, folder: Path | None) -> Result:
        with public_cases():
            return super().__call__(folder)


def public_spec(spec: GradingSpec) -> GradingSpec:
    def public(masters: list[Master]) -> list[Master]:
        return [replace(m, cells=tuple(map(_public_cell, m.cells))) for m in masters]

    masters, earlier = public(spec.masters), public(spec.earlier)
    return replace(spec, masters=masters, earlier=earlier, files=spec.released)


def _public_cell(cell: MasterCell) -> MasterCell:
    """`mark` stays, since on the public cases it is the student's own `check`."""
    if cell.role is not Role.TEST:
        return cell
    if not any(map(_calls_mark, cell.statements)):
        return replace(cell, source=cell.released)
    shown = {statement.tree for statement in statements(cell.released)}
    kept = [s for s in cell.statements if s.tree in shown or s.imports or _calls_mark(s)]
    return replace(cell, source="\n".join(ast.unparse(statement.node) for statement in kept))


def _calls_mark(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and is_mark(statement.node.value)
