"""Parquet for the vnet command, through pyarrow, which is imported only for such a file."""

from __future__ import annotations

import ctypes
import itertools
import json
from base64 import b64decode
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from typing import Any

from . import _library as c

# A name, and capsules with the field's schema and its values.
Column = tuple[str, Any, Any]


class File:
    """Reads a file's chosen fields, a batch of rows at a time."""

    def __init__(self, path: bytes) -> None:
        import pyarrow.parquet

        # Nanoseconds reach only to 2262, and Spark's tables mark an open end with the year 9999.
        self._file = pyarrow.parquet.ParquetFile(
            pyarrow.OSFile(path),
            buffer_size=1 << 16,
            coerce_int96_timestamp_unit="us",
            page_checksum_verification=True,
        )
        self._logical_types = {leaf.path: leaf.logical_type.type for leaf in self._file.schema}
        self._fields = {field.name: field for field in self._file.schema_arrow}
        # Arrow restores only categoricals of strings, so the schema that was stored is asked too.
        stored = (self._file.metadata.metadata or {}).get(b"ARROW:schema")
        written = pyarrow.ipc.read_schema(pyarrow.py_buffer(b64decode(stored))) if stored else []
        self._categoricals = {f.name for f in written if pyarrow.types.is_dictionary(f.type)}
        self._names: list[str] = []
        self._batches: Iterator[Any] = iter(())
        self.rows: int = self._file.metadata.num_rows

    def fields(self) -> list[Column]:
        """Each with its type, and no rows."""
        import pyarrow

        return [
            self._column(field.name, pyarrow.nulls(0, field.type))
            for field in self._file.schema_arrow
        ]

    def select(self, fields: list[int]) -> None:
        """Chooses the fields that `next` gives."""
        names = self._file.schema_arrow.names
        self._names = [names[index] for index in fields]
        # A list may be an embedding of hundreds of values.
        values = sum(512 if self._fields[name].type.num_fields else 1 for name in self._names)
        self._batches = self._file.iter_batches(
            batch_size=max(131_072 // (values + 1), 256),
            columns=list(dict.fromkeys(self._names)),
            use_threads=False,
        )

    def next(self) -> tuple[int, list[Column]]:
        """The number of rows, which is 0 at the end, and their columns."""
        batch = next(self._batches, None)
        if batch is None:
            return 0, []
        batch.validate()
        return batch.num_rows, [self._column(name, batch.column(name)) for name in self._names]

    def _column(self, name: str, values: Any) -> Column:
        import pyarrow

        logical_type = self._logical_types.get(name)
        if logical_type == "ENUM" and not pyarrow.types.is_dictionary(values.type):
            values = values.cast(pyarrow.string()).dictionary_encode()
        if name in self._categoricals and pyarrow.types.is_primitive(values.type):
            values = values.dictionary_encode()
        if logical_type == "UUID" and pyarrow.types.is_fixed_size_binary(values.type):
            values = pyarrow.ExtensionArray.from_storage(pyarrow.uuid(), values)
        field = self._fields[name].with_type(values.type)
        return name, field.__arrow_c_schema__(), values.__arrow_c_array__()[1]


def write(fields: list[tuple[str, str]], lines: bytes) -> bytes:
    """Makes the bytes of a file from JSON Lines, given each field's name and Arrow type."""
    import pyarrow.json
    import pyarrow.parquet

    schema = pyarrow.schema(fields)
    table = schema.empty_table()
    if lines:
        table = pyarrow.json.read_json(
            pyarrow.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=32 << 20),
            pyarrow.json.ParseOptions(explicit_schema=schema),
        )
    output = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(table, output)
    return bytes(output.getvalue())


# The rest is the `vnet_parquet` of vnet/vnet.h.

_files: dict[int, File] = {}
_file_numbers = itertools.count(1)
# The library reads these after the call that made them has returned.
_lent: list[Any] = []


def _lend(content: bytes) -> int:
    _lent.append(ctypes.create_string_buffer(content))
    return ctypes.addressof(_lent[-1])


def _callback(function: Callable[..., None], *arguments: Any) -> Any:
    """A failure becomes its message, without Python's traceback."""

    def guarded(*values: Any) -> int | None:
        try:
            function(*values)
        except Exception as error:
            return _lend(str(error).encode(errors="replace"))
        return None

    return ctypes.CFUNCTYPE(c_void_p, *arguments)(guarded)


def _add(table: int, columns: list[Column]) -> None:
    for name, schema, array in columns:
        pointers = (
            c.capsule_pointer(schema, b"arrow_schema"),
            c.capsule_pointer(array, b"arrow_array"),
        )
        c.add_arrow(table, c.c_text(name), *pointers)


def _open_file(path: bytes, number: Any, rows: Any, table: int) -> None:
    file = File(path)
    _add(table, file.fields())
    number[0], rows[0] = next(_file_numbers), file.rows
    _files[number[0]] = file


def _select_fields(number: int, indices: Any, count: int) -> None:
    _files[number].select(indices[:count])


def _read_batch(number: int, rows: Any, table: int) -> None:
    rows[0], columns = _files[number].next()
    _add(table, columns)


def _close_file(number: int) -> None:
    del _files[number]


def _encode(fields: bytes, lines: int, lines_size: int, content: Any, size: Any) -> None:
    typed = [(name, kind) for name, kind in json.loads(fields)]
    encoded = write(typed, c.bytes_at(lines, lines_size))
    content[0], size[0] = _lend(encoded), len(encoded)


_Size = POINTER(c_size_t)
_CALLBACKS = (
    _callback(_open_file, c_char_p, POINTER(c_void_p), _Size, c_void_p),
    _callback(_select_fields, c_void_p, _Size, c_size_t),
    _callback(_read_batch, c_void_p, _Size, c_void_p),
    _callback(_close_file, c_void_p),
    _callback(_encode, c_char_p, c_void_p, c_size_t, POINTER(c_void_p), _Size),
)
LIBRARY = (c_void_p * len(_CALLBACKS))(*(ctypes.cast(one, c_void_p) for one in _CALLBACKS))
