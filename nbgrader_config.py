c = get_config()

c.CourseDirectory.course_id = "regression-lab"
c.CourseDirectory.solution_directory = "solutions"

# Due dates and late penalties. Give each time its offset from UTC, or a zone such as Europe/London.
# c.Deadline.assignments = {
#     "regression": {
#         "due": "2027-03-01 17:00 +00:00",
#         "penalty_per_day": 0.1,  # a tenth of the mark for each day or part of a day
#         "extensions": {"a-student-id": 3},  # days
#         "days_late": {"a-student-id": 2},  # where the download has no time, as Canvas's has not
#     },
# }
# Who charges for late work from Canvas: "canvas", by its own policy, or "reglab", as above.
# c.Deadline.canvas_late_work = "canvas"

# What a student's code may use. Time is processor time, plus time asleep.
c.Limits.cell_seconds = 15
c.Limits.submission_seconds = 600
c.Limits.memory_mb = 512
c.Limits.disk_mb = 50
c.Limits.output_characters = 20_000
c.Limits.notebook_mb = 50

# nbgrader's commands and formgrader's buttons use the lab's kit, grader, feedback and export.
c.GenerateAssignment.post_convert_hook = "labutils.course.plugins.add_kit"
c.Autograde.exporter_class = "labutils.course.plugins.ConfinedAutograder"
c.Autograde.force = True
c.GenerateFeedback.exporter_class = "labutils.course.plugins.SafeFeedback"
c.GenerateFeedback.force = True
c.AssignLatePenalties.plugin_class = "labutils.course.deadline.Deadline"
c.ExportApp.plugin_class = "labutils.course.plugins.GradesExport"
