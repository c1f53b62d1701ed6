"""Feedback, the class report and grades.csv. These read marks, and never change one."""
