"""Starting, watching and talking to a student's process."""
