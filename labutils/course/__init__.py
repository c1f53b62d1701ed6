"""The instructor's jobs: build, collect, feedback, report, export and the sample class."""
