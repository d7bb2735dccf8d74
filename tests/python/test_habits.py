import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV

import vnet


@pytest.fixture
def line():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "a": random.normal(size=600),
            "zip": random.integers(5, size=600),
            "b": random.normal(size=600),
        }
    )
    return X, 3 * X.a + (X.zip == 2) + random.normal(0, 0.1, 600)


def test_parameters_need_no_nested_config(line):
    X, y = line
    search = GridSearchCV(
        vnet.Regressor(hidden_layer_sizes=(16, 7), epochs=10, categorical=["zip"], random_state=0),
        {"learning_rate": [1e-6, 0.02]},
        cv=2,
    ).fit(X, y)
    assert search.best_params_ == {"learning_rate": 0.02}
    assert search.best_estimator_.hidden(X).shape == (600, 7)
    assert np.isnan(search.best_estimator_.derivatives(X)[:, 1]).all()
    stack = StackingRegressor([("net", vnet.Regressor(fast=True, random_state=0))], Ridge(), cv=2)
    assert stack.fit(X, y).score(X, y) > 0.98


def test_integers_are_positions_in_an_array(line):
    X, y = line
    model = vnet.Regressor(fast=True, categorical=[1], monotone={0: 1}, random_state=0)
    slopes = model.fit(X.to_numpy(), y.to_numpy()).derivatives(X.to_numpy())
    assert np.median(slopes[:, 0]) == pytest.approx(3, abs=0.3)
    assert slopes[:, 0].min() >= 0
    assert np.isnan(slopes[:, 1]).all()
    assert list(np.argsort(-model.feature_importances_)) == [0, 1, 2]
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_importances_are_measured_on_demand_and_a_pickle_keeps_no_rows(line, capsys):
    X, y = line
    model = vnet.Regressor(fast=True, random_state=0, verbose=True)
    assert not hasattr(model, "feature_importances_")
    small = model.fit(X, y).shrink(X, 1024)
    assert "importances" not in capsys.readouterr().err
    assert not hasattr(small, "feature_importances_")

    restored = pickle.loads(pickle.dumps(model))
    assert "importances" in capsys.readouterr().err
    assert set(vars(model)) - set(vars(restored)) == {"_has_rows"}
    assert restored.feature_importances_.tolist() == model.feature_importances_.tolist()
    assert restored.feature_importances_.argmax() == 0
    assert model.fit(X, y - 3 * X.a + 9 * X.b).feature_importances_.argmax() == 2
    assert restored.fit(X, y - 3 * X.a + 9 * X.b).feature_importances_.argmax() == 2


def test_an_export_replaces_no_file_of_another_kind(line, tmp_path):
    model = vnet.Regressor(fast=True, random_state=0).fit(*line)
    model.save("m.onnx")
    with pytest.raises(vnet.Error, match="which is a model"):
        model.export("m.onnx")
    assert [file.name for file in tmp_path.iterdir()] == ["m.onnx"]


def test_out_of_fold_predictions_and_the_eval_set_give_the_scores(line):
    X, y = line
    labels = np.where(y > 0, "high", "Low")
    model = vnet.Classifier(epochs=5, random_state=0)
    model.fit(X[:400], labels[:400], np.ones(400), eval_set=[(X[400:].iloc[:, ::-1], labels[400:])])
    assert log_loss(labels[:400], model.oof_prediction_) == pytest.approx(
        model.scores_["fold_log_loss"], rel=1e-4
    )
    assert model.score(X[400:], labels[400:]) == pytest.approx(model.scores_["val_accuracy"])


@pytest.mark.filterwarnings("ignore::vnet.DataWarning")
def test_groups_stay_within_a_fold():
    random = np.random.default_rng(0)
    patients = np.repeat(range(60), 10)
    X = random.normal(size=(60, 5))[patients] + random.normal(0, 0.01, (600, 5))
    y = random.normal(size=60)[patients]
    model = vnet.Regressor(hidden_layer_sizes=64, learning_rate=0.02, random_state=0)
    assert model.fit(X, y).scores_["fold_r2"] > 0.5
    assert model.fit(X, y, groups=patients).scores_["fold_r2"] < 0.3
    assert model.n_features_in_ == 5


def test_several_targets_may_have_gaps_and_a_model_can_be_shrunk(line):
    X, y = line
    full = np.column_stack([y, 2 * X.b])
    gaps = np.where(np.eye(2)[np.arange(600) % 2] == 1, np.nan, full)
    model = vnet.Regressor(fast=True, random_state=0).fit(X, gaps)
    assert min(model.score(X, full), model.score(X, gaps)) > 0.97
    assert model.derivatives(X).shape == (600, 2, 3)
    small = model.shrink(X, 1024)
    assert small.score(X, full) > 0.97
    assert small.hidden(X).shape[1] < model.hidden(X).shape[1]


def test_categorical_wins_over_the_kinds_of_a_printed_config(orders):
    config = {"data": {"columns": {"items": "number"}}, "train": {"epochs": 1}}
    model = vnet.Regressor(config=config, categorical="items", fast=True)
    model.fit(orders[["mass", "items"]], orders.cost)
    assert model.predict(pd.DataFrame({"mass": [5.0], "items": ["3"]})).shape == (1,)
