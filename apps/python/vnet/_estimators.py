"""Classifier and Regressor."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from . import _core
from ._arguments import check_indices, dense, mask_of, name_of, names_in, required
from ._autoencoder import Autoencoder
from ._base import Estimator, Explanation
from ._columns import Column, column_of, columns_of, text_of
from ._core import File, Floats
from ._forecast import forecast_table
from ._host import Error

__all__ = ["Autoencoder", "Classifier", "Explanation", "Regressor", "load"]

_LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "string": str,
    "boolean": lambda label: label.lower() == "true",
    "integer": int,
    "real": float,
}


class Classifier(ClassifierMixin, Estimator):
    """Predicts classes from a frame of pandas or Polars, or from an array, as it is.

    After `fit`, `scores_` has the scores that `vnet train` reports, and `notes_` its notes.
    """

    # If `fit` got a column of 0 and 1 for each label, this is their type.
    _flag_type: np.dtype[Any] | None = None

    def __init__(
        self,
        *,
        config: dict[str, Any] | File | None = None,
        hidden_layer_sizes: Sequence[int] | int | None = None,
        learning_rate: float | None = None,
        epochs: int | None = None,
        categorical: Sequence[str | int] | str | None = None,
        monotone: Mapping[Any, int | str | dict[str, Any]] | None = None,
        text: list[str] | str | None = None,
        loss: str | dict[str, Any] | None = None,
        exposure: str | int | None = None,
        init_from: Estimator | File | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        threshold: float | str | dict[str, float] | None = None,
        fast: bool = False,
        time_budget: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | None = None,
    ) -> None:
        """It takes a Regressor's parameters, and two more.

        Args:
            class_weight: "balanced", or a dict from a label to its weight.
            threshold: Where two classes divide: a probability, or a goal such as "recall>=0.9".
        """
        super().__init__(
            config=config,
            hidden_layer_sizes=hidden_layer_sizes,
            learning_rate=learning_rate,
            epochs=epochs,
            categorical=categorical,
            monotone=monotone,
            text=text,
            loss=loss,
            exposure=exposure,
            init_from=init_from,
            fast=fast,
            time_budget=time_budget,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        self.class_weight = class_weight
        self.threshold = threshold

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, eval_set: Any = None, groups: Any = None
    ) -> Classifier:
        """Trains on the rows of `X` and their labels, or on a column of 0 and 1 for each label."""
        y = dense(y)
        out_of_fold = self._fit(X, y, "classification", sample_weight, eval_set, groups)
        if _has_several(y):
            self._take_flags(y)
        else:
            self._take_labels(y)
        self.oof_prediction_ = out_of_fold[:, self._indices]
        return self

    @property
    def threshold_(self) -> float:
        """The probability from which the positive class, or each label, is predicted."""
        self._check_fitted()
        if "threshold" not in self.model_.about:
            raise AttributeError("threshold_ is only for two classes, or for several labels")
        return float(self.model_.about["threshold"])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label, or its 0 or 1 for each of several labels, as `fit` got them."""
        arrays = self._predict(X)
        decided = arrays["classes"][:, 0].astype(np.intp)
        if decided[0] < 0:  # The labels are independent.
            flag_type = int if self._flag_type is None else self._flag_type
            return np.asarray(arrays["predictions"] >= self.threshold_, dtype=flag_type)
        if self._flag_type is not None:
            return np.asarray(decided[:, None] == self._indices, dtype=self._flag_type)
        return np.asarray(self.classes_[np.argsort(self._indices)[decided]])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        check_indices(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, _with_plain_type(y), sample_weight))

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities, of shape (rows, classes), in the order of `classes_`."""
        return self._predict(X)["predictions"].take(self._indices, axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _take_flags(self, y: Any) -> None:
        dtype = np.asarray(y).dtype
        self._flag_type = dtype if dtype.kind in "biuf" else np.dtype(int)
        self._indices = np.arange(np.shape(y)[1])
        self.classes_ = np.array(names_in(y)) if names_in(y) else self._indices.copy()

    def _take_model_labels(self) -> None:
        about = self.model_.about
        labels = _array_of([_LABEL_TYPES[about["label_type"]](text) for text in about["classes"]])
        self._indices = np.argsort(labels) if len(about["targets"]) == 1 else np.arange(len(labels))
        self.classes_ = labels[self._indices]

    def _take_labels(self, y: Any) -> None:
        self._flag_type = None
        labels = column_or_1d(_with_plain_type(y))
        classes = np.unique(labels[~mask_of(y, labels.shape)])
        if len(classes) < len(self.model_.about["classes"]):  # The parent knows further classes.
            return self._take_model_labels()
        request = {"labels": list(map(text_of, classes.tolist()))}
        indices = self._run("find_classes", request).json["indices"]
        if len(set(indices)) < len(indices):
            del self.model_
            raise Error(
                "y has labels that are spellings of one class",
                "spell each class one way, or set data.case_sensitive in the config",
            )
        self.classes_ = classes
        self._indices = np.array(indices)

    def _targets(self, y: Any) -> list[Column]:
        if _has_several(y):
            flags = _values_of(y)
            if not np.isin(flags[~np.isnan(flags)], (0, 1)).all():
                raise Error(
                    "y has several columns, but they do not all hold only 0 and 1",
                    "pass one column of labels, or a column of 0 and 1 for each label",
                )
            return columns_of(flags, names_in(y) or [""] * flags.shape[1])
        labels = column_or_1d(_with_plain_type(required(y)), warn=True)
        gaps = mask_of(y, labels.shape)
        check_classification_targets(labels[~gaps])
        name, form, values = column_of(name_of(y), np.ma.masked_array(labels, gaps))
        are_strings = all(isinstance(label, str) for label in labels[~gaps][:1])
        return [(name, "strings" if are_strings else form, values)]


class Regressor(RegressorMixin, Estimator):
    """Predicts numbers from a frame of pandas or Polars, or from an array, as it is.

    After `fit`, `scores_` has the scores that `vnet train` reports, and `notes_` its notes.
    """

    _is_flat = True

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, eval_set: Any = None, groups: Any = None
    ) -> Regressor:
        """Trains on the rows of `X` and their values, of one target or of several."""
        y = dense(y)
        out_of_fold = self._fit(X, y, "regression", sample_weight, eval_set, groups)
        self._is_flat = np.asarray(y).ndim == 1
        self.oof_prediction_ = self._values(out_of_fold)
        return self

    def predict(self, X: Any, *, history: Any = None) -> Floats:
        """Each row's value, in the shape that `y` had. `history` is as in `forecast`."""
        return self._values(self._predict(X, history=history)["predictions"])

    def forecast(
        self,
        horizon: int | None = None,
        X: Any = None,
        history: Any = None,
        level: float | None = 0.9,
        *,
        report: File | None = None,
    ) -> Any:
        """The next steps of every series, as a pandas frame or else as a dict of columns.

        Args:
            horizon: How many steps; by default those of `X`, or the model's own horizon.
            X: The future values of any other columns, beside their times.
            history: Newer rows to take in first: a frame with the targets, or a pair `(X, y)`.
            level: That of the bounds `lower` and `upper`. With None there are no bounds.
            report: Where to write a page with charts of the forecast.
        """
        rows = self._run(
            "forecast",
            {"horizon": horizon, "interval": level, "report": report},
            data=None if X is None else self._columns(X),
            history=self._history(history),
        ).json["predictions"]
        return forecast_table(rows, self.model_.about)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The coefficient of determination, as a mean over the targets, each on its own rows."""
        check_indices(X, y=y, sample_weight=sample_weight)
        truth = _values_of(y)
        predicted = self.predict(X).reshape(-1, truth.shape[1])
        check_consistent_length(truth, predicted, sample_weight)
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight)
        scores = [
            r2_score(truth[known, i], predicted[known, i], sample_weight=weights[known])
            for i, known in enumerate(~np.isnan(truth.T))
        ]
        return float(np.mean(scores))

    def predict_interval(self, X: Any, level: float = 0.9, *, history: Any = None) -> Floats:
        """Lower and upper bounds, of shape (rows, 2) or (rows, targets, 2)."""
        bounds = self._predict(X, {"interval": level}, history)["bounds"]
        return bounds if self._is_flat else bounds.reshape(len(bounds), -1, 2)

    def predict_quantiles(self, X: Any) -> Floats:
        """The quantiles of a model with the loss Quantile, of shape (rows, quantiles)."""
        quantiles = self._predict(X)["predictions"][:, len(self.model_.about["targets"]) :]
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

    def _targets(self, y: Any) -> list[Column]:
        values = _values_of(y)
        return columns_of(values, names_in(y) or [name_of(y)] * values.shape[1])

    def _values(self, outputs: Floats) -> Floats:
        return outputs[:, 0] if self._is_flat else outputs[:, : len(self.model_.about["targets"])]


def load(file: File) -> Autoencoder | Classifier | Regressor:
    """Opens a model that `save` or the command line wrote."""
    model = _core.Model(file)
    about = model.about
    names = list(dict.fromkeys(about["sources"]))
    are_given = about["has_names"]
    if about["task"] == "reconstruction":
        return Autoencoder()._adopt(model, names, are_given)
    if not about["classes"]:
        regressor = Regressor()._adopt(model, names, are_given)
        regressor._is_flat = len(about["targets"]) == 1
        return regressor
    classifier = Classifier()._adopt(model, names, are_given)
    classifier._take_model_labels()
    return classifier


def _has_several(y: Any) -> bool:
    return bool(np.asarray(y).shape[1:] > (1,))


def _with_plain_type(y: Any) -> Any:
    """scikit-learn would make floats of pandas' nullable and Arrow-backed labels."""
    if not hasattr(y, "iloc") or y.isna().any(axis=None):
        return y
    dtypes = list(y.dtypes) if y.ndim == 2 else [y.dtype]
    plain = getattr(dtypes[0], "numpy_dtype", None)
    is_exact = plain is not None and plain.kind in "iub" and len(dtypes) == 1
    return y.to_numpy(plain) if is_exact else y


def _array_of(labels: list[Any]) -> NDArray[Any]:
    # NumPy would make floats of small integers beside one that needs all 64 bits.
    is_unsigned = isinstance(labels[0], int) and 2**63 <= max(labels) < 2**64 and min(labels) >= 0
    return np.array(labels, dtype=np.uint64 if is_unsigned else None)


def _values_of(y: Any) -> Floats:
    """Of shape (rows, targets), with NaN for a gap. NaN in a lone target is taken for a slip."""
    filled = y.filled(0) if np.ma.isMaskedArray(y) else required(y)
    values = check_array(
        filled,
        ensure_2d=False,
        dtype=float,
        ensure_all_finite="allow-nan" if _has_several(filled) else True,
        input_name="y",
    )
    return np.where(mask_of(y, values.shape), np.nan, values).reshape(len(values), -1)
