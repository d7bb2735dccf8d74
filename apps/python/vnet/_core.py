"""Models, tables and commands of the C interface. Pickles name `Model` by this module."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Generator
from ctypes import c_char_p, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._columns import Column
from ._host import Host

Floats = NDArray[np.float64]
File = str | os.PathLike[str]

# From so many texts on, NumPy finds their addresses in one block sooner than ctypes takes each.
_MANY_TEXTS = 32


class _Handle(c_void_p):
    # The module's names may be gone when Python is shutting down, and a default is not.
    def __del__(self, free: Any = c.model_free) -> None:
        free(self)


class Model:
    """A trained model, which pickles as the bytes of its file."""

    def __init__(self, file: File | None = None) -> None:
        self.handle = _Handle()
        if file is not None:
            c.model_load(c.c_path(file), self.handle)

    @cached_property
    def about(self) -> dict[str, Any]:
        """Its features, targets and classes."""
        return run("describe", {}, Host(), model=self).json

    def save(self, file: File) -> None:
        c.model_save(self.handle, c.c_path(file))

    def __getstate__(self) -> bytes:
        content, size = c_void_p(), c_size_t()
        try:
            c.model_encode(self.handle, content, size)
            return c.bytes_at(content.value, size.value)
        finally:
            c.bytes_free(content)

    def __setstate__(self, content: bytes) -> None:
        self.handle = _Handle()
        c.model_decode(content, len(content), self.handle)


@dataclass(frozen=True)
class Result:
    json: dict[str, Any]
    arrays: dict[str, Floats]
    made: Model | None

    @property
    def model(self) -> Model:
        """Of a command that makes one."""
        assert self.made is not None
        return self.made


def run(
    command: str,
    request: dict[str, Any],
    host: Host,
    *,
    raises_at_gates: bool = True,
    **inputs: list[Column] | Model | None,
) -> Result:
    """Runs a command of docs/c.md. Keys and inputs that are None are left out."""
    text = to_json(request | {"threads": host.threads}).encode()
    named: list[c.Input] = []
    tables: list[c_void_p] = []
    result = c_void_p()
    raised: list[BaseException] = []
    follower = _follow(host, raised)
    try:
        for name, given in inputs.items():
            if isinstance(given, Model):
                named.append(c.Input(name.encode(), None, given.handle))
            elif given is not None:
                tables.append(c_void_p())
                _fill(tables[-1], given)
                named.append(c.Input(name.encode(), tables[-1], None))
        next(follower)
        array, callback = (c.Input * len(named))(*named), c.Callback(follower.send)
        status = c.run(command.encode(), text, array, len(named), callback, None, result)
        if raised:
            raise raised.pop()
        failure = c.last_error(status) if status != 0 else None
        if failure is not None and status != c.GATE_FAILED:
            raise failure
        read = _read(result)
    finally:
        follower.close()
        host.clear()
        c.result_free(result)
        for table in tables:
            c.table_free(table)
    host.warn(read.json.pop("doubts"))
    if failure is not None and raises_at_gates:
        raise failure
    return read


def predict(model: Model, columns: list[Column], rows: int, host: Host) -> dict[str, Any]:
    """Gives the arrays of the command `predict`, whose JSON would take as long as a row does."""
    outputs = np.empty((rows, len(model.about["outputs"])))
    classes = np.empty((rows, 1), np.intp)
    table, findings = c_void_p(), c_void_p()
    try:
        _fill(table, columns)
        values, indices = _room_in(outputs), _room_in(classes)
        c.predict(model.handle, table, host.threads, values, outputs.size, indices, findings)
        if findings:
            host.warn(_read(findings).json["doubts"])
    finally:
        c.result_free(findings)
        c.table_free(table)
    return {"predictions": outputs, "classes": classes}


def _room_in(array: NDArray[Any]) -> int:
    """The address of an array to be written, in a third of the time that `ctypes.data` takes."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.size > 0 else 0


def _plain(value: Any) -> Any:
    """For the values that the json module does not know."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


to_json = json.JSONEncoder(default=_plain).encode


def _follow(host: Host, raised: list[BaseException]) -> Generator[int, Any, None]:
    """The callback of a command, which keeps what it raises and then cancels the command.

    ctypes would only print an exception. Ctrl-C raises one at the first instruction that Python
    runs, which in a function is before any `try`. A generator resumes within its own.
    """
    try:
        progress = yield 0
        while True:
            host.tick(progress.contents.phase.decode(), progress.contents.share)
            progress = yield 0
    except GeneratorExit:
        raise
    except BaseException as error:
        raised.append(error)
    yield 1


def _fill(table: c_void_p, columns: list[Column]) -> None:
    """Makes a table, which shares the memory of the columns."""
    c.table_create(table)
    for name, form, values in columns:
        label = c.c_text(name)
        if form == "buffers":
            arrow_format, data, gaps = values
            mask = None if gaps is None else gaps.ctypes.data
            c.add_values(table, label, arrow_format.encode(), data.ctypes.data, mask, len(data))
        elif form == "stream":
            c.add_arrow_stream(table, label, c.capsule_pointer(values, b"arrow_array_stream"))
        elif form == "mixed":
            texts = _c_texts([cell if isinstance(cell, str) else "" for cell in values])
            numbers = np.array([np.nan if isinstance(cell, str) else cell for cell in values])
            c.add_mixed(table, label, texts, numbers.ctypes.data, len(values))
        else:
            c.add_texts(table, label, _c_texts(values), len(values), c.READINGS[form])


def _c_texts(texts: list[str]) -> ctypes.Array[c_char_p]:
    """An array of C strings, which keeps their bytes alive."""
    joined = "\0".join(["", *texts, ""]).encode(errors="surrogatepass")
    if len(texts) < _MANY_TEXTS or joined.count(0) > len(texts) + 1:
        return (c_char_p * len(texts))(*map(c.c_text, texts))
    block = np.frombuffer(joined, np.uint8)
    starts = np.flatnonzero(block == 0) + (block.ctypes.data + 1)
    pointers = (c_char_p * len(starts)).from_buffer(starts)
    pointers[-1] = joined  # This spare element ties the block's life to the array's.
    return pointers


def _read(result: c_void_p) -> Result:
    text = c_char_p()
    c.result_json(result, text)
    parsed = json.loads((text.value or b"").decode())
    arrays = {}
    values, rows, columns = c_void_p(), c_size_t(), c_size_t()
    for name in parsed.pop("arrays", ()):
        c.result_array(result, name.encode(), values, rows, columns)
        array = arrays[name] = np.empty((rows.value, columns.value))
        ctypes.memmove(_room_in(array), values, array.nbytes)
    model = None
    if parsed.pop("has_model", False):
        model = Model()
        c.result_model(result, model.handle)
    return Result(parsed, arrays, model)
