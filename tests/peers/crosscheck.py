"""PyTorch loads a vnet model and predicts the same; scikit-learn scores those predictions the same."""

import io
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from sklearn import metrics

from torch_networks import sequential

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data" / "iris.csv"
HIDDEN = {"type": "Linear", "out_features": 16}
LAYERS = [HIDDEN, "BatchNorm", "GELU", "Dropout", {"type": "Residual", "layers": ["LayerNorm", HIDDEN, "ReLU"]}]
LAYERS.append({"type": "Linear", "out_features": 3})


def vnet(*arguments):
    command = [ROOT / "build" / "vnet", *arguments, "--data", DATA, "--quiet"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


with tempfile.TemporaryDirectory() as folder:
    model = Path(folder) / "model.safetensors"
    vnet("train", "--target", "species", "--seed", "1", "--set", f"layers={json.dumps(LAYERS)}", "--output", model)
    predicted = pd.read_csv(io.StringIO(vnet("predict", "--weights", model, "--probabilities")))
    scores = json.loads(vnet("eval", "--weights", model, "--json"))["metrics"]
    with safe_open(model, "pt") as file:
        features = json.loads(file.metadata()["vnet"])["preprocessing"]["features"]
    net = sequential(LAYERS, len(features))
    net.load_state_dict(load_file(model))

table = pd.read_csv(DATA)
x = np.column_stack([(table[f["name"]] - f["center"]) / f["spread"] for f in features])
ours = predicted.filter(like="p_").to_numpy()
theirs = net.eval()(torch.tensor(x, dtype=torch.float32)).softmax(1).detach().numpy()
np.testing.assert_allclose(ours, theirs, atol=1e-5)
print(f"PyTorch's probabilities differ by at most {np.abs(ours - theirs).max():.1e}")

y = table["species"]
expected = {
    "accuracy": metrics.accuracy_score(y, predicted["prediction"]),
    "f1": metrics.f1_score(y, predicted["prediction"], average="macro"),
    "auc": metrics.roc_auc_score(y, ours, multi_class="ovr"),
    "average_precision": metrics.average_precision_score(y, ours),
}
np.testing.assert_allclose([scores[name] for name in expected], list(expected.values()), atol=1e-9)
print(f"scikit-learn agrees on {', '.join(expected)}")
