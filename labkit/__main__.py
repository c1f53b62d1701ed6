"""`python -m labkit`: check the saved notebooks, and make the file to hand in."""

import argparse
import sys

from labkit.handin import hand_in


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m labkit",
        description="Run your saved answers afresh, list what is unfinished, and write the zip to "
        "hand in. Run it in the folder that holds the notebooks.",
    )
    parser.add_argument("--assignment", help="only this one, where the folder holds several")
    parser.add_argument(
        "--seconds", type=float, help="how long to wait for one cell or check, on a slow computer"
    )
    parser.add_argument("--strict", action="store_true", help="fail unless everything is right")
    options = parser.parse_args()
    # A Greek letter in a hint must not crash a console that cannot show it.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    written = hand_in(options.assignment, options.seconds)
    return int(not written or (options.strict and not all(written)))


if __name__ == "__main__":
    raise SystemExit(main())
