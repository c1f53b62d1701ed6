"""The student's process at grading time. It holds no answer and imports nothing from labutils."""
