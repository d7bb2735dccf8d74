"""What `vnet predict` does for a table with no gaps, in pandas and PyTorch, with the same model.

usage: torch_predict.py MODEL DATA OUTPUT
"""

import json
import sys

import numpy as np
import pandas as pd
import torch
from safetensors import safe_open

model, data, output = sys.argv[1:]
with safe_open(model, "pt") as file:
    fitted = json.loads(file.metadata()["vnet"])["preprocessing"]
    layers = [(file.get_tensor(f"{i}.weights"), file.get_tensor(f"{i}.biases")) for i in (0, 2, 4)]

features = fitted["features"]
types = {f["name"]: pd.CategoricalDtype(f["categories"]) if "categories" in f else float for f in features}
table = pd.read_csv(data, usecols=list(types), dtype=types)
parts = [
    np.eye(len(f["categories"]), dtype=np.float32)[table[f["name"]].cat.codes]
    if "categories" in f
    else ((table[[f["name"]]].to_numpy() - f["center"]) / f["spread"]).astype(np.float32)
    for f in features
]

classes = []
for h in torch.from_numpy(np.hstack(parts)).split(4096):
    for weights, biases in layers[:-1]:
        h = torch.addmm(biases, h, weights).relu_()
    classes.append(torch.addmm(layers[-1][1], h, layers[-1][0]).argmax(1))
labels = pd.Categorical.from_codes(torch.cat(classes).numpy(), fitted["classes"])
pd.DataFrame({"prediction": labels}).to_csv(output, index=False)
