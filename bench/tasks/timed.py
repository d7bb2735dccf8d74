"""The work that features.py times inside Python. It prints the seconds, without the imports.

usage: timed.py FUNCTION STEM DATA TARGET TASK
"""

import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

sys.path.append(str(Path(__file__).resolve().parents[2] / "build" / "python"))

Work = Callable[[], object]


@dataclass
class Job:
    stem: str  # The models' files start with this.
    data: str
    target: str
    task: str

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"

    def kind(self, module: str, prefix: str = "") -> Any:
        name = prefix + ("Regressor" if self.is_regression else "Classifier")
        return getattr(importlib.import_module(module), name)

    def read(self) -> tuple[Any, Any]:
        x = pd.read_csv(self.data)
        y = x.pop(self.target)
        return x, y

    def trees(self) -> Any:
        model = self.kind("catboost", "CatBoost")(verbose=0, allow_writing_files=False)
        return model.set_params(thread_count=1)

    def saved_trees(self) -> Any:
        return self.trees().load_model(f"{self.stem}.trees")

    def saved_model(self) -> Any:
        import vnet

        return vnet.load(f"{self.stem}.model")


def texts_in(x: Any) -> list[str]:
    return list(x.select_dtypes(exclude="number"))


def for_trees(x: Any, model: Any) -> Any:
    """CatBoost takes no gap in a category."""
    return x.fillna(dict.fromkeys(x.columns[model.get_cat_feature_indices()], ""))


def trees_train(job: Job) -> Work:
    def work() -> None:
        x, y = job.read()
        texts = texts_in(x)
        model = job.trees().fit(x.fillna(dict.fromkeys(texts, "")), y, cat_features=texts)
        model.save_model(f"{job.stem}.trees")

    job.trees()
    return work


def for_lightgbm(job: Job) -> tuple[Any, Any, Any]:
    x, y = job.read()
    x = x.astype(dict.fromkeys(texts_in(x), "category")).set_axis(range(x.shape[1]), axis=1)
    return job.kind("lightgbm", "LGBM")(n_jobs=1, verbose=-1), x, y


def lightgbm_train(job: Job) -> Work:
    def work() -> None:
        model, x, y = for_lightgbm(job)
        model.fit(x, y)

    job.kind("lightgbm", "LGBM")
    return work


def lightgbm_cv(job: Job) -> Work:
    from sklearn.model_selection import cross_val_score

    job.kind("lightgbm", "LGBM")
    return lambda: cross_val_score(*for_lightgbm(job), cv=5)


def vnet_fit(job: Job) -> Work:
    model = job.kind("vnet")(random_state=1, fast=True, n_jobs=1)
    return lambda: model.fit(*job.read())


def trees_predict(job: Job) -> Work:
    def work() -> None:
        model = job.saved_trees()
        predictions = model.predict(for_trees(job.read()[0], model), thread_count=1).ravel()
        pd.DataFrame({"prediction": predictions}).to_csv(f"{job.stem}.out.csv", index=False)

    job.trees()
    return work


def trees_eval(job: Job) -> Work:
    from sklearn.metrics import log_loss, root_mean_squared_error

    def work() -> object:
        model, (x, y) = job.saved_trees(), job.read()
        x = for_trees(x, model)
        if job.is_regression:
            return root_mean_squared_error(y, model.predict(x, thread_count=1))
        return log_loss(y, model.predict_proba(x, thread_count=1), labels=model.classes_)

    job.trees()
    return work


def trees_explain(job: Job) -> Work:
    from catboost import Pool

    def work() -> object:
        model = job.saved_trees()
        pool = Pool(for_trees(job.read()[0], model), cat_features=model.get_cat_feature_indices())
        return model.get_feature_importance(pool, type="ShapValues", thread_count=1)

    return work


def scipy_drift(job: Job) -> Work:
    from scipy.stats import ks_2samp

    before = pd.read_csv(f"{job.stem}.train.csv")

    def work() -> None:
        now = job.read()[0]
        texts = texts_in(now)
        for name in now:
            if name in texts:
                now[name].value_counts(normalize=True) - before[name].value_counts(normalize=True)
            else:
                ks_2samp(before[name].dropna(), now[name].dropna(), method="asymp")

    return work


def pyarrow_read(job: Job) -> Work:
    from pyarrow import csv

    return lambda: csv.read_csv(job.data, csv.ReadOptions(use_threads=False))


def polars_read(job: Job) -> Work:
    import polars

    return lambda: polars.read_csv(job.data, infer_schema_length=10_000)


def vnet_predict(job: Job) -> Work:
    model, x = job.saved_model(), job.read()[0]
    return lambda: model.predict(x.copy())


def trees_predict_frame(job: Job) -> Work:
    model = job.saved_trees()
    x = for_trees(job.read()[0], model)
    return lambda: model.predict(x.copy(), thread_count=1)


def vnet_explain(job: Job) -> Work:
    job.saved_model()
    return lambda: job.saved_model().explain(job.read()[0])


def trees_export(job: Job) -> Work:
    job.trees()
    return lambda: job.saved_trees().save_model(f"{job.stem}.trees.onnx", format="onnx")


def trees_to_cpp(job: Job) -> Work:
    """Also writes rows for one_row.cc."""
    folder = Path(job.stem).parent
    job.read()[0].fillna(0).to_csv(folder / "numbers.txt", sep=" ", header=False, index=False)
    return lambda: job.saved_trees().save_model(str(folder / "trees.cpp"), format="cpp")


def session_of(file: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file, options)


def vnet_onnx(job: Job) -> Work:
    session, x = session_of(f"{job.stem}.onnx"), job.read()[0]
    inputs = {one.name: x[one.name].to_numpy("float64") for one in session.get_inputs()}
    return lambda: session.run(None, inputs)


def trees_onnx(job: Job) -> Work:
    session = session_of(f"{job.stem}.trees.onnx")
    inputs = {"features": job.read()[0].to_numpy("float32")}
    return lambda: session.run(None, inputs)


def seconds_of(work: Work) -> float:
    """Short work is repeated, so that its first call does not count."""
    times: list[float] = []
    while sum(times) < 0.2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    os.environ["POLARS_MAX_THREADS"] = "1"
    print(seconds_of(globals()[sys.argv[1]](Job(*sys.argv[2:]))))
