"""What marking one submission gives."""

from dataclasses import dataclass, field
from enum import StrEnum

from labutils.grading.master import Master, Role


class State(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    BLANK = "not attempted"
    STOPPED = "stopped"
    FOR_MARKER = "for the marker"
    NOT_GRADED = "could not be graded"


@dataclass(frozen=True)
class QuestionResult:
    """One of nbgrader's graded cells. All its text but `detail` is safe to show the student."""

    notebook: str
    cell: str  # the grade_id that carries the points
    name: str
    points: float
    manual: bool
    section: str
    state: State
    score: float | None = None
    answer: str = ""
    answer_cells: tuple[str, ...] = ()  # the grade_ids that carry the marker's comments
    mistake: str = ""
    hint: str = ""
    error: str = ""  # how the code failed to run, quoting the student's own line
    follows: tuple[str, ...] = ()  # wrong earlier functions that right ones stood in for
    # A public case that fails: the call, what came back and what was expected.
    example: str = ""
    passes_check: bool = False  # it is wrong on hidden cases alone
    # The same of the hidden case or test that failed. None if version 1 graded it.
    detail: str | None = field(default=None, repr=False)

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.cell}"

    @property
    def is_readable(self) -> bool:
        """Whether `answer` is what the student wrote, even if that is nothing."""
        return bool(self.answer) or self.state is not State.NOT_GRADED


@dataclass
class Result:
    """`problems` maps a notebook to why it could not be graded; `notes` are the repairs made."""

    items: list[QuestionResult] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)  # notebooks that were not handed in
    notes: list[str] = field(default_factory=list)
    notebooks: dict[str, str] = field(default_factory=dict)  # the marker's copies


def has_picture(answer: str) -> bool:
    return "![" in answer or "<img" in answer.lower()


def ungraded_items(master: Master) -> dict[int, QuestionResult]:
    """Return a result with no score for each graded cell."""
    return {
        index: QuestionResult(
            notebook=master.name,
            cell=cell.grade_id,
            name=master.question_name(index),
            points=cell.points,
            manual=cell.role is Role.MANUAL,
            section=cell.section,
            state=State.NOT_GRADED,
            answer_cells=tuple(
                master.cells[i].grade_id for i in master.subjects.get(index, [index])
            ),
        )
        for index in master.questions.values()
        for cell in [master.cells[index]]
    }
