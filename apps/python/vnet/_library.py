"""The functions of vnet/vnet.h. A status other than success is raised as an Error."""

import ctypes
import os
import sys
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any

from ._host import Error

GATE_FAILED = 1
READINGS = {"cells": 0, "strings": 1, "categories": 2}


class Input(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("table", c_void_p), ("model", c_void_p))


class Progress(ctypes.Structure):
    _fields_ = (("phase", c_char_p), ("share", c_double), ("context", c_void_p))


Callback = ctypes.CFUNCTYPE(c_int, POINTER(Progress))


def _find_library() -> str:
    name = {"win32": "libvnet.dll", "darwin": "libvnet.dylib"}.get(sys.platform, "libvnet.so")
    # An editable install keeps the library in a second folder of the package.
    for folder in sys.modules[__name__.rpartition(".")[0]].__path__:
        if os.path.exists(file := os.path.join(folder, name)):
            return os.path.realpath(file)  # It finds its modules beside its real place.
    raise ImportError(f"the package vnet lacks its {name}; install it with pip")


# Long calls let other threads run. Short ones keep the GIL, since getting it back may take longer.
_long = ctypes.CDLL(_find_library())
_short = ctypes.PyDLL(_find_library())


def _declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = library[f"vnet_{name}"]
    function.restype = result
    function.argtypes = arguments
    return function


_error_message = _declare(_short, "error_message", c_char_p)
_error_hint = _declare(_short, "error_hint", c_char_p)


def last_error(status: int) -> Error:
    """Gives this thread's last failure."""
    message, hint = _error_message(), _error_hint()
    return Error(message.decode(errors="replace"), hint.decode(errors="replace"), status)


def _raise_for(status: int, *_: Any) -> None:
    if status != 0:
        raise last_error(status)


def _checked(library: ctypes.CDLL, name: str, *arguments: Any) -> Callable[..., None]:
    function = _declare(library, name, c_int, *arguments)
    function.errcheck = _raise_for
    checked: Callable[..., None] = function
    return checked


_Out = POINTER(c_void_p)
_Size = POINTER(c_size_t)
_Column = (c_void_p, c_char_p)

version: str = _declare(_short, "version", c_char_p)().decode()

table_create = _checked(_short, "table_create", _Out)
table_free = _declare(_short, "table_free", None, c_void_p)
add_values = _checked(_short, "table_add_values", *_Column, c_char_p, c_void_p, c_void_p, c_size_t)
add_texts = _checked(_short, "table_add_texts", *_Column, c_void_p, c_size_t, c_int)
add_mixed = _checked(_short, "table_add_mixed", *_Column, c_void_p, c_void_p, c_size_t)
add_arrow = _checked(_short, "table_add_arrow", *_Column, c_void_p, c_void_p)
add_arrow_stream = _checked(_short, "table_add_arrow_stream", *_Column, c_void_p)

model_load = _checked(_long, "model_load", c_char_p, _Out)
model_save = _checked(_long, "model_save", c_void_p, c_char_p)
model_decode = _checked(_long, "model_decode", c_char_p, c_size_t, _Out)
model_encode = _checked(_long, "model_encode", c_void_p, _Out, _Size)
model_free = _declare(_short, "model_free", None, c_void_p)
bytes_free = _declare(_short, "bytes_free", None, c_void_p)

run = _declare(
    _long, "run", c_int, c_char_p, c_char_p, c_void_p, c_size_t, Callback, c_void_p, _Out
)
predict = _checked(
    _long, "predict", c_void_p, c_void_p, c_size_t, c_void_p, c_size_t, c_void_p, _Out
)
result_json = _checked(_short, "result_json", c_void_p, POINTER(c_char_p))
result_array = _checked(_short, "result_array", c_void_p, c_char_p, _Out, _Size, _Size)
result_model = _checked(_short, "result_model", c_void_p, _Out)
result_free = _declare(_short, "result_free", None, c_void_p)

main = _checked(_long, "main", c_void_p, c_size_t, c_void_p, POINTER(c_int))

# Arrow's structs come in capsules, each named after its kind.
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def c_text(text: str) -> bytes:
    """A NUL would end the text early, so it becomes invalid UTF-8, which the library refuses."""
    return text.replace("\0", "\ud800").encode(errors="surrogatepass")


def c_path(file: str | os.PathLike[str]) -> bytes:
    path = os.fsencode(file)
    if b"\0" in path:
        raise Error(f"the path {file!r} has a NUL character", "remove it")
    return path


def bytes_at(address: int | None, size: int) -> bytes:
    """Unlike ctypes.string_at, it takes more than 2 GB."""
    return bytes((ctypes.c_char * size).from_address(address)) if address else b""
