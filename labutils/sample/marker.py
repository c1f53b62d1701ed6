"""A stand-in for a person in formgrader."""

from collections.abc import Sequence

from nbgrader.api import Comment, Grade, SubmittedAssignment, SubmittedNotebook
from nbgrader.api import GradeCell as Graded
from nbgrader.api import SolutionCell as Solution
from sqlalchemy import select, update

from labutils.assignment import Assignment


def mark_written_answers(assignment: Assignment, except_for: Sequence[str] = ()) -> None:
    """Give every waiting written answer full marks, with a comment that says it is a sample."""
    notebooks = select(SubmittedNotebook.id).join(SubmittedAssignment)
    notebooks = notebooks.where(SubmittedAssignment.student_id.not_in(except_for))
    # A written answer is both a solution cell and a graded cell, under one name.
    graded = select(Graded.id).where(Graded.name.in_(select(Solution.name).correlate(None)))
    answered = select(Solution.id).where(Solution.name.in_(select(Graded.name).correlate(None)))
    worth = select(Graded.__table__.c.max_score).where(Graded.__table__.c.id == Grade.cell_id)
    with assignment.gradebook() as gradebook:
        gradebook.db.execute(
            update(Grade.__table__)
            .where(Grade.notebook_id.in_(notebooks), Grade.cell_id.in_(graded))
            .where(Grade.needs_manual_grade)
            .values(manual_score=worth.scalar_subquery(), needs_manual_grade=False)
        )
        gradebook.db.execute(
            update(Comment.__table__)
            .where(Comment.notebook_id.in_(notebooks), Comment.cell_id.in_(answered))
            .where(Comment.auto_comment.is_(None))
            .values(manual_comment="A sample mark: nobody read this.")
        )
        gradebook.db.commit()
