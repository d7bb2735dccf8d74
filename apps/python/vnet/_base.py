"""What all estimators share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from . import _core
from ._arguments import (
    check_indices,
    column_name,
    dense,
    listed,
    names_in,
    parts_of,
    table_of,
    unused,
    weight_column,
)
from ._columns import Column, column_of, columns_of, index_columns, text_of
from ._core import File, Floats
from ._host import Error, Host
from ._notebook import summary_html
from ._training import config_of, settings_of, targets_in, train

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
        monotone: Mapping[Any, int | str | dict[str, Any]] | None = None,
        text: list[str] | str | None = None,
        loss: str | dict[str, Any] | None = None,
        exposure: str | int | None = None,
        init_from: Estimator | File | None = None,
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
            monotone: For each column, 1 if the prediction only rises with it, or -1, or any other
                value of the config's `data.monotone`.
            text: The columns of free text.
            loss: A name such as "Poisson", or a dict with that `type` and its options.
            exposure: The column that multiplies a regression's mean.
            init_from: A fitted estimator or a file of weights, to train on from.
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
        self.loss = loss
        self.exposure = exposure
        self.init_from = init_from
        self.fast = fast
        self.time_budget = time_budget
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def explain(
        self, X: Any, output: Any = None, *, samples: int = 128, background: Any = None
    ) -> Explanation:
        """How far each column moves each row's output. `output` names a class or a target."""
        result = self._run(
            "explain",
            {"class": None if output is None else text_of(output), "samples": samples},
            data=self._columns(X),
            background=None if background is None else self._columns(background),
        )
        about, arrays = self.model_.about, result.arrays
        return Explanation(
            list(dict.fromkeys(about["columns"])),
            arrays["effects"],
            arrays["base"][:, 0],
            arrays["output"][:, 0],
            [about["outputs"][int(index)] for index in arrays["explained"][:, 0]],
            result.json["unit"],
        )

    def derivatives(self, X: Any, output: Any = None) -> Floats:
        """Of each row's output by each column, as (rows, columns) or (rows, targets, columns).

        A column that holds no numbers has NaN, and a column of vectors has one for each element.
        `output` names a class or a target.
        """
        request = {"derivatives": True, "class": None if output is None else text_of(output)}
        found = self._predict(X, request)["derivatives"]
        about = self.model_.about
        found = found.reshape(len(found), -1, len(about["features"]))
        features: dict[str, list[int]] = {}
        for i, (source, kind) in enumerate(zip(about["sources"], about["kinds"], strict=True)):
            if kind != "tags":
                features.setdefault(source, []).append(i)
        # The index -1 picks a last column of NaN.
        padded = np.pad(found, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
        derivatives = padded[:, :, [i for name in self._names for i in features.get(name, [-1])]]
        return derivatives[:, 0] if found.shape[1] == 1 else derivatives

    def hidden(self, X: Any) -> Floats:
        """The last hidden layer's outputs, or an autoencoder's code, in the heaviest member."""
        return self._predict(X, {"hidden": True})["hidden"]

    def evaluate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        by: Sequence[str | int] | str | int = (),
        baseline: Estimator | File | None = None,
        metric: str | None = None,
        tolerance: float | None = None,
        interval: float | None = None,
        threshold: float | None = None,
        require: Sequence[str] | str = (),
        unknown_labels: str | None = None,
        history: Any = None,
        report: File | None = None,
        junit: File | None = None,
    ) -> dict[str, Any]:
        """Scores the model on these rows, and returns what `vnet eval --json` prints.

        The keywords are that command's flags. A gate that fails raises nothing: `requirements` has
        each verdict.
        """
        self._check_fitted()
        has_names = hasattr(self, "feature_names_in_")
        check_indices(X, sample_weight=sample_weight)
        columns = self._labelled(X, dense(y), self._names, has_names, self.model_.about["targets"])
        weight = None if sample_weight is None else unused("weight", columns)
        if weight is not None:
            columns.append(weight_column(weight, sample_weight, np.shape(X)[0], "sample_weight"))
        if isinstance(baseline, Estimator):
            baseline._check_fitted()
        request = {
            "weight": weight,
            "by": [column_name(one, self._names, has_names, "by") for one in listed(by)],
            "baseline": None if isinstance(baseline, Estimator) else baseline,
            "metric": metric,
            "tolerance": tolerance,
            "interval": interval,
            "threshold": threshold,
            "require": listed(require),
            "unknown_labels": unknown_labels,
            "report": report,
            "junit": junit,
        }
        earlier = baseline.model_ if isinstance(baseline, Estimator) else None
        return _with_nan(
            self._run(
                "eval", request, data=columns, baseline=earlier, history=self._history(history)
            ).json
        )

    def drift(self, X: Any) -> dict[str, Any]:
        """Holds new rows against the training rows, and returns what `vnet drift --json` prints."""
        return _with_nan(self._run("drift", {}, data=self._columns(X)).json)

    @cached_property
    def feature_importances_(self) -> Floats:
        """Each column's share of the harm that shuffling it does. Measured when first asked for."""
        if not self._can_measure_importances():
            raise AttributeError("feature_importances_ is only known after fit")
        found = self._run("importances", {}).json["importances"]
        importances = {column["name"]: column["importance"] for column in found}
        # The columns of an array that is one vector share its importance.
        columns = dict(zip(self.model_.about["sources"], self.model_.about["columns"], strict=True))
        sizes = Counter(columns.values())
        own = {
            name: importances.get(column, 0.0) / sizes[column] for name, column in columns.items()
        }
        harms: Floats = np.maximum([own.get(name, 0.0) for name in self._names], 0)
        return harms / float(harms.sum() or 1)

    def save(self, file: File) -> None:
        """Writes the model's file, which `vnet.load` and the command line open."""
        self._check_fitted()
        self.model_.save(file)

    def export(
        self, file: File, *, interval: float | None = None, precision: str | None = None
    ) -> None:
        """Writes ONNX or a C header, as the name ends in .onnx or .h."""
        self._run("export", {"output": file, "interval": interval, "precision": precision})

    def shrink(self: Fitted, X: Any, size: int, *, precision: str = "int8") -> Fitted:
        """A copy with one network that imitates this model near `X`, in at most `size` bytes."""
        request = {"size": size, "precision": precision, "holds_out": False}
        model = self._run("shrink", request, data=self._columns(X)).model
        # copy.copy would measure the importances, as pickling does.
        small = object.__new__(type(self))
        small.__dict__.update(self.__dict__)
        for name in ("scores_", "notes_", "oof_prediction_"):
            small.__dict__.pop(name, None)
        return small._adopt(model, self._names, hasattr(self, "feature_names_in_"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.non_deterministic = self.time_budget is not None
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_clone__(self) -> Any:
        # scikit-learn would also replace a parent by an unfitted copy.
        return super().__sklearn_clone__().set_params(init_from=self.init_from)

    @property
    def _repr_html_(self) -> Callable[[], str]:
        # scikit-learn's own diagram reads every attribute, and so would measure the importances.
        diagram: Callable[[], str] = super()._repr_html_
        return self._summary if hasattr(self, "model_") else diagram

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self)} | html

    def __getstate__(self) -> dict[str, Any]:
        # A pickle must not carry the user's rows, so it gets the importances in their place.
        state = dict(super().__getstate__())
        if self._can_measure_importances():
            state["feature_importances_"] = self.feature_importances_
        state.pop("_has_rows", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An earlier release's pickle lacks the later parameters.
        super().__setstate__(type(self)().get_params() | state)

    def _can_measure_importances(self) -> bool:
        return hasattr(self, "model_") and hasattr(self, "_has_rows")

    def _summary(self) -> str:
        return summary_html(
            repr(self), self._names, self.model_.about, getattr(self, "scores_", {})
        )

    def _check_fitted(self) -> None:
        if not hasattr(self, "model_"):
            check_is_fitted(self)  # This raises scikit-learn's own error, and is slow.

    def _run(self, command: str, request: dict[str, Any], **inputs: Any) -> _core.Result:
        """Runs a command of the C interface with the fitted model."""
        self._check_fitted()
        host = Host(self.n_jobs, self.verbose)
        return _core.run(command, request, host, raises_at_gates=False, model=self.model_, **inputs)

    def _adopt(self: Fitted, model: _core.Model, names: list[str], are_given: bool) -> Fitted:
        self.model_ = model
        self._names = names
        self.n_features_in_ = len(names)
        for name in ("feature_names_in_", "feature_importances_", "_has_rows"):
            self.__dict__.pop(name, None)
        if are_given:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _targets(self, y: Any) -> list[Column]:
        raise NotImplementedError

    def _fit(
        self, X: Any, y: Any, task: str, sample_weight: Any, eval_set: Any, groups: Any
    ) -> Floats:
        """Returns the out-of-fold outputs."""
        check_indices(X, y=y, sample_weight=sample_weight, groups=groups)
        targets = self._targets(y)
        X = table_of(X)
        check_consistent_length(X, np.asarray(y) if targets else None, groups)
        columns, features, target_names = self._training_columns(X, targets)
        has_names = features == names_in(X)
        config = config_of(self.config)
        settings = settings_of(self, features, has_names)
        settings |= {"data.task": task, "data.target": target_names or None}
        validation = held_weights = None
        if eval_set is not None:
            held_X, held_y, held_weights = parts_of(eval_set)
            check_indices(held_X, weights=held_weights)
            validation = self._labelled(held_X, held_y, features, has_names, target_names)
        if sample_weight is not None or held_weights is not None:
            if sample_weight is None and (config.get("data") or {}).get("weight") is not None:
                raise Error(
                    "eval_set has weights, but the config's data.weight names a column for them",
                    "put them in that column, or pass sample_weight too",
                )
            weight = settings["data.weight"] = unused("weight", columns + (validation or []))
            columns.append(weight_column(weight, sample_weight, X.shape[0], "sample_weight"))
            if validation is not None:
                validation.append(weight_column(weight, held_weights, len(held_y), "eval_set[2]"))
        if groups is not None:
            if (
                isinstance(split := (config.get("data") or {}).get("split"), dict)
                and "time" in split
            ):
                raise Error(
                    "groups would replace the config's split by time",
                    "leave one of the two out; the columns that tell series apart go in data.keys",
                )
            settings["data.split"] = {"group": unused("group", columns)}
            columns.append(column_of(settings["data.split"]["group"], column_or_1d(groups)))
        result = train(self, config, settings, data=columns, validation=validation)
        self.scores_ = _with_nan(result.json["metrics"])
        self.notes_ = result.json["notices"]
        self._adopt(result.model, features, has_names)
        self._has_rows = True
        return result.arrays["out_of_fold"]

    def _training_columns(
        self, X: Any, targets: list[Column]
    ) -> tuple[list[Column], list[str], list[str]]:
        """The columns, and the names of the features and of the targets. A parent keeps its own."""
        parent, given = self.init_from, names_in(X)
        if isinstance(parent, Estimator):
            columns, names = parent._columns(X), parent.model_.about["targets"]
        else:
            own = given or [str(i + 1) for i in range(X.shape[1])]
            columns = columns_of(X, own) + index_columns(X, own)
            names = [] if parent is None else targets_in(parent)
        features = [name for name, _, _ in columns[: X.shape[1]] if name not in names]
        if names and targets:
            return _with_targets(columns, names, targets), features, names
        first_target = len(columns)
        for name, form, values in targets:
            unnamed = "target" if first_target > len(features) or given else str(len(columns) + 1)
            columns.append((unused(name or unnamed, columns), form, values))
        return columns, features, [name for name, _, _ in columns[first_target:]]

    def _labelled(
        self, X: Any, y: Any, features: list[str], has_names: bool, targets: list[str]
    ) -> list[Column]:
        """The columns of further rows, with their targets under the names that training had."""
        check_indices(X, y=y)
        values = self._targets(y)
        X = table_of(X)
        if not values:
            return self._matched(X, features, has_names)
        check_consistent_length(X, np.asarray(y))
        return _with_targets(self._matched(X, features, has_names), targets, values)

    def _columns(self, X: Any) -> list[Column]:
        self._check_fitted()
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
        return columns_of(X, names or features) + index_columns(X, names or features)

    def _history(self, history: Any) -> list[Column] | None:
        """Newer rows come as a pair of rows and targets, or as one frame that has both."""
        if history is None:
            return None
        self._check_fitted()
        if not isinstance(history, tuple):
            return self._columns(history)
        X, y = history
        has_names = hasattr(self, "feature_names_in_")
        return self._labelled(X, dense(y), self._names, has_names, self.model_.about["targets"])

    def _predict(
        self, X: Any, request: dict[str, Any] | None = None, history: Any = None
    ) -> dict[str, Floats]:
        """The arrays `predictions` and `classes`, and those that the request adds."""
        if request or history is not None:
            tables = {"data": self._columns(X), "history": self._history(history)}
            return self._run("predict", request or {}, **tables).arrays
        self._check_fitted()
        X = table_of(X)
        return _core.predict(self.model_, self._columns(X), len(X), Host(self.n_jobs))


def _with_targets(columns: list[Column], names: list[str], targets: list[Column]) -> list[Column]:
    """The targets take the place of any columns of their names."""
    if len(targets) != len(names):
        raise Error(
            f"the rows have {len(targets)} targets, but the model has {len(names)}",
            "give them the targets of training",
        )
    named = [(name, *target[1:]) for name, target in zip(names, targets, strict=True)]
    return [column for column in columns if column[0] not in names] + named


def _with_nan(entries: dict[str, Any]) -> dict[str, Any]:
    """JSON spells an undefined number as null."""

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(restored, value))
        return _with_nan(value) if isinstance(value, dict) else np.nan if value is None else value

    return {key: restored(value) for key, value in entries.items()}
