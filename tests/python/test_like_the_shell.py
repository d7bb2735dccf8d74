"""What the command line can do, the estimators can too."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from sklearn.base import clone
from sklearn.metrics import recall_score

import vnet

pytestmark = pytest.mark.filterwarnings("ignore::vnet.DataWarning")
QUICK = {"fast": True, "random_state": 0, "n_jobs": 1}


@pytest.fixture
def X(orders):
    return orders[["mass", "items", "depot"]]


def test_evaluate_returns_what_eval_prints(orders, X, command):
    older = vnet.Regressor(epochs=1, **QUICK).fit(X[:200], orders.cost[:200])
    model = vnet.Regressor(**QUICK).fit(X[:200], orders.cost[:200])
    new = orders[200:]
    found = model.evaluate(new, new.cost, by="carrier", baseline=older, report="report.html")
    assert "carrier" in Path("report.html").read_text()
    assert found["baseline"]["difference"] < 0

    older.save("older")
    model.save("model")
    new.to_csv("new.csv", index=False)
    flags = ("--by", "carrier", "--baseline", "older", "--report", "shell.html", "--json")
    printed = json.loads(command("eval", "--weights", "model", "--data", "new.csv", *flags).stdout)
    assert found.keys() == printed.keys()
    for key in ("rows", "metrics", "intervals", "segments", "baseline", "importances"):
        assert found[key] == printed[key], key
    assert model.evaluate(new, new.cost, baseline="older")["baseline"] == printed["baseline"]

    worse = older.evaluate(new, new.cost, baseline=model, require="rmse<1000")
    assert [verdict["passed"] for verdict in worse["requirements"]] == [True, False]


def test_evaluate_takes_arrays_weights_and_a_threshold(orders):
    X, y = orders[["mass", "items"]].to_numpy(float, na_value=np.nan), orders.late.to_numpy()
    model = vnet.Classifier(**QUICK).fit(X[:200], y[:200])
    weights = np.arange(200) % 5
    found = model.evaluate(X[200:], y[200:], weights, by=[1])
    assert found["metrics"]["accuracy"] == pytest.approx(model.score(X[200:], y[200:], weights))
    assert found["metrics"]["unweighted_accuracy"] == pytest.approx(model.score(X[200:], y[200:]))
    assert sum(segment["rows"] for segment in found["segments"]) == 200
    assert model.evaluate(X, y, threshold=0)["metrics"]["recall"] == 1
    with pytest.raises(vnet.Error, match="maybe"):
        model.evaluate(X, np.where(y == "no", "maybe", y))


def test_a_gate_of_the_config_stops_fit(orders, X):
    Path("gated.json").write_text('// A config may have comments.\n{"require": ["train_r2>1"]}')
    with pytest.raises(vnet.Error, match="train_r2>1 failed") as refusal:
        vnet.Regressor(config=Path("gated.json"), epochs=1, **QUICK).fit(X, orders.cost)
    assert refusal.value.exit_code == 1


def test_a_loss_with_an_exposure():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.normal(size=500), "years": random.uniform(0.1, 3, 500)})
    claims = random.poisson(X.years * np.exp(X.age))
    model = vnet.Regressor(loss="Poisson", exposure="years", **QUICK).fit(X, claims)
    assert "train_poisson_deviance" in model.scores_
    np.testing.assert_allclose(
        model.predict(X.assign(years=2 * X.years)), 2 * model.predict(X), 1e-4
    )


def test_class_weights_and_thresholds_move_the_decisions(orders, X):
    late = (orders.cost > 22).to_numpy()
    plain = vnet.Classifier(**QUICK).fit(X, late)
    assert plain.threshold_ == 0.5
    weighted = vnet.Classifier(class_weight={True: 30, False: 1}, **QUICK).fit(X, late)
    assert weighted.predict(X).sum() > plain.predict(X).sum()

    model = vnet.Classifier(threshold="recall>=0.99", **QUICK).fit(X, late)
    assert model.threshold_ < 0.5
    assert recall_score(late, model.predict(X)) > recall_score(late, plain.predict(X))
    assert (model.predict(X) == (model.predict_proba(X)[:, 1] >= model.threshold_)).all()
    model.save("model")
    assert vnet.load("model").threshold_ == model.threshold_
    assert not hasattr(vnet.Classifier(), "threshold_")
    assert not hasattr(vnet.Classifier(epochs=1, **QUICK).fit(X, np.arange(400) % 3), "threshold_")


def test_training_goes_on_from_an_estimator_or_its_file(orders, X):
    sizes = pd.cut(orders.cost, [-99, 14, 20, 99], labels=["small", "medium", "large"]).astype(str)
    older = vnet.Classifier(**QUICK).fit(X[:200], sizes[:200])
    older.save("older")
    # The new rows lack a class, and their labels have no name.
    new = (orders.index >= 200) & (sizes != "large")
    options = {"epochs": 2, "learning_rate": 1e-5, "random_state": 0}
    model = clone(vnet.Classifier(init_from=older, **options)).fit(X[new], sizes[new].to_numpy())
    assert model.classes_.tolist() == older.classes_.tolist()
    assert (model.predict(X) == older.predict(X)).mean() > 0.95
    assert (pickle.loads(pickle.dumps(model)).predict(X) == model.predict(X)).all()

    model.save("first")
    from_file = vnet.Classifier(init_from=Path("older"), **options)
    from_file.fit(X[new], sizes[new].to_numpy()).save("second")
    assert Path("first").read_bytes() == Path("second").read_bytes()


@pytest.mark.parametrize("own", [None, np.full(300, 2)])
def test_an_eval_set_has_weights(orders, own):
    X = orders[["mass", "depot", "placed"]]  # No two rows are alike, so all of the set are scored.
    held = X[300:], orders.cost[300:], np.arange(100) % 4
    model = vnet.Regressor(**QUICK).fit(X[:300], orders.cost[:300], own, eval_set=held)
    assert model.scores_["val_r2"] == pytest.approx(model.score(*held), rel=1e-5)
    assert model.scores_["val_r2"] != pytest.approx(model.score(*held[:2]), rel=1e-5)


def test_the_weights_of_an_eval_set_do_not_displace_the_configs(orders, X):
    model = vnet.Regressor(config={"data": {"weight": "items"}})
    with pytest.raises(vnet.Error, match=r"data\.weight"):
        model.fit(X, orders.cost, eval_set=(X, orders.cost, np.ones(400)))


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_a_sparse_matrix_is_its_dense_twin(kind):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 8)) * (random.random((300, 8)) < 0.3)
    y = X[:, 0] - X[:, 3]
    model = vnet.Regressor(**QUICK).fit(kind(X[:200]), y[:200], eval_set=(kind(X[200:]), y[200:]))
    twin = vnet.Regressor(**QUICK).fit(X[:200], y[:200], eval_set=(X[200:], y[200:]))
    assert (model.predict(kind(X)) == twin.predict(X)).all()
    assert model.evaluate(kind(X), y, np.ones(300))["metrics"]["r2"] > 0.9


def test_a_classifier_takes_several_labels(orders, X):
    y = pd.DataFrame({"heavy": orders.mass > 5, "south": orders.depot == "south"})
    model = vnet.Classifier(threshold=0.4, **QUICK).fit(X, y)
    assert model.classes_.tolist() == ["heavy", "south"]
    assert model.predict(X).dtype == bool
    assert (model.predict(X) == (model.predict_proba(X) >= 0.4)).all()
    assert model.score(X, y) > 0.9
    assert model.evaluate(X, y)["classes"] == ["heavy", "south"]
    model.save("model")
    assert (vnet.load("model").predict(X) == model.predict(X)).all()

    one_hot = np.column_stack([y.heavy, ~y.heavy]).astype(int)
    assert vnet.Classifier(**QUICK).fit(X, scipy.sparse.csr_array(one_hot)).score(X, one_hot) > 0.9
    with pytest.raises(vnet.Error, match="only 0 and 1"):
        model.fit(X, 2 * one_hot)


def test_a_notebook_shows_the_columns_and_the_scores(orders, X):
    model = vnet.Regressor(epochs=1, **QUICK)
    assert "read as" not in model._repr_html_()
    model.fit(X.rename(columns={"depot": "<b>depot"}).assign(id=range(400)), orders.cost)
    for page in (model._repr_html_(), model._repr_mimebundle_()["text/html"]):
        assert "<td>&lt;b&gt;depot</td><td>category</td>" in page
        assert "<td>id</td><td>left out</td>" in page
        assert f"<td>{model.scores_['train_rmse']:.4g}</td>" in page
    assert "feature_importances_" not in vars(model)
    with sklearn.config_context(display="text"):
        assert list(model._repr_mimebundle_()) == ["text/plain"]
        assert not hasattr(model, "_repr_html_")


def test_a_nul_ends_no_text_early(orders, X):
    model = vnet.Regressor(epochs=1, **QUICK).fit(X, orders.cost)
    with pytest.raises(vnet.Error, match=r'"depot" is not UTF-8 text in row 1'):
        model.predict(X.assign(depot=pd.Series(["south\0east"] * 400, dtype=object)))
    with pytest.raises(vnet.Error, match="NUL"):
        model.save("model\0.old")
    assert list(Path().iterdir()) == []
