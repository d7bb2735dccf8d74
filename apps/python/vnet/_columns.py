"""Frames and arrays as the columns that the library reads. Their meaning is the library's job."""

import datetime
import decimal
import json
import numbers
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

# Values with a type go as Arrow arrays: over NumPy's "buffers", or from their own "stream".
Form = Literal["buffers", "stream", "mixed", "cells", "strings", "categories"]
Values = tuple[Form, Any]
Column = tuple[str, Form, Any]
Gaps = NDArray[np.bool_] | None

_CONTAINERS = (dict, list, tuple, set, np.ndarray)
_INTEGER_FORMATS = {1: "c", 2: "s", 4: "i", 8: "l"}
_TIME_UNITS = ("s", "ms", "us", "ns")


def is_frame(table: Any) -> bool:
    """Whether it is a table of pandas, Polars or pyarrow, none of which need be installed."""
    if hasattr(table, "iloc"):
        return hasattr(table, "columns")
    return hasattr(table, "get_columns") or hasattr(table, "column_names")


def labels_of(frame: Any) -> list[Any]:
    """What a frame calls its columns."""
    return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)


def columns_of(table: Any, names: list[str]) -> list[Column]:
    """The columns of a frame or of a matrix, under these names."""
    if hasattr(table, "iloc"):
        arrays = _arrays_of(table)
        return [(name, *_from_pandas(array)) for name, array in zip(names, arrays, strict=True)]
    if hasattr(table, "get_columns"):
        pairs = zip(names, table.get_columns(), table.dtypes, strict=True)
        return [(name, *_from_polars(series, dtype)) for name, series, dtype in pairs]
    parts = table.columns if is_frame(table) else table.T
    return [column_of(name, part) for name, part in zip(names, parts, strict=True)]


def index_columns(table: Any, taken: list[str]) -> list[Column]:
    """The levels of a pandas index that has dates, such as a series' time and its keys."""
    if not hasattr(table, "iloc") or table.index.dtype.kind in "iu":
        return []
    levels = (table.index.get_level_values(i).to_series() for i in range(table.index.nlevels))
    parts = [
        one.dt.to_timestamp() if one.dtype.name.startswith("period") else one for one in levels
    ]
    if all(part.dtype.kind != "M" for part in parts):
        return []
    unnamed = ["index"] if len(parts) == 1 else [f"level_{i}" for i in range(len(parts))]
    names = [unnamed[i] if name is None else str(name) for i, name in enumerate(table.index.names)]
    return [
        column_of(name, part) for name, part in zip(names, parts, strict=True) if name not in taken
    ]


def column_of(name: str, values: Any) -> Column:
    """A column of pandas or pyarrow, or an array of one dimension."""
    if hasattr(values, "iloc"):
        return name, *_from_pandas(_array_of(values))
    if isinstance(values, np.ndarray):
        gaps = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else None
        return name, *_from_numpy(np.asarray(values), gaps)
    if not hasattr(values, "__arrow_c_stream__"):  # one array of a pyarrow RecordBatch
        import pyarrow

        values = pyarrow.chunked_array([values])
    return name, "stream", values.__arrow_c_stream__()


def text_of(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if _is_gap(value):
        return ""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, _CONTAINERS):
        return _list_text(value)
    return value.decode() if isinstance(value, bytes) else str(value)


def _list_text(cell: Any) -> str:
    """A vector or some tags, as JSON."""
    if isinstance(cell, np.ndarray) and cell.ndim == 1 and cell.dtype.kind in "iuf":
        return json.dumps(cell.tolist())
    if isinstance(cell, dict) or any(isinstance(item, _CONTAINERS) for item in cell):
        raise TypeError(
            "each cell of an argument must be a string, a date, a number or a flat list, "
            f"not this {type(cell).__name__}"
        )
    items = [None if _is_gap(item) else _number_or_text(item) for item in cell]
    return json.dumps(items, ensure_ascii=False)


def _is_gap(value: Any) -> bool:
    if isinstance(value, float | np.floating | decimal.Decimal | np.datetime64 | np.timedelta64):
        return bool(value != value)
    return value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType")


def _buffers(arrow_format: str, data: NDArray[Any], gaps: Gaps) -> Values:
    native = np.ascontiguousarray(data, data.dtype.newbyteorder("="))
    return "buffers", (arrow_format, native, None if gaps is None else np.ascontiguousarray(gaps))


def _from_times(values: NDArray[Any], gaps: Gaps, zone: str = "") -> Values:
    gaps = np.isnat(values) if gaps is None else gaps | np.isnat(values)
    is_duration = values.dtype.kind == "m"
    unit = np.datetime_data(values.dtype)[0]
    if not is_duration and unit in ("Y", "M", "W", "D"):
        return _buffers("tdD", values.astype("M8[D]").astype(np.int32), gaps)
    unit = unit if unit in _TIME_UNITS else "s"
    ticks = values.astype(f"{values.dtype.kind}8[{unit}]").view(np.int64)
    return _buffers(f"tD{unit[0]}" if is_duration else f"ts{unit[0]}:{zone}", ticks, gaps)


def _from_numpy(values: NDArray[Any], gaps: Gaps) -> Values:
    kind = values.dtype.kind
    if kind in "iu":
        letter = _INTEGER_FORMATS[values.itemsize]
        return _buffers(letter if kind == "i" else letter.upper(), values, gaps)
    if kind == "f":
        floats = values if values.itemsize == 4 else values.astype(np.float64, copy=False)
        return _buffers("f" if values.itemsize == 4 else "g", floats, gaps)
    if kind in "mM":
        return _from_times(values, gaps)
    if kind == "c":
        raise ValueError("Complex data not supported")
    if gaps is None:
        gaps = np.zeros(len(values), dtype=bool)
    if kind == "b":
        return "cells", np.where(gaps, "", values.astype(str)).tolist()
    items = [None if gap else item for item, gap in zip(values.tolist(), gaps, strict=True)]
    form, cells = _from_objects(items)
    # In an array of strings every column is one, also those that held numbers.
    return "cells" if form == "strings" else form, cells


def _from_objects(items: list[Any]) -> Values:
    if all(isinstance(item, str) or _is_gap(item) for item in items):
        return "strings", [text_of(item) for item in items]
    return "mixed", [_number_or_text(item) for item in items]


def _number_or_text(item: Any) -> float | str:
    if isinstance(item, bool | np.timedelta64) or _is_gap(item):
        return text_of(item)
    if isinstance(item, datetime.timedelta):
        return item.total_seconds()
    if not isinstance(item, numbers.Real | decimal.Decimal):
        return text_of(item)
    # A float would merge a long code with its neighbours.
    is_long = not isinstance(item, float | np.floating) and abs(float(item)) >= 1e15
    return str(item) if is_long else float(item)


def _from_polars(series: Any, dtype: Any) -> Values:
    if type(dtype).__name__ in ("Object", "Int128", "UInt128"):  # Arrow has none of these.
        return _from_objects(series.to_list())
    return "stream", series.__arrow_c_stream__()


def _arrays_of(frame: Any) -> list[Any]:
    # Making a Series of each column would be most of the time that one row takes. pandas has no
    # public way around that, so its private one is used while it lasts.
    if hasattr(type(frame), "_iter_column_arrays"):
        return list(frame._iter_column_arrays())
    return [_array_of(series) for _, series in frame.items()]


def _array_of(series: Any) -> Any:
    return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array


def _local_times(times: Any, gaps: NDArray[np.bool_]) -> list[str]:
    """The library has no table of zones, so each time is written with its own offset from UTC."""
    local = times.tz_localize(None).to_numpy()
    ahead = (local - times.tz_convert(None).to_numpy()).astype("m8[m]").astype(np.int64)
    minutes, places = np.unique(np.where(gaps, 0, ahead), return_inverse=True)
    zones = np.array(
        [f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in minutes]
    )
    texts: list[str] = np.where(gaps, "", np.char.add(local.astype(str), zones[places])).tolist()
    return texts


def _from_pandas(array: Any) -> Values:
    """Of an array of NumPy's or of pandas' own."""
    dtype = array.dtype
    if isinstance(dtype, np.dtype):
        plain = np.asarray(array)
        return _from_objects(plain.tolist()) if dtype.kind == "O" else _from_numpy(plain, None)
    if dtype.name == "category":
        spellings = np.array([*map(text_of, dtype.categories), ""], dtype=object)
        return "categories", spellings[array.codes].tolist()
    if getattr(dtype, "storage", "") == "pyarrow":
        return "stream", array.__arrow_array__().__arrow_c_stream__()
    if dtype.kind in "iuf" and hasattr(dtype, "numpy_dtype"):
        return _from_numpy(array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna())
    if dtype.kind == "M" and hasattr(dtype, "tz") and str(dtype.tz) != "UTC":
        return "cells", _local_times(array, array.isna())
    if dtype.kind == "M" and hasattr(dtype, "tz"):
        return _from_times(array.tz_convert(None).to_numpy(), None, str(dtype.tz))
    return _from_objects(array.to_numpy(object, na_value=None).tolist())
