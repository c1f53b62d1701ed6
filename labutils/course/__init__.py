"""The course folder, its assignments and deadlines, and what nbgrader_config.py names."""
