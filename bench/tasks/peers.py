"""The work that needs heavy imports, each in a process of its own.

usage: peers.py FUNCTION FILE...
"""

import json
import sys
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).resolve().parents[2] / "build" / "python"))


def read(file: str) -> tuple[Any, Any]:
    table = pd.read_csv(file)
    return table.drop(columns="label"), table["label"]


def tfidf(file: str) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.pipeline import make_pipeline, make_union
    from threadpoolctl import threadpool_limits

    x, y = read(file)
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, min_df=2)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=FutureWarning):
        make_pipeline(
            make_union(words, letters), LogisticRegressionCV(Cs=[0.3, 1, 3, 10, 100], cv=3)
        ).fit(x["text"], y)


def shap(onnx: str, rows: str, background: str, exact: str, sampled: str) -> None:
    """Gives the permutation explainer more rounds until it is as exact as vnet's effects."""
    import onnxruntime
    from shap import PermutationExplainer

    x = read(rows)[0]
    session = onnxruntime.InferenceSession(onnx)
    truth, ours = (pd.read_csv(file).filter(like="effect_").to_numpy() for file in (exact, sampled))

    def predict(matrix: Any) -> Any:
        return session.run(None, dict(zip(x.columns, matrix.T.copy(), strict=True)))[0][:, 0]

    def error_of(effects: Any) -> float:
        return float(np.abs(effects - truth).sum() / np.abs(truth).sum())

    explainer = PermutationExplainer(predict, read(background)[0].to_numpy(), seed=0)
    explainer(x.to_numpy()[:1], silent=True)  # compiles its helpers
    for rounds in range(1, 65):
        start = time.perf_counter()
        effects = explainer(x.to_numpy(), max_evals=rounds * (2 * x.shape[1] + 1), silent=True)
        seconds = time.perf_counter() - start
        if error_of(effects.values) <= error_of(ours):
            break
    print(
        json.dumps(
            {"seconds": seconds, "error": error_of(effects.values), "our_error": error_of(ours)}
        )
    )


def convert(source: str, file: str) -> None:
    """Writes a CSV file in the format that the other name says. Arrays get only its numbers."""
    table = pd.read_csv(source)
    numbers, labels = (
        table.drop(columns="label").select_dtypes("number"),
        pd.factorize(table["label"])[0],
    )
    writers: dict[str, Callable[[], None]] = {
        ".xlsx": lambda: table.to_excel(file, index=False, engine="xlsxwriter"),
        ".zip": lambda: table.to_csv(file, index=False),
        ".json": lambda: table.to_json(file, orient="records"),
        ".npy": lambda: np.save(file, np.column_stack([numbers, labels])),
        ".npz": lambda: np.savez(file, x=numbers, label=labels),
    }
    writers[Path(file).suffix]()


def read_excel(file: str) -> None:
    start = time.perf_counter()
    pd.read_excel(file, engine="openpyxl")
    print(time.perf_counter() - start)


def vnet_fit(file: str) -> None:
    from vnet import Classifier

    x, y = read(file)
    print(timeit.timeit(lambda: Classifier(random_state=1).fit(x, y), number=1))


def one_row(file: str, weights: str, trees: str) -> None:
    """Also leaves CatBoost's model in `trees`."""
    import vnet

    peer = catboost_fit(file, trees)
    row = read(file)[0][:1]

    def seconds(model: Any) -> float:
        # A fresh frame each time, since pandas may keep the columns that were asked of one.
        return float(
            np.median(
                [
                    timeit.timeit(lambda: model.predict_proba(row.copy()), number=1)
                    for _ in range(500)
                ]
            )
        )

    print(json.dumps([seconds(vnet.load(weights)), seconds(peer)]))


def catboost() -> Any:
    from catboost import CatBoostClassifier

    return CatBoostClassifier(verbose=0, allow_writing_files=False)


def catboost_fit(file: str, trees: str) -> Any:
    x, y = read(file)
    model = catboost().fit(x, y, cat_features=list(x.select_dtypes(exclude="number")))
    model.save_model(trees)
    return model


def catboost_predict(trees: str, file: str, output: str) -> None:
    model = catboost().load_model(trees)
    predictions = model.predict(pd.read_csv(file)[model.feature_names_])
    pd.DataFrame({"prediction": predictions}).to_csv(output, index=False)


def to_parquet(file: str, output: str) -> None:
    pd.read_csv(file).to_parquet(output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
