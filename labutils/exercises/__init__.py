"""Per exercise: its cases, how results are compared, and its known mistakes."""
