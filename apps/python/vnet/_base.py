"""What Classifier and Regressor share."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from . import _core
from ._arguments import check_indices, column_name, names_in, one_pair, table_of, unused
from ._columns import Column, column_of, columns_of, text_of
from ._host import Error, Host

Floats = NDArray[np.float64]
File = str | PathLike[str]
Fitted = TypeVar("Fitted", bound="Estimator")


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


class Estimator(BaseEstimator):
    def __init__(
        self,
        *,
        config: dict[str, Any] | File | None = None,
        hidden_layer_sizes: Sequence[int] | int | None = None,
        learning_rate: float | None = None,
        epochs: int | None = None,
        categorical: Sequence[str | int] | str | None = None,
        monotone: Mapping[Any, int | str] | None = None,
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
            hidden_layer_sizes: The widths of plain hidden layers, in place of the recipe's own.
            learning_rate: AdamW's, or that of the config's optimizer.
            epochs: The most passes over the rows.
            categorical: The columns of numbers that are codes.
            monotone: For each column, 1 if the prediction only rises with it, or -1.
            text: The columns of free text.
            fast: Train the quickest model worth keeping.
            time_budget: Train the best model that fits so many seconds.
            n_jobs: The most threads to use; by default all cores.
            random_state: The seed. With one, the same rows give the same model.
            verbose: Whether to show progress; by default in a terminal or a notebook.
        """
        self.config = config
        self.hidden_layer_sizes = hidden_layer_sizes
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.categorical = categorical
        self.monotone = monotone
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

    def derivatives(self, X: Any, output: Any = None) -> Floats:
        """Of each row's output by each column, as (rows, columns) or (rows, targets, columns).

        A column that holds no numbers has NaN. `output` names a class or a target.
        """
        columns = self._columns(X)
        name = None if output is None else text_of(output)
        found = self.model_.derivatives(columns, name, self._host())
        places = [
            self._names.index(self._about["features"][i]) for i in self.model_.differentiable()
        ]
        found = found.reshape(len(found), -1, len(places))
        derivatives = np.full((*found.shape[:2], len(self._names)), np.nan)
        derivatives[:, :, places] = found
        return derivatives[:, 0] if found.shape[1] == 1 else derivatives

    def hidden(self, X: Any) -> Floats:
        """The last hidden layer's outputs, in the member with the largest weight."""
        columns = self._columns(X)
        return self.model_.hidden(columns, self._host())

    def drift(self, X: Any) -> dict[str, Any]:
        """Holds new rows against the training rows, and returns what `vnet drift --json` prints."""
        columns = self._columns(X)
        result: dict[str, Any] = json.loads(
            self.model_.drift(columns, self._host()), object_hook=_with_nan
        )
        return result

    @cached_property
    def feature_importances_(self) -> Floats:
        """Each column's share of the harm that shuffling it does. Measured when first asked for."""
        if not self._can_measure_importances():
            raise AttributeError("feature_importances_ is only known after fit")
        importances = dict(self.model_.importances(self._importance_rows, self._host()))
        harms: Floats = np.maximum([importances.get(name, 0.0) for name in self._names], 0)
        return harms / float(harms.sum() or 1)

    def save(self, file: File) -> None:
        """Writes the model's file, which `vnet.load` and the command line open."""
        check_is_fitted(self)
        self.model_.save(file)

    def export(
        self, file: File, *, interval: float | None = None, precision: str | None = None
    ) -> None:
        """Writes ONNX or a C header, as the name ends in .onnx or .h."""
        check_is_fitted(self)
        self.model_.export(file, interval, precision, self._host())

    def shrink(self: Fitted, X: Any, size: int, *, precision: str = "int8") -> Fitted:
        """A copy with one network that imitates this model near `X`, in at most `size` bytes."""
        columns = self._columns(X)
        model = self.model_.shrink(columns, size, precision, self._host())
        # copy.copy would measure the importances, as pickling does.
        small = object.__new__(type(self))
        small.__dict__.update(self.__dict__)
        for name in ("scores_", "notes_", "oof_prediction_"):
            small.__dict__.pop(name, None)
        return small._adopt(model, self._names, hasattr(self, "feature_names_in_"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.non_deterministic = self.time_budget is not None
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __getstate__(self) -> dict[str, Any]:
        # A pickle must not carry the user's rows, so it gets the importances in their place.
        state = dict(super().__getstate__())
        if self._can_measure_importances():
            state["feature_importances_"] = self.feature_importances_
        state.pop("_importance_rows", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An earlier release's pickle lacks the later parameters.
        super().__setstate__(type(self)().get_params() | state)

    def _can_measure_importances(self) -> bool:
        return hasattr(self, "model_") and hasattr(self, "_importance_rows")

    def _host(self) -> Host:
        return Host(self.n_jobs, self.verbose)

    def _adopt(self: Fitted, model: _core.Model, names: list[str], are_given: bool) -> Fitted:
        self.model_ = model
        self._about = model.describe()
        self._names = names
        self.n_features_in_ = len(names)
        for name in ("feature_names_in_", "feature_importances_", "_importance_rows"):
            self.__dict__.pop(name, None)
        if are_given:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _config(
        self, task: str, targets: list[str], features: list[str], has_names: bool
    ) -> dict[str, Any]:
        given = self.config or {}
        config: dict[str, Any] = (
            copy.deepcopy(given)
            if isinstance(given, dict)
            else json.loads(_core.read_config(given))
        )
        data = config.setdefault("data", {})
        data.update(task=task, target=targets)
        if self.categorical is not None:
            listed = [self.categorical] if isinstance(self.categorical, str) else self.categorical
            data["categorical"] = [
                column_name(one, features, has_names, "categorical") for one in listed
            ]
        if self.monotone is not None:
            if not isinstance(self.monotone, Mapping):
                raise Error("monotone is not a dict", 'name each column, as in {"debt": 1}')
            data["monotone"] = {
                column_name(column, features, has_names, "monotone"): direction
                for column, direction in self.monotone.items()
            }
        if self.hidden_layer_sizes is not None:
            config["hidden_layers"] = self.hidden_layer_sizes
        if self.learning_rate is not None:
            optimizer = config.get("optimizer", {})
            keys = {"type": optimizer} if isinstance(optimizer, str) else optimizer
            config["optimizer"] = keys | {"learning_rate": self.learning_rate}
        if self.epochs is not None:
            config.setdefault("train", {})["epochs"] = self.epochs
        if self.text is not None:
            data["text"] = self.text
        # A config that `vnet init` printed gives every column a kind, and an argument wins over it.
        texts = [self.text] if isinstance(self.text, str) else self.text or []
        for name in [*texts, *(data["categorical"] if self.categorical is not None else [])]:
            (data.get("columns") or {}).pop(name, None)
        if self.fast and self.time_budget is not None:
            raise Error("fast and time_budget exclude each other", "give one of them")
        if self.fast:
            config["recipe"] = "fast"
        if isinstance(self.random_state, int | np.integer):
            config["seed"] = self.random_state
        elif self.random_state is not None:
            config["seed"] = check_random_state(self.random_state).randint(2**31)
        return config

    def _targets(self, y: Any) -> list[Column]:
        raise NotImplementedError

    def _fit(
        self, X: Any, y: Any, task: str, sample_weight: Any, eval_set: Any, groups: Any
    ) -> Floats:
        """Returns the out-of-fold outputs."""
        check_indices(X, y=y, sample_weight=sample_weight, groups=groups)
        targets = self._targets(y)
        X = table_of(X)
        check_consistent_length(X, np.asarray(y), groups)
        names = names_in(X)
        columns = columns_of(X, names or [str(i + 1) for i in range(X.shape[1])])
        features = [name for name, _, _ in columns]
        for name, form, values in targets:
            unnamed = "target" if names else str(len(columns) + 1)
            columns.append((unused(name or unnamed, columns), form, values))
        target_names = [name for name, _, _ in columns[len(features) :]]
        config = self._config(task, target_names, features, bool(names))
        validation = (
            []
            if eval_set is None
            else self._validation(eval_set, features, bool(names), target_names)
        )
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
            if weights.shape != X.shape[:1]:
                raise Error(
                    f"sample_weight has the shape {weights.shape}", "give one weight for each row"
                )
            config["data"]["weight"] = unused("weight", columns)
            columns.append(column_of(config["data"]["weight"], weights))
            if validation:
                validation.append(
                    column_of(config["data"]["weight"], np.ones(len(one_pair(eval_set)[1])))
                )
        if groups is not None:
            config["data"]["split"] = {"group": unused("group", columns)}
            columns.append(column_of(config["data"]["split"]["group"], column_or_1d(groups)))
        host = self._host()
        model, self.scores_, rows, out_of_fold = _core.train(
            columns, validation, json.dumps(config, default=_plain), self.time_budget, host
        )
        self.notes_ = host.notices
        self._adopt(model, features, bool(names))
        self._importance_rows = rows
        return out_of_fold

    def _validation(
        self, eval_set: Any, features: list[str], has_names: bool, targets: list[str]
    ) -> list[Column]:
        X, y = one_pair(eval_set)
        check_indices(X, y=y)
        values = self._targets(y)
        if len(values) != len(targets):
            raise Error(
                f"eval_set has {len(values)} targets, but y has {len(targets)}",
                "give both the same",
            )
        check_consistent_length(table_of(X), np.asarray(y))
        labelled = [(name, *column[1:]) for name, column in zip(targets, values, strict=True)]
        return self._matched(X, features, has_names) + labelled

    def _columns(self, X: Any) -> list[Column]:
        check_is_fitted(self)
        return self._matched(X, self._names, hasattr(self, "feature_names_in_"))

    def _matched(self, X: Any, features: list[str], has_names: bool) -> list[Column]:
        X = table_of(X)
        names = names_in(X)
        if not has_names and not set(names) >= set(features):
            # Columns that were numbered from 0 keep their numbers in any order.
            is_renumbered = set(names) == {str(i) for i in range(len(features))}
            names = [features[int(name)] for name in names] if is_renumbered else []
        if not names and X.shape[1] != len(features):
            raise Error(
                f"X has {X.shape[1]} features, but {type(self).__name__} "
                f"is expecting {len(features)} features as input",
                "pass the columns that it was fitted on",
            )
        return columns_of(X, names or features)

    def _predict(
        self, X: Any, level: float | None = None
    ) -> tuple[Floats, NDArray[np.intp], Floats]:
        """The predictions, the index of each row's class, and the bounds."""
        columns = self._columns(X)
        rows = self.model_.predict(columns, level, self._host())
        width = len(self._about["outputs"])
        return rows[:, :width], rows[:, width].astype(np.intp), rows[:, width + 1 :]


def _with_nan(entries: dict[str, Any]) -> dict[str, Any]:
    """JSON spells an undefined number as null."""
    return {key: np.nan if value is None else value for key, value in entries.items()}


def _plain(value: Any) -> Any:
    """For the values in a config that the json module does not know."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
