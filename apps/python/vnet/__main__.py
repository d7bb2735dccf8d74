"""The vnet command, which is the program that comes with the package."""

import os
import sys


def main() -> None:
    """Replaces this process by the program."""
    os.execv(os.path.join(os.path.dirname(__file__), "vnet"), ["vnet", *sys.argv[1:]])


if __name__ == "__main__":
    main()
