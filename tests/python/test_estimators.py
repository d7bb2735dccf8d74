import _thread
import io
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import vnet

# docs/from-python.md lists these too.
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": "weights do not move rows between batches",
    "check_sample_weight_equivalence_on_sparse_data": "the same",
}


def features(orders):
    return orders.drop(columns=["cost", "late"])


@pytest.mark.filterwarnings("ignore::vnet.DataWarning")
@parametrize_with_checks(
    [vnet.Classifier(fast=True, random_state=0), vnet.Regressor(fast=True, random_state=0)],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_conventions_of_scikit_learn(estimator, check):
    check(estimator)


def test_model_selection_on_a_frame_with_text_and_gaps(orders):
    notes = [
        f"parcel {i % 17} was {'delayed' if late == 'yes' else 'quick'}"
        for i, late in enumerate(orders.late)
    ]
    frame = orders[["items", "carrier"]].assign(note=notes)
    model = vnet.Classifier(text=["note"], fast=True, random_state=0)
    pipeline = make_pipeline(FunctionTransformer(), model)
    assert cross_val_score(pipeline, frame, orders.late, cv=2).min() > 0.95
    configs = [{"train": {"epochs": 0}}, {"train": {"epochs": 20}}]
    search = GridSearchCV(model, {"config": configs}, cv=2, scoring="neg_log_loss")
    assert search.fit(frame, orders.late).best_params_ == {"config": configs[1]}


@pytest.mark.parametrize("labels", [[True, False], [10, 2], [1.0, -1.0], ["b", "a"], ["10", "9"]])
def test_labels_keep_their_type(orders, labels):
    y = np.where(orders.late == "yes", *labels)
    model = vnet.Classifier(fast=True, random_state=0).fit(features(orders), y)
    predicted = model.predict(features(orders))
    assert predicted.dtype == y.dtype
    assert (predicted == y).mean() > 0.85
    assert (model.classes_[model.predict_proba(features(orders)).argmax(axis=1)] == predicted).all()


def test_every_form_of_a_table_gives_the_same_predictions(orders, command):
    table = orders.drop(columns="late")
    table.to_csv("t.csv", index=False)
    table.to_json("t.jsonl", orient="records", lines=True, date_format="iso")
    table.to_parquet("t.parquet")
    expected = (
        vnet.Regressor(fast=True, random_state=1).fit(features(orders), orders.cost).predict(table)
    )
    for file in ("t.csv", "t.jsonl", "t.parquet"):
        command("train", "--data", file, "--target", "cost", "--seed", "1", "--fast")
        assert (vnet.load("model.safetensors").predict(table) == expected).all(), file
    polars = pl.from_pandas(table)
    model = vnet.Regressor(fast=True, random_state=1).fit(polars.drop("cost"), polars["cost"])
    assert (model.predict(polars) == expected).all()

    model.save("saved")
    printed = command(
        "predict", "--weights", "saved", "--data", "t.parquet", "--interval", "0.8"
    ).stdout
    columns = np.column_stack([expected, model.predict_interval(table, 0.8)])
    np.testing.assert_allclose(pd.read_csv(io.StringIO(printed)), columns, rtol=1e-6)
    assert (pickle.loads(pickle.dumps(model)).predict(table) == expected).all()


def test_explanations_drift_and_exports(orders, tmp_path):
    model = vnet.Regressor(fast=True, random_state=0).fit(features(orders), orders.cost)
    why = model.explain(orders[:20])
    np.testing.assert_allclose(why.base + why.effects.sum(axis=1), model.predict(orders[:20]))
    assert why.columns[np.abs(why.effects).mean(axis=0).argmax()] == "mass"
    assert model.drift(orders.assign(mass=orders.mass + 4))["columns"][0]["name"] == "mass"
    model.export("m.h")
    assert "m_predict_interval" in (tmp_path / "m.h").read_text()


def test_weights_count():
    x = np.tile([[0.0], [1.0]], (200, 1))
    y = np.repeat([0.0, 10.0], 200)
    model = vnet.Regressor(fast=True, random_state=0).fit(
        x, y, sample_weight=np.repeat([1, 9], 200)
    )
    np.testing.assert_allclose(model.predict(x[:2]), 9, atol=1)


def test_errors_and_warnings_are_the_command_lines(orders):
    model = vnet.Regressor(fast=True, random_state=0).fit(features(orders), orders.cost)
    with pytest.raises(vnet.Error, match='no column "mass"') as refusal:
        model.predict(orders.rename(columns={"mass": "mas"}))
    assert "rename it" in pickle.loads(pickle.dumps(refusal.value)).hint
    with pytest.warns(vnet.DataWarning, match="never seen"):
        model.predict(orders.assign(carrier="air"))
    with pytest.raises(vnet.Error, match="spellings of one class"):
        vnet.Classifier(fast=True, random_state=0).fit(
            features(orders), ["late", "Late", "early", "early"] * 100
        )


def test_training_shows_progress_frees_other_threads_and_stops_on_ctrl_c(orders, capsys):
    # A job in a shell's background starts with the signal ignored, and Python leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    endless = {"ensemble": 1, "train": {"epochs": 1_000_000}}
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        vnet.Regressor(config=endless, verbose=True).fit(features(orders), orders.cost)
    assert "training" in capsys.readouterr().err
