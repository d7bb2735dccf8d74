#!/usr/bin/env bash
# usage: wheel.sh PYTHON FOLDER [SOURCE]
# Builds a wheel into FOLDER, from the checkout or from a SOURCE such as a git URL. Then installs it
# into a fresh environment outside the checkout, and trains and predicts there.
set -euo pipefail
python=$(realpath -s "$1")
checkout=$(realpath "$(dirname "$0")/../..")
rm -f "$2"/vnet-*.whl
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$2" "${3:-$checkout}"
wheel=$(realpath "$2"/vnet-*.whl)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$checkout/data/penguins.csv" .
"$python" -m venv --system-site-packages fresh
fresh/bin/pip install --quiet --no-index "$wheel"
fresh/bin/python - <<'PYTHON'
import pandas as pd
import vnet

frame = pd.read_csv("penguins.csv")
model = vnet.Classifier(fast=True, random_state=0).fit(frame.drop(columns="species"), frame.species)
assert model.score(frame, frame.species) > 0.95
model.save("m.safetensors")
model.export("m.onnx")
PYTHON
fresh/bin/vnet eval --weights m.safetensors --data penguins.csv --require 'accuracy>0.95' --backend blas >/dev/null
echo "$wheel installs, trains and predicts"
