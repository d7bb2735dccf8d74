"""Classifier and Regressor."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from . import _core
from ._columns import Column, column_of, columns_of, is_frame, labels_of, text_of
from ._host import Error, Host

Floats = NDArray[np.float64]
File = str | PathLike[str]
Fitted = TypeVar("Fitted", bound="_Estimator")

_LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "string": str,
    "boolean": lambda label: label.lower() == "true",
    "integer": int,
    "real": float,
}


@dataclass(frozen=True)
class Explanation:
    """Shapley values. In each row, `base` and the `effects` add up to `output`."""

    columns: list[str]
    effects: Floats
    """Of shape (rows, columns)."""
    base: Floats
    output: Floats
    explained: list[str]
    """For each row, the class or the target that `output` is about."""
    unit: str


class _Estimator(BaseEstimator):
    def __init__(
        self,
        *,
        config: dict[str, Any] | File | None = None,
        text: list[str] | str | None = None,
        fast: bool = False,
        time_budget: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | None = None,
    ) -> None:
        """
        Args:
            config: A config or its file, without the data and the target.
            text: The columns of free text.
            fast: Train the quickest model worth keeping.
            time_budget: Train the best model that fits so many seconds.
            n_jobs: The most threads to use; by default all cores.
            random_state: The seed. With one, the same rows give the same model.
            verbose: Whether to show progress; by default in a terminal or a notebook.
        """
        self.config = config
        self.text = text
        self.fast = fast
        self.time_budget = time_budget
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def explain(
        self, X: Any, output: Any = None, *, samples: int = 128, background: Any = None
    ) -> Explanation:
        """How far each column moves each row's output. `output` names a class or a target."""
        columns = self._columns(X)
        name = None if output is None else text_of(output)
        others = [] if background is None else self._columns(background)
        rows = self.model_.explain(columns, name, samples, others, self._host())
        explained = [self._about["outputs"][int(index)] for index in rows[:, 0]]
        return Explanation(
            list(self._about["features"]),
            rows[:, 3:],
            rows[:, 1],
            rows[:, 2],
            explained,
            self.model_.unit(name),
        )

    def drift(self, X: Any) -> dict[str, Any]:
        """Holds new rows against the training rows, and returns what `vnet drift --json` prints."""
        columns = self._columns(X)
        return self.model_.drift(columns, self._host())

    def save(self, file: File) -> None:
        """Writes the model's file, which `vnet.load` and the command line open."""
        check_is_fitted(self)
        self.model_.save(file)

    def export(self, file: File, *, interval: float | None = None) -> None:
        """Writes ONNX or a C header, as the name ends in .onnx or .h."""
        check_is_fitted(self)
        self.model_.export(file, interval)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.non_deterministic = self.time_budget is not None
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _host(self) -> Host:
        return Host(self.n_jobs, self.verbose)

    def _adopt(self: Fitted, model: _core.Model, names: list[str], are_given: bool) -> Fitted:
        self.model_ = model
        self._about = model.describe()
        self._names = names
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if are_given:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _config(self, task: str, targets: list[str]) -> dict[str, Any]:
        given = self.config or {}
        config: dict[str, Any] = (
            copy.deepcopy(given)
            if isinstance(given, dict)
            else json.loads(_core.read_config(given))
        )
        data = config.setdefault("data", {})
        data.update(task=task, target=targets)
        if self.text is not None:
            data["text"] = self.text
        if self.fast and self.time_budget is not None:
            raise Error("fast and time_budget exclude each other", "give one of them")
        if self.fast:
            config["recipe"] = "fast"
        if isinstance(self.random_state, int | np.integer):
            config["seed"] = self.random_state
        elif self.random_state is not None:
            config["seed"] = check_random_state(self.random_state).randint(2**31)
        return config

    def _fit(self: Fitted, X: Any, targets: list[Column], sample_weight: Any, task: str) -> Fitted:
        names = _names_in(X)
        columns = columns_of(X, names or [str(i + 1) for i in range(X.shape[1])])
        features = [name for name, _, _ in columns]
        for name, form, values in targets:
            columns.append(
                (
                    _unused(name or ("target" if names else str(len(columns) + 1)), columns),
                    form,
                    values,
                )
            )
        config = self._config(task, [name for name, _, _ in columns[len(features) :]])
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
            if weights.shape != X.shape[:1]:
                raise Error(
                    f"sample_weight has the shape {weights.shape}", "give one weight for each row"
                )
            config["data"]["weight"] = _unused("weight", columns)
            columns.append(column_of(config["data"]["weight"], weights))
        host = self._host()
        model, self.scores_ = _core.train(
            columns, json.dumps(config, default=_plain), self.time_budget, host
        )
        self.notes_ = host.notices
        return self._adopt(model, features, bool(names))

    def _columns(self, X: Any) -> list[Column]:
        check_is_fitted(self)
        X = _table(X)
        names = _names_in(X)
        if not hasattr(self, "feature_names_in_") and not set(names) >= set(self._names):
            # Columns that were numbered from 0 keep their numbers in any order.
            is_renumbered = set(names) == {str(i) for i in range(len(self._names))}
            names = [self._names[int(name)] for name in names] if is_renumbered else []
        if not names and X.shape[1] != len(self._names):
            raise Error(
                f"X has {X.shape[1]} features, but {type(self).__name__} "
                f"is expecting {len(self._names)} features as input",
                "pass the columns that it was fitted on",
            )
        return columns_of(X, names or self._names)

    def _predict(
        self, X: Any, level: float | None = None
    ) -> tuple[Floats, NDArray[np.intp], Floats]:
        """The predictions, the index of each row's class, and the bounds."""
        columns = self._columns(X)
        rows = self.model_.predict(columns, level, self._host())
        width = len(self._about["outputs"])
        return rows[:, :width], rows[:, width].astype(np.intp), rows[:, width + 1 :]


class Classifier(ClassifierMixin, _Estimator):
    """Predicts classes from a frame of pandas or Polars, or from an array, as it is.

    After `fit`, `scores_` has the scores that `vnet train` reports, and `notes_` its notes.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Classifier:
        """Trains on the rows of `X` and their labels."""
        _check_indices(X, y=y, sample_weight=sample_weight)
        labels = column_or_1d(_required(y), warn=True)
        gaps = _mask_of(y, labels.shape)
        check_classification_targets(labels[~gaps])
        X = _table(X)
        check_consistent_length(X, labels)
        name, form, values = column_of(_name_of(y), np.ma.masked_array(labels, gaps))
        classes = np.unique(labels[~gaps])
        if isinstance(classes[0], str):
            form = "strings"
        self._fit(X, [(name, form, values)], sample_weight, "classification")
        indices = [self.model_.find_class(text_of(label)) for label in classes.tolist()]
        if len(set(indices)) < len(indices):
            del self.model_
            raise Error(
                "y has labels that are spellings of one class",
                "spell each class one way, or set data.case_sensitive in the config",
            )
        self.classes_ = classes
        self._indices = np.array(indices)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label, of the type that `fit` got."""
        probabilities, decided, _ = self._predict(X)
        if decided[0] < 0:  # several labels to a row, in a model from the command line
            return np.asarray(probabilities >= self._about["threshold"], dtype=int)
        return np.asarray(self.classes_[np.argsort(self._indices)[decided]])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        _check_indices(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities, of shape (rows, classes), in the order of `classes_`."""
        return self._predict(X)[0][:, self._indices]


class Regressor(RegressorMixin, _Estimator):
    """Predicts numbers from a frame of pandas or Polars, or from an array, as it is.

    After `fit`, `scores_` has the scores that `vnet train` reports, and `notes_` its notes.
    """

    _is_flat = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Regressor:
        """Trains on the rows of `X` and their values, of one target or of several."""
        _check_indices(X, y=y, sample_weight=sample_weight)
        filled = y.filled(0) if np.ma.isMaskedArray(y) else _required(y)
        values = check_array(filled, ensure_2d=False, dtype=float, input_name="y")
        self._is_flat = values.ndim == 1
        values = np.ma.masked_array(values, _mask_of(y, values.shape)).reshape(len(values), -1)
        X = _table(X)
        check_consistent_length(X, values)
        names = _names_in(y) or [_name_of(y)] * values.shape[1]
        return self._fit(X, columns_of(values, names), sample_weight, "regression")

    def predict(self, X: Any) -> Floats:
        """Each row's value, in the shape that `y` had."""
        values = self._predict(X)[0][:, : len(self._about["targets"])]
        return values[:, 0] if self._is_flat else values

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The coefficient of determination."""
        _check_indices(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Lower and upper bounds, of shape (rows, 2) or (rows, targets, 2)."""
        bounds = self._predict(X, level)[2]
        return bounds if self._is_flat else bounds.reshape(len(bounds), -1, 2)

    def predict_quantiles(self, X: Any) -> Floats:
        """The quantiles of a model with the loss Quantile, of shape (rows, quantiles)."""
        quantiles = self._predict(X)[0][:, len(self._about["targets"]) :]
        if quantiles.size == 0:
            raise Error(
                "the model predicts no quantiles",
                "train with the loss Quantile, or use predict_interval",
            )
        return quantiles

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def load(file: File) -> Classifier | Regressor:
    """Opens a model that `save` or the command line wrote."""
    model = _core.Model(file)
    about = model.describe()
    names = about["features"]
    are_given = about["has_names"]
    if not about["classes"]:
        regressor = Regressor()._adopt(model, names, are_given)
        regressor._is_flat = len(about["targets"]) == 1
        return regressor
    classifier = Classifier()._adopt(model, names, are_given)
    labels = [_LABEL_TYPES[about["label_type"]](label) for label in about["classes"]]
    classifier._indices = (
        np.argsort(_array_of(labels)) if len(about["targets"]) == 1 else np.arange(len(labels))
    )
    classifier.classes_ = _array_of(labels)[classifier._indices]
    return classifier


def _array_of(labels: list[Any]) -> NDArray[Any]:
    # NumPy would make floats of small integers beside one that needs all 64 bits.
    is_unsigned = isinstance(labels[0], int) and 2**63 <= max(labels) < 2**64 and min(labels) >= 0
    return np.array(labels, dtype=np.uint64 if is_unsigned else None)


def _table(X: Any) -> Any:
    if is_frame(X):
        return X
    # A list that mixes numbers with texts would become all texts.
    is_list = isinstance(X, list | tuple)
    table = check_array(
        np.array(X, dtype=object) if is_list else X,
        dtype=None,
        ensure_all_finite=False,
        input_name="X",
    )
    return np.ma.masked_array(table, X.mask) if np.ma.isMaskedArray(X) else table


def _mask_of(values: Any, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    if np.ma.isMaskedArray(values):
        return np.ma.getmaskarray(values).reshape(shape)
    return np.zeros(shape, dtype=bool)


def _check_indices(X: Any, **others: Any) -> None:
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


def _names_in(table: Any) -> list[str]:
    """Empty unless it is a frame whose columns have other labels than 0, 1, 2 and so on."""
    labels = labels_of(table) if is_frame(table) else []
    return [] if labels == list(range(len(labels))) else [str(label) for label in labels]


def _name_of(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else ""


def _unused(name: str, columns: list[Column]) -> str:
    while any(name == taken for taken, _, _ in columns):
        name += "_"
    return name


def _required(y: Any) -> Any:
    if y is None:
        raise Error(
            "fit requires y to be passed, but the target y is None", "pass one for each row"
        )
    return y


def _plain(value: Any) -> Any:
    """For the values in a config that the json module does not know."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
