"""Forecasts from frames, whose time may be their index."""

import pickle

import numpy as np
import pandas as pd
import pytest

import vnet

OPTIONS = {"fast": True, "random_state": 1, "n_jobs": 1}


def daily_sales(days=400):
    random = np.random.default_rng(0)
    index = pd.date_range("2022-01-01", periods=days, name="day")
    X = pd.DataFrame({"promotion": random.integers(0, 2, days)}, index=index)
    y = 100 + np.arange(days) / 5 + 30 * (index.dayofweek >= 5) + 40 * X["promotion"]
    return X, (y + random.normal(size=days)).rename("sales")


def test_the_dates_of_an_index_are_the_time():
    X, y = daily_sales()
    model = vnet.Regressor(**OPTIONS).fit(X[:380], y[:380])
    assert np.abs(model.predict(X[380:]) - y[380:]).mean() < 4
    assert list(model.feature_names_in_) == ["promotion"]
    assert model.derivatives(X[380:]) == pytest.approx(40, rel=0.15)

    ahead = pickle.loads(pickle.dumps(model)).forecast(X=X[380:])
    assert list(ahead.columns) == ["day", "prediction", "lower", "upper"]
    assert list(ahead["day"]) == list(X.index[380:])
    assert ahead["prediction"].to_numpy() == pytest.approx(model.predict(X[380:]))
    with pytest.raises(ValueError, match=r"future values of .promotion."):
        model.forecast()


def test_history_is_taken_in_without_training():
    X, y = daily_sales()
    y[340:] += 100
    model = vnet.Regressor(**OPTIONS).fit(X[:340], y[:340])
    newer = X[340:390], y[340:390]
    assert np.abs(model.predict(X[390:]) - y[390:]).mean() > 80
    assert np.abs(model.predict(X[390:], history=newer) - y[390:]).mean() < 20
    assert model.evaluate(X[390:], y[390:], history=newer)["metrics"]["mae"] < 20
    ahead = model.forecast(X=X[390:], history=X[:390].assign(sales=y), level=None)
    assert ahead["prediction"].to_numpy() == pytest.approx(model.predict(X[390:], history=newer))


def test_an_index_may_hold_the_keys_and_periods():
    months = pd.period_range("2015-01", periods=60, freq="M")
    index = pd.MultiIndex.from_product([["a", "b"], months], names=["shop", "month"])
    y = pd.Series(np.repeat([10, 500], 60) * np.tile(1 + (months.month == 12), 2), index=index)
    ahead = vnet.Regressor(**OPTIONS).fit(pd.DataFrame(index=index), y).forecast(12)
    december = ahead[ahead["month"] == "2020-12-01"].set_index("shop")["prediction"]
    assert december.to_dict() == pytest.approx({"a": 20, "b": 1000}, rel=0.05)


def test_a_zone_keeps_its_local_clock():
    hours = pd.date_range("2024-03-01", "2024-04-05", freq="h", tz="Europe/Berlin")
    X, y = pd.DataFrame({"time": hours}), 20 + 80 * ((hours.hour >= 8) & (hours.hour < 17))
    is_summer = hours >= "2024-03-31"
    model = vnet.Regressor(**OPTIONS).fit(X[~is_summer], y[~is_summer])
    assert np.abs(model.predict(X[is_summer]) - y[is_summer]).max() < 10


def test_groups_do_not_replace_a_split_by_time():
    X, y = daily_sales()
    groups = np.arange(len(X)) % 40
    model = vnet.Regressor(config={"data": {"split": {"time": "day"}}}, **OPTIONS)
    with pytest.raises(ValueError, match=r"groups would replace .* time"):
        model.fit(X, y, groups=groups)
    notes = vnet.Regressor(**OPTIONS).fit(X, y, groups=groups).notes_
    assert any("whole groups are held out" in note for note in notes)
