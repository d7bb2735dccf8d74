"""Checks and conversions of what an estimator's methods are given."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from ._columns import Column, column_of, is_frame, labels_of
from ._host import Error


def dense(values: Any) -> Any:
    """The entries that a sparse matrix leaves out are zeros. Its columns come out contiguous."""
    return values.toarray(order="F") if issparse(values) else values


def table_of(X: Any) -> Any:
    if is_frame(X):
        return X
    # A list that mixes numbers with texts would become all texts.
    X = np.array(X, dtype=object) if isinstance(X, list | tuple) else dense(X)
    if type(X) is np.ndarray and X.ndim == 2 and X.size > 0:
        return X  # The checks would pass, and take longer than predicting a row.
    table = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return np.ma.masked_array(table, X.mask) if np.ma.isMaskedArray(X) else table


def mask_of(values: Any, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    if np.ma.isMaskedArray(values):
        return np.ma.getmaskarray(values).reshape(shape)
    return np.zeros(shape, dtype=bool)


def check_indices(X: Any, **others: Any) -> None:
    """Rows are paired by position, which is surely meant only if pandas' labels agree with it."""
    for name, other in others.items():
        if not (hasattr(X, "iloc") and hasattr(other, "iloc")) or len(X) != len(other):
            continue
        if not X.index.equals(other.index):
            raise Error(
                f"the index of {name} differs from that of X, so their rows may not be pairs",
                f"pass {name}.loc[X.index] to pair them by index, "
                f"or {name}.to_numpy() to pair them by position",
            )


def names_in(table: Any) -> list[str]:
    """Empty unless it is a frame whose columns have other labels than 0, 1, 2 and so on."""
    labels = labels_of(table) if is_frame(table) else []
    return [] if labels == list(range(len(labels))) else list(map(str, labels))


def name_of(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else ""


def unused(name: str, columns: list[Column]) -> str:
    while any(name == taken for taken, _, _ in columns):
        name += "_"
    return name


def required(y: Any) -> Any:
    if y is None:
        raise Error(
            "fit requires y to be passed, but the target y is None", "pass one for each row"
        )
    return y


def weight_column(name: str, weights: Any, rows: int, parameter: str) -> Column:
    """Without weights, each row has 1."""
    values = np.ones(rows) if weights is None else weights
    values = check_array(values, ensure_2d=False, input_name=parameter)
    if values.shape != (rows,):
        raise Error(f"{parameter} has the shape {values.shape}", "give one weight for each row")
    return column_of(name, values)


def parts_of(eval_set: Any) -> tuple[Any, Any, Any]:
    """The rows, targets and weights of an `eval_set`, which may also stand inside a list."""
    is_listed = isinstance(eval_set, list) and len(eval_set) == 1
    parts = eval_set[0] if is_listed else eval_set
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 3) or type(parts[0]) is tuple:
        raise Error(
            "eval_set is not one pair of rows and targets",
            "pass (X_val, y_val), or (X_val, y_val, weights)",
        )
    return parts[0], dense(parts[1]), parts[2] if len(parts) == 3 else None


def listed(values: Any) -> list[Any]:
    """A lone name or position stands for a list of one."""
    return [values] if isinstance(values, str | int | np.integer) else list(values)


def column_name(column: str | int, features: list[str], has_names: bool, parameter: str) -> str:
    """An integer is a frame's label if it has that one, and else a position from 0."""
    if isinstance(column, str) or (has_names and str(column) in features):
        return str(column)
    if not -len(features) <= column < len(features):
        raise Error(
            f"{parameter} names column {column}, but X has {len(features)} columns",
            "give a column's name, or its position from 0",
        )
    return features[column]
