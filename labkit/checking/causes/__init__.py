"""Ways of finding out why an answer is wrong. None of them knows any one exercise.

A hint is chosen from fixed text, and filled in only with names from the key. It never holds a value
or a message from the student's process, so it is safe to show for hidden cases.
"""
