"""The one reading of a student's notebooks, for the kit and the grader alike."""
