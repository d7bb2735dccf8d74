#!/usr/bin/env bash
# usage: wheel.sh PYTHON FOLDER
# Builds a wheel into FOLDER. Then installs it, and the last commit by its git URL, each into a fresh
# environment outside the checkout, and trains and predicts there.
set -euo pipefail
python=$(realpath -s "$1")
checkout=$(realpath "$(dirname "$0")/../..")
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$2" "$checkout"
wheel=$(realpath "$2"/vnet-*.whl)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$checkout/data/penguins.csv" .
for source in "$wheel" "git+file://$checkout"; do
  "$python" -m venv --clear --system-site-packages fresh
  fresh/bin/pip install --quiet --no-build-isolation --no-index "$source"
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
  echo "$source installs, trains and predicts"
done
