"""Due dates, extensions and penalties, on plain values."""

from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from nbgrader.preprocessors import AssignLatePenalties

from labutils.course import lateness
from labutils.course.deadline import Deadline
from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity

PLUGIN = "c.AssignLatePenalties.plugin_class = 'labutils.course.deadline.Deadline'"
DUE = "c.Deadline.due = '2027-03-01 17:00 +00:00'"
TENTH = "c.Deadline.penalty_per_day = 0.1"
OURS, THEIRS = (f"c.Deadline.canvas_late_work = '{who}'" for who in ("reglab", "Canvas"))
FLAGGED = LmsIdentity("canvas", "7", late=True)
WEEKS = ("regression-1", "regression-2")


@pytest.fixture
def course(tmp_path):
    def make(*lines, assignments=("regression",), name=None):
        for assignment in assignments:
            (tmp_path / "source" / assignment).mkdir(parents=True, exist_ok=True)
            (tmp_path / "source" / assignment / "a.ipynb").touch()
        (tmp_path / "nbgrader_config.py").write_text("\n".join([PLUGIN, *lines]))
        return open_course(tmp_path, name or assignments[0])

    return make


def outcome(assignment, time=None, identity=None, version=2, stored_due=None, extension=None):
    """Return what is left of 100 points, or the problem."""
    submission = SimpleNamespace(
        timestamp=time and datetime.fromisoformat(time), extension=extension
    )
    rules = lateness.Lateness(assignment, stored_due, [])
    late = rules.of(
        "sample", identity or LmsIdentity(), SimpleNamespace(submission=submission), version
    )
    return late.problem or round(100 - rules.penalty("sample", 100, late), 6)


@pytest.mark.parametrize(
    ("time", "left"),
    [(None, 100), ("2027-03-01 22:00", 100), ("2027-03-01 22:01", 90), ("2027-04-01 00:00", 0)],
)
@pytest.mark.parametrize("zone", ["UTC-5", "-05:00", "-0500", "America/New_York"])
def test_each_day_or_part_of_one_costs(course, zone, time, left):
    assert outcome(course(f"c.Deadline.due = '2027-03-01 17:00 {zone}'", TENTH), time) == left


def test_formgraders_due_date_and_extension_apply_where_the_config_has_none(course):
    options = {"stored_due": datetime(2027, 3, 1), "extension": timedelta(days=1)}
    assert outcome(course(TENTH), "2027-03-03 12:00", **options) == 80


def test_the_labs_deadline_is_not_another_assignments(course):
    own = "c.Deadline.assignments = {'ps1': {'due': '2027-03-20 00:00 Z', 'penalty_per_day': 0.5}}"
    names = ("regression", "ps1", "ps2")
    for time, left in {"2027-03-11 00:00": [0, 100, 100], "2027-03-20 01:00": [0, 50, 100]}.items():
        found = [outcome(course(DUE, TENTH, own, assignments=names, name=n), time) for n in names]
        assert found == left


def test_each_week_has_its_own_extensions(course):
    terms = {"due": "2027-03-01 17:00 Z", "penalty_per_day": 0.1}
    weeks = {"regression-1": terms | {"extensions": {7: 2}}, "regression-2": terms}
    lines = ("c.Deadline.penalty_per_day = 0.0", f"c.Deadline.assignments = {weeks}")
    who = LmsIdentity("moodle", "7")
    found = [
        outcome(course(*lines, assignments=WEEKS, name=week), "2027-03-04 12:00", who)
        for week in WEEKS
    ]
    assert found == [90, 70]


def test_nbgraders_own_preprocessor_gets_the_assignments_penalty(course):
    config = course(TENTH, "c.Deadline.assignments = {'ps1': {'penalty_per_day': 0.5}}").config
    parent = AssignLatePenalties(config=config)
    for name, penalty in {"regression": 1, "ps1": 5, "ps2": 0}.items():
        parent.assignment_id = name
        assert Deadline(parent=parent).late_submission_penalty("sample", 10, 1) == penalty


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (DUE, r"write instead:\n.*\{'regression-1': \{'due': '2027-03-01 17:00 \+00:00'\}\}"),
        ("c.Deadline.assignments = {'regression1': {}}", "regression-1, regression-2"),
        ("c.Deadline.assignments = {'regression-2': {'deu': ''}}", "'deu': use due"),
        ("c.Deadline.assignments = {'regression-1': '2027-03-01'}", "must be a dict"),
        ("c.Deadline.assignments = {'regression-1': {'penalty_per_day': 10}}", "penalty_per_day"),
        ("c.Deadline.assignments = {'regression-1': {'extensions': {'a': -1}}}", "extensions"),
        ("c.Deadline.assignments = {'regression-1': {'due': '02/03/2027 17:00 Z'}}", "year first"),
        ("c.Deadline.assignments = {'regression-1': {'due': '2027-03-02 17:00'}}", "no time zone"),
        ("c.Deadline.assignment = {}", "no c.Deadline.assignment"),
        ("c.Deadline.canvas_late_work = 'both'", "canvas_late_work"),
    ],
)
def test_a_slip_in_the_settings_is_an_error(course, line, cause):
    with pytest.raises(LabError, match=cause):
        outcome(course(line, assignments=WEEKS))


def test_a_setting_made_twice_is_an_error(course):
    with pytest.raises(LabError, match="also set"):
        outcome(course(TENTH, "c.Deadline.assignments = {'regression': {'penalty_per_day': 0.2}}"))


def test_canvas_lateness_is_never_charged_twice_or_guessed(course):
    assert outcome(course(), None, FLAGGED) == 100
    assert outcome(course(DUE, TENTH), None, LmsIdentity("canvas", "7")) == 100
    for time in (None, "2027-03-03 12:00"):
        assert "canvas_late_work" in outcome(course(DUE, TENTH), time, FLAGGED)
        assert outcome(course(DUE, TENTH, THEIRS), time, FLAGGED) == 100
    assert outcome(course(DUE, TENTH, THEIRS), "2027-03-03 12:00") == 80
    assert outcome(course(DUE, TENTH, OURS), "2027-03-03 12:00", FLAGGED) == 80
    extension = "c.Deadline.extensions = {7: 1}"
    assert "by how much" in outcome(course(TENTH, OURS, extension), None, FLAGGED)
    days = "c.Deadline.days_late = {7: 3}"
    assert outcome(course(TENTH, OURS, extension, days), None, FLAGGED) == 80


@pytest.mark.parametrize("system", ["moodle", "blackboard", "brightspace"])
def test_work_with_no_time_is_not_taken_for_prompt(course, system):
    who = LmsIdentity(system, "7")
    assert "--zone" in outcome(course(DUE, TENTH), None, who)
    assert outcome(course(DUE), None, who) == outcome(course(TENTH), None, who) == 100


def test_moodles_extension_counts_once(course):
    who = LmsIdentity("moodle", "7", due=datetime(2027, 3, 3, 17))
    assert outcome(course(DUE, TENTH), "2027-03-03 17:00", who) == 100
    extension = "c.Deadline.extensions = {7: 2}"
    assert outcome(course(DUE, TENTH, extension), "2027-03-04 12:00", who) == 90


def test_a_moodle_draft_counts_only_if_accepted(course):
    who = LmsIdentity("moodle", "7", draft=True)
    for accepted in ("False", "['other']"):
        assert "draft" in outcome(course(f"c.Deadline.accept_drafts = {accepted}"), None, who)
    for accepted in ("True", "['sample']", "[7]"):
        assert outcome(course(f"c.Deadline.accept_drafts = {accepted}"), None, who) == 100


@pytest.mark.parametrize(
    ("lines", "time", "identity", "left"),
    [
        ([], None, FLAGGED, 90),
        ([THEIRS], None, FLAGGED, 90),
        (["c.Deadline.extensions = {7: 0.5}"], None, FLAGGED, 100),
        ([DUE], None, LmsIdentity("moodle", "7"), 100),
        (["c.Deadline.due = '2027-03-01 17:00 UTC-5'"], "2027-03-01 13:00", None, 90),
        (["c.Deadline.due = '2027-03-01 5pm UTC'"], "2027-03-01 18:00", None, 90),
        ([DUE, "c.Deadline.extension = {'sample': 5}"], "2027-03-01 18:00", None, 90),
    ],
)
def test_version_1_marks_stand(course, monkeypatch, lines, time, identity, left):
    monkeypatch.setattr(lateness, "read_saved", lambda *_: SimpleNamespace(version=1))
    assignment = course(TENTH, *lines)
    assignment.submitted("sample").mkdir(parents=True)
    assert outcome(assignment, time, identity, version=1) == left


def test_settings_for_nobody_are_pointed_out(course):
    assignment = course("c.Deadline.extensions = {'a': 1}", "c.Deadline.days_late = {'b': 1}")
    (warning,) = lateness.Lateness(assignment, None, ["a"]).warnings()
    assert "days_late" in warning and "no student b" in warning


def test_nbgraders_own_penalty_method_replaces_the_daily_one(course):
    zero = course(DUE, TENTH, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert outcome(zero, "2027-03-01 18:00") == 0
