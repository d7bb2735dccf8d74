import subprocess

import numpy as np
import onnxruntime
import pandas as pd
import pytest

import vnet

COLUMNS = ["up", "down", "free", "other"]
PROGRAM = """
#include <stdio.h>
#include "m.h"
int main(void) {
  double in[M_NUMBERS], out[M_OUTPUTS];
  m_real row[M_NUMBERS], outputs[M_OUTPUTS];
  while (fread(in, sizeof in, 1, stdin) == 1) {
    for (int i = 0; i < M_NUMBERS; ++i) row[i] = in[i];
    m_predict(row, 0, outputs);
    out[0] = outputs[M_OUTPUTS - 1];
    fwrite(out, sizeof out[0], 1, stdout);
  }
}
"""


def random_layers(random):
    width = int(random.integers(4, 20))
    dense = {"type": "DenseLayer", "n_neurons": width}
    activations = ["ReLU", "ELU", "Tanh", "Sigmoid", {"type": "LeakyReLU", "alpha": 0.1}]
    first, second = (activations[i] for i in random.integers(len(activations), size=2))
    start = [{"type": "Embedding", "bins": 8}, "Gain"][: random.integers(3)]
    block = {"type": "Residual", "layers": [dense, "Dropout", second]}
    return [*start, dense, "BatchNorm", first, block, {"type": "Linear", "out_features": 1}]


def random_model(seed):
    """The truth goes against both constraints in places."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(400, 4)) * [1, 50, 1, 0.01], columns=COLUMNS)
    y = X.up * (1 + (X.free > 0)) + 2 * np.sin(4 * X.up) - X.down / 50 + np.sin(X.down / 10)
    config = {"data": {"target_transform": "log"}} if seed % 3 == 1 else {}
    if seed >= 3:
        optimizer = {"type": ["Adam", "Muon"][seed % 2], "learning_rate": 0.03}
        config |= {"layers": random_layers(random), "optimizer": optimizer, "ensemble": 2}
    kind, target = [(vnet.Regressor, y), (vnet.Regressor, np.exp(y / 3)), (vnet.Classifier, y > 0)][
        seed % 3
    ]
    model = kind(config=config, epochs=15, monotone={"up": 1, "down": -1}, random_state=seed)
    return model.fit(X.mask(random.random(X.shape) < 0.02), target), X


def through_predict(model, rows):
    return model.predict_proba(rows)[:, 1] if hasattr(model, "classes_") else model.predict(rows)


def through_onnx(model, rows):
    model.export("m.onnx")
    feeds = {name: rows[name].to_numpy() for name in COLUMNS}
    return onnxruntime.InferenceSession("m.onnx").run(None, feeds)[-1][:, -1]


def through_c(model, rows, precision):
    model.export("m.h", precision=precision)
    subprocess.run(["cc", "-x", "c", "-", "-I.", "-lm"], input=PROGRAM.encode(), check=True)
    ran = subprocess.run(
        ["./a.out"], input=rows.to_numpy().tobytes(), capture_output=True, check=True
    )
    return np.frombuffer(ran.stdout)


@pytest.mark.filterwarnings("ignore::vnet.DataWarning")
@pytest.mark.parametrize("seed", range(12))
def test_no_step_goes_the_wrong_way_in_any_runtime(seed):
    model, X = random_model(seed)
    steps = np.sinh(np.linspace(-8, 8, 101))
    starts = 2 * X[:6].loc[np.repeat(range(6), len(steps))]
    rows = pd.concat(
        [starts.assign(up=np.tile(steps, 6)), starts.assign(down=np.tile(-50 * steps, 6))]
    )
    results = [through_predict(model, rows), through_onnx(model, rows)]
    results += [through_c(model, rows, precision) for precision in ("double", "int8")]
    for result in results:
        sweeps = result.reshape(-1, len(steps))
        assert np.all(np.diff(sweeps) >= -2e-5 * (1 + np.abs(sweeps[:, 1:])))
        assert np.median(sweeps[:, -1] - sweeps[:, 0]) > 0.1
