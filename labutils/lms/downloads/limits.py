"""How much a download may hold. Each limit is well above what a real class brings."""

MB = 10**6

DOWNLOAD_BYTES = 50_000 * MB
DOWNLOAD_ENTRIES = 1_000_000
STUDENT_BYTES = 200 * MB
STUDENT_FILES = 2_000
# Entries in a student's zip, litter included: some hold a whole virtual environment.
ZIP_ENTRIES = 100_000
ZIP_DEPTH = 3
