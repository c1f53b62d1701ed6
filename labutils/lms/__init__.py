"""Downloads in (`collecting`); marks (`filling`) and feedback (`returning`) out.

Each system's file names and columns are in its own module, behind `system.System`.
"""
