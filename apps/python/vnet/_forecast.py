"""A forecast's rows as a table with the types that its columns had."""

import importlib.util
from typing import Any

import numpy as np
from numpy.typing import NDArray


def forecast_table(rows: list[dict[str, Any]], about: dict[str, Any]) -> Any:
    kinds = dict(zip(about["features"], about["kinds"], strict=True))
    columns = {name: _typed([row[name] for row in rows], kinds.get(name)) for name in rows[0]}
    if importlib.util.find_spec("pandas") is None:
        return columns
    import pandas

    return pandas.DataFrame(columns)


def _typed(cells: list[Any], kind: str | None) -> NDArray[Any]:
    if kind == "date" and cells[0][4] == "-":  # A time of day alone stays a text.
        # NumPy has no zones, so a time is given by its local clock.
        return np.array([cell[: len("2024-12-31 23:59:59")] for cell in cells], dtype="M8[s]")
    if kind == "number":
        numbers = np.array(cells, dtype=float)
        return numbers.astype(np.int64) if (numbers == numbers.round()).all() else numbers
    return np.array(cells, dtype=float if kind is None else object)
