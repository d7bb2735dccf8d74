"""The vnet command."""

import ctypes
import os
import signal
import sys
from importlib.util import find_spec

from . import _library, _parquet


def main() -> None:
    """Runs the command in this process, so that it can use pyarrow."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = [b"vnet", *map(os.fsencode, sys.argv[1:])]
    parquet = ctypes.byref(_parquet.LIBRARY) if find_spec("pyarrow") else None
    code = ctypes.c_int()
    _library.main((ctypes.c_char_p * len(words))(*words), len(words), parquet, code)
    sys.exit(code.value)


if __name__ == "__main__":
    main()
