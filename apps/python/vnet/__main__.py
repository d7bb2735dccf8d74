"""The vnet command."""

import os
import signal
import sys
from importlib.util import find_spec

from . import _core, _parquet


def main() -> None:
    """Runs the command in this process, so that it can use pyarrow."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = [b"vnet", *map(os.fsencode, sys.argv[1:])]
    sys.exit(_core.run(words, _parquet if find_spec("pyarrow") else None))


if __name__ == "__main__":
    main()
