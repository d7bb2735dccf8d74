#!/usr/bin/env bash
# usage: wheel.sh PYTHON PACKAGE [PIP OPTIONS]
# Installs a wheel or a git URL into a fresh environment, and trains, predicts and exports there,
# from Python and from the shell. PYTHON must have the package's dependencies.
set -euo pipefail
data=$(realpath "$(dirname "$0")/../../data")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$1" -m venv --system-site-packages fresh
fresh/bin/pip install --quiet --no-index "${@:2}"
fresh/bin/python - <<'PYTHON'
import numpy as np
import vnet

X = np.random.default_rng(0).normal(size=(500, 3))
model = vnet.Classifier(fast=True, random_state=0).fit(X, X[:, 0] > X[:, 1])
assert model.score(X, X[:, 0] > X[:, 1]) > 0.95
model.export("m.onnx")
model.export("m.h")
PYTHON
fresh/bin/python -m zipfile --create penguins.zip "$data/penguins.csv"
PATH=$PWD/fresh/bin:$PATH
vnet train --data penguins.zip --target species --fast --seed 1 --quiet >/dev/null
vnet eval --weights model.safetensors --data penguins.zip --require 'accuracy>0.95' --backend blas --quiet >/dev/null
test "$(vnet predict --weights model.safetensors --data penguins.zip | wc -l)" = 345
for file in m.onnx m.h; do vnet export --weights model.safetensors --output $file >/dev/null; done
head -c 900 penguins.zip >cut.zip
[[ $(vnet check --data cut.zip --target species 2>&1) == *damaged* ]] # an error within a module
echo "$2 installs, trains, predicts and exports"
