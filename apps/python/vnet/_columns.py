"""Frames and arrays as the columns that the library reads. Their meaning is the library's job."""

import datetime
import numbers
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["number", "date", "cell", "string", "category"]
Column = tuple[str, Kind, Any]

_DAY = np.timedelta64(1, "D")
_SECOND = np.timedelta64(1, "s")


def is_frame(table: Any) -> bool:
    """Whether it is a data frame of pandas or Polars, neither of which need be installed."""
    return hasattr(table, "columns") and (hasattr(table, "iloc") or hasattr(table, "get_columns"))


def columns_of(table: Any, names: list[str]) -> list[Column]:
    """The columns of a frame or of a matrix, under these names."""
    if hasattr(table, "iloc"):
        parts = [series for _, series in table.items()]
    else:
        parts = table.get_columns() if is_frame(table) else table.T
    return [column_of(name, part) for name, part in zip(names, parts, strict=True)]


def column_of(name: str, values: Any) -> Column:
    """A series of pandas or Polars, or an array of one dimension."""
    if hasattr(values, "iloc"):
        return name, *_from_pandas(values)
    if hasattr(values, "null_count"):
        return name, *_from_polars(values)
    return name, *_from_numpy(values)


def text_of(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float | np.floating) and np.isnan(value)):
        return ""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, dict | list | tuple | set | np.ndarray):
        raise TypeError(
            "each cell of an argument must be a string, a date or a number, "
            f"not a {type(value).__name__}"
        )
    return value.decode() if isinstance(value, bytes) else str(value)


def _from_numpy(values: NDArray[Any]) -> tuple[Kind, Any]:
    kind = values.dtype.kind
    if kind in "iuf":
        return "number", values
    if kind == "m":
        return "number", values / _SECOND
    if kind == "M":
        # Whole days and the rest apart, as a date in a text is read.
        days = values.astype("datetime64[D]")
        return "date", (days - np.datetime64(0, "D")) / _DAY + (values - days) / _SECOND / 86_400
    if kind == "c":
        raise ValueError("Complex data not supported")
    items = values.tolist()
    if kind == "O" and all(
        isinstance(item, numbers.Real) and not isinstance(item, bool) for item in items
    ):
        return "number", values.astype(float)
    return "cell", [text_of(item) for item in items]


def _from_pandas(series: Any) -> tuple[Kind, Any]:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(series.values)
    if dtype.name == "category":
        spellings = np.array([*map(text_of, dtype.categories), ""], dtype=object)
        return "category", spellings[series.array.codes].tolist()
    if dtype.kind in "iuf":
        return "number", series.to_numpy(float, na_value=np.nan)
    if dtype.kind == "M" and hasattr(dtype, "tz"):
        return _from_numpy(series.dt.tz_convert(None).to_numpy())
    items = series.to_numpy(object, na_value=None)
    if all(item is None or isinstance(item, str) for item in items):
        return "string", [item or "" for item in items]
    return _from_numpy(items)


def _from_polars(series: Any) -> tuple[Kind, Any]:
    kind = series.dtype.base_type().__name__
    if kind in ("String", "Categorical", "Enum"):
        return "string" if kind == "String" else "category", [
            text or "" for text in series.to_list()
        ]
    if (
        kind in ("Datetime", "Date", "Duration")
        or series.dtype.is_integer()
        or series.dtype.is_float()
    ):
        return _from_numpy(series.to_numpy())
    return "cell", [text_of(item) for item in series.to_list()]
