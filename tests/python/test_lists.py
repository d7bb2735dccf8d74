"""Vectors, tags and autoencoders, through frames, files and both exports."""

import json
import subprocess

import numpy as np
import onnxruntime
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import vnet

TAGS = np.array(["lift", "pool", "gym", "wifi", "Sauna"])
PROGRAM = """
#include <stdio.h>
#include "m.h"
static const double numbers[][M_NUMBERS] = {%s};
int main(void) {
  for (size_t row = 0; row < sizeof numbers / sizeof *numbers; ++row) {
    double out[M_OUTPUTS];
    m_predict(numbers[row], NULL, out);
    printf("%%.17g\\n", out[0]);
  }
}
"""


@pytest.fixture
def flats():
    random = np.random.default_rng(0)
    shape, has = random.normal(size=(300, 4)).round(3), random.random((300, 5)) < 0.4
    size = random.normal(size=300).round(2)
    frame = pd.DataFrame(
        {"shape": list(shape), "size": size, "extras": [TAGS[row].tolist() for row in has]}
    )
    frame.loc[3, "shape"] = None
    return frame, 3 * shape[:, 0] + size + 4 * has[:, 1]


def onnx_outputs(model, inputs):
    model.export("m.onnx")
    return onnxruntime.InferenceSession("m.onnx").run(None, inputs)[0].ravel()


def c_outputs(model, numbers, tmp_path):
    model.export("m.h")
    rows = ("{" + ", ".join(str(x).replace("nan", "NAN") for x in row) + "}" for row in numbers)
    (tmp_path / "main.c").write_text(PROGRAM % ", ".join(rows))
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "main.c", "-lm"], check=True)
    return np.array(subprocess.check_output(["./a.out"]).split(), dtype=float)


def test_lists_are_read_alike_from_every_frame_and_from_parquet(flats, program):
    X, y = flats
    model = vnet.Regressor(fast=True, random_state=0).fit(X, y)
    assert model.score(X, y) > 0.9
    table = pa.Table.from_pandas(X)
    fixed = table.set_column(0, "shape", table["shape"].cast(pa.list_(pa.float64(), 4)))
    for frame in (table, fixed, pl.from_arrow(table)):
        np.testing.assert_array_equal(model.predict(frame[2:]), model.predict(X)[2:])
    model.save("m")
    pq.write_table(table, "t.parquet")
    printed = subprocess.check_output(
        [*program, "predict", "--weights", "m", "--data", "t.parquet"]
    )
    np.testing.assert_allclose(np.array(printed.split()[1:], float), model.predict(X), rtol=1e-6)
    assert list(vnet.load("m").feature_names_in_) == list(X)
    assert model.explain(X[:2]).columns == list(X)
    assert model.feature_importances_.argmax() == 0
    assert np.isnan(model.derivatives(X[:1])[0]).tolist() == [False] * 5 + [True]


def test_exports_take_lists(flats, tmp_path):
    X, y = flats
    model = vnet.Regressor(fast=True, epochs=5, random_state=0).fit(X, y)
    X = X[:20]
    shape = np.array([np.full(4, np.nan) if row is None else row for row in X["shape"]])
    tags = [[*map(str.upper, row), *row[:1], "new", *[""] * 7][:8] for row in X["extras"]]
    inputs = {"shape": shape.astype("f4"), "size": X["size"].to_numpy(), "extras": np.array(tags)}
    np.testing.assert_allclose(onnx_outputs(model, inputs), model.predict(X), atol=1e-4)
    names = model.model_.about["features"][5:]
    flags = [[name.removeprefix("extras_") in row for name in names] for row in X["extras"]]
    numbers = np.column_stack([shape, X["size"], flags])
    np.testing.assert_allclose(c_outputs(model, numbers, tmp_path), model.predict(X), atol=1e-4)


def test_only_a_wide_array_of_like_floats_is_a_vector(command):
    X = np.random.default_rng(0).normal(size=(200, 64)).astype("f4")
    np.save("y.npy", X[:, 0] > 0)

    def kinds(array, *flags):
        np.save("X.npy", array)
        checked = command("check", "--data", "X.npy", "--labels", "y.npy", "--json", *flags)
        return [(one["name"], one["kind"]) for one in json.loads(checked.stdout)["columns"][:-1]]

    assert kinds(X) == [("input", "vector")]
    for table in (X[:, :63], X * np.logspace(0, 4, 64), (4 * X).round()):
        assert kinds(table)[0] == ("1", "number")
    assert kinds(X, "--ignore", "64")[0] == ("1", "number")

    model = vnet.Regressor(fast=True, epochs=3, random_state=0).fit(X, X[:, 0] + X[:, 1])
    np.testing.assert_allclose(onnx_outputs(model, {"input": X}), model.predict(X), atol=1e-4)
    assert model.feature_importances_.shape == model.derivatives(X[:1])[0].shape == (64,)


def test_an_autoencoder_finds_anomalies_and_is_exported(tmp_path):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 2)) @ random.normal(size=(2, 9))
    rows = np.vstack([X[:10], X.std(0) * random.normal(size=(10, 9))])
    model = vnet.Autoencoder(random_state=0).fit(X)
    errors = model.reconstruction_error(rows)
    assert errors[:10].max() < errors[10:].min()
    assert model.transform(rows).shape == (20, 3)
    assert model.evaluate(rows, None)["metrics"]["reconstruction_error"] == pytest.approx(
        -model.score(rows)
    )
    model.save("m")
    np.testing.assert_array_equal(vnet.load("m").reconstruction_error(rows), errors)
    inputs = {str(i + 1): column.copy() for i, column in enumerate(rows.T)}
    np.testing.assert_allclose(onnx_outputs(model, inputs), errors, atol=1e-5)
    np.testing.assert_allclose(c_outputs(model, rows, tmp_path), errors, atol=1e-5)
