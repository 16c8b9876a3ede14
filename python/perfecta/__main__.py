"""The `perfecta` program."""

import signal
import sys

from ._perfecta import program


def main() -> int:
    """Run the program on this process's arguments, and return its exit status."""
    # Python's handler would wait for the program to return. The program installs its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return program(["perfecta", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
