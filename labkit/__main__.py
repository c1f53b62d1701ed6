"""`python -m labkit`: check the saved notebooks, and make the file to hand in."""

import argparse

from labkit import handin


def main() -> int:
    """Return 0 if a file was written, however much of the work in it is finished."""
    parser = argparse.ArgumentParser(
        prog="python -m labkit",
        description="Run your saved answers afresh, list what is unfinished, and write "
        f"{handin.ARCHIVE}. Run it in the folder that holds the notebooks.",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=handin.TIME_LIMIT,
        help="how long each notebook may run (default: %(default)s)",
    )
    return 0 if handin.pack(parser.parse_args().seconds) else 1


if __name__ == "__main__":
    raise SystemExit(main())
