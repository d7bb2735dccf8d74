"""From an estimator's parameters to the request that trains it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import check_random_state

from . import _core
from ._arguments import column_name, listed
from ._columns import Column, text_of
from ._host import Error, Host

if TYPE_CHECKING:
    from ._base import Estimator

# Each of these parameters is the value of one key of the config.
_KEYS = {
    "hidden_layer_sizes": "hidden_layers",
    "learning_rate": "optimizer.learning_rate",
    "epochs": "train.epochs",
    "text": "data.text",
    "loss": "loss",
    "class_weight": "train.class_weight",
    "threshold": "threshold",
}


def config_of(given: dict[str, Any] | _core.File | None) -> dict[str, Any]:
    if isinstance(given, dict):
        return given
    if not given:
        return {}
    config: dict[str, Any] = _core.run("read_config", {"config": given}, Host()).json["config"]
    return config


def targets_in(file: _core.File) -> list[str]:
    """Only a model names its targets. Training judges any other file of `init_from`."""
    try:
        return list(_core.Model(file).about["targets"])
    except Error:
        return []


def settings_of(estimator: Estimator, features: list[str], has_names: bool) -> dict[str, Any]:
    """The parameters as values for `--set`, which win over the config."""

    def name(column: str | int, parameter: str) -> str:
        return column_name(column, features, has_names, parameter)

    settings = {key: getattr(estimator, parameter, None) for parameter, key in _KEYS.items()}
    if estimator.categorical is not None:
        settings["data.categorical"] = [
            name(column, "categorical") for column in listed(estimator.categorical)
        ]
    if estimator.monotone is not None:
        if not isinstance(estimator.monotone, Mapping):
            raise Error("monotone is not a dict", 'name each column, as in {"debt": 1}')
        settings["data.monotone"] = {
            name(column, "monotone"): direction for column, direction in estimator.monotone.items()
        }
    if estimator.exposure is not None:
        settings["data.exposure"] = name(estimator.exposure, "exposure")
    if isinstance(weights := settings["train.class_weight"], Mapping):
        settings["train.class_weight"] = {text_of(label): weights[label] for label in weights}
    if isinstance(estimator.random_state, int | np.integer):
        settings["seed"] = estimator.random_state
    elif estimator.random_state is not None:
        settings["seed"] = check_random_state(estimator.random_state).randint(2**31)
    return settings


def train(
    estimator: Estimator,
    config: dict[str, Any],
    settings: dict[str, Any],
    **tables: list[Column] | None,
) -> _core.Result:
    with ExitStack() as stack:
        start = estimator.init_from
        if start is not None and not isinstance(start, str | os.PathLike):
            # A config can name its start only as a file.
            file = os.path.join(stack.enter_context(TemporaryDirectory()), "parent.safetensors")
            start.save(file)
            start = file
        values = settings | {"init_from": start}
        request = {
            "config": config,
            "set": [f"{key}={_core.to_json(v)}" for key, v in values.items() if v is not None],
            # A config's own layers leave the recipe nothing to choose.
            "fast": bool(estimator.fast) and not config.get("layers"),
            "time_budget": estimator.time_budget,
        }
        host = Host(estimator.n_jobs, estimator.verbose)
        return _core.run("train", request, host, raises_at_gates=True, **tables)
