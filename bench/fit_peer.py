"""Fits one peer with its default settings, and prints its test scores as JSON.

usage: fit_peer.py PEER SUITE_ENTRY_JSON TRAIN_CSV TEST_CSV SEED
"""

import json
import os
import sys
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

THREADS = len(os.sched_getaffinity(0))


def read(file, entry):
    table = pd.read_csv(file, sep=None, engine="python", header=0 if entry["header"] else None, skipinitialspace=True)
    names = list(table.columns) if entry["header"] else [str(i + 1) for i in range(table.shape[1])]
    target = table.pop(table.columns[names.index(entry["target"])])
    table.columns = [f"x{i}" for i in range(table.shape[1])]
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].astype(object).fillna("missing").astype(str).astype("category")
    return table, target


def catboost(regression, texts, seed):
    from catboost import CatBoostClassifier, CatBoostRegressor

    kind = CatBoostRegressor if regression else CatBoostClassifier
    return kind(cat_features=texts, random_seed=seed, thread_count=THREADS, verbose=0, allow_writing_files=False)


class Bagged:
    """The mean of five CatBoosts, each stopped early on the fold that it did not train on."""

    def __init__(self, regression: bool, texts: list[str], seed: int) -> None:
        self.models = [catboost(regression, texts, seed) for _ in range(5)]
        self.seed = seed

    def fit(self, x: pd.DataFrame, y: pd.Series) -> None:
        folds = np.random.default_rng(self.seed).permutation(len(x)) % len(self.models)
        for fold, model in enumerate(self.models):
            model.set_params(iterations=4000, learning_rate=0.08, early_stopping_rounds=100)
            model.fit(x[folds != fold], y[folds != fold], eval_set=(x[folds == fold], y[folds == fold]))
        self.classes_ = self.models[0].classes_

    def predict(self, x: pd.DataFrame) -> np.ndarray:
        return np.mean([model.predict(x) for model in self.models], axis=0)

    def predict_proba(self, x: pd.DataFrame) -> np.ndarray:
        return np.mean([model.predict_proba(x) for model in self.models], axis=0)


def lightgbm(regression, _texts, seed):
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMRegressor if regression else LGBMClassifier)(random_state=seed, n_jobs=THREADS, verbose=-1)


def scikit_learn(regression, texts, seed):
    """The MLP's defaults, behind the preprocessing that its guide asks for."""
    from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
    from sklearn.impute import SimpleImputer
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    columns = ColumnTransformer(
        [("texts", OneHotEncoder(handle_unknown="ignore", sparse_output=False), texts)],
        remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
    )
    if regression:
        return TransformedTargetRegressor(make_pipeline(columns, MLPRegressor(random_state=seed)), transformer=StandardScaler())
    return make_pipeline(columns, MLPClassifier(random_state=seed))


def main(peer, entry, train, test, seed):
    warnings.simplefilter("ignore")  # the MLP's, about its default number of epochs
    entry = json.loads(entry)
    regression = entry["task"] == "regression"
    (x, y), (test_x, test_y) = read(train, entry), read(test, entry)
    make = {"CatBoost": catboost, "bagged CatBoost": Bagged, "LightGBM": lightgbm, "scikit-learn": scikit_learn}[peer]
    model = make(regression, list(x.select_dtypes("category")), int(seed))
    start = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - start
    if regression:
        error = arena = root_mean_squared_error(test_y, model.predict(test_x))
    else:
        p = model.predict_proba(test_x)
        error = np.mean(model.classes_[p.argmax(1)] != test_y)
        arena = 1 - roc_auc_score(test_y == model.classes_[1], p[:, 1]) if p.shape[1] == 2 else log_loss(test_y, p, labels=model.classes_)
    print(json.dumps({"error": error, "arena": arena, "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
