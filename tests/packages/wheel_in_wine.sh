#!/usr/bin/env bash
# usage: wheel_in_wine.sh PYTHON_EXE WHEEL
# Installs the wheel for Windows, and trains and predicts with it. It calls the layer under the
# estimators, so that it needs no scikit-learn.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
data=$(realpath "$(dirname "$0")/../../data")
python() { wine "$exe" "$@" </dev/null 2>&1 | cat; } # it refuses files as its streams
exe=$(realpath "$1")
# NumPy needs functions that Wine's C runtime lacks, so this takes Microsoft's, which lies beside Python.
export WINEPATH PYTHONPATH WINEDLLOVERRIDES="${WINEDLLOVERRIDES:-};ucrtbase=n,b"
WINEPATH=$(winepath -w "$(dirname "$exe")/Library/bin")
# micromamba has put the packages of pure Python where they would go on Linux.
PYTHONPATH=$(winepath -w "$(dirname "$exe")"/lib/python3*/site-packages)
python -m pip install --quiet --no-index --no-deps --target "$scratch/пакеты" "$2"
cd "$scratch/пакеты"
cat >try.py <<'PYTHON'
import numpy as np
import pandas as pd
from vnet import _core
from vnet._columns import columns_of
from vnet._host import Host

X = np.random.default_rng(0).normal(size=(500, 2))
table = pd.DataFrame({"é": X[:, 0], "b": X[:, 1], "y": X[:, 0] - X[:, 1]})
names = list(table.columns)
model = _core.run("train", {"target": "y", "fast": True}, Host(), data=columns_of(table, names)).model
found = _core.run("predict", {}, Host(), model=model, data=columns_of(X, names[:2])).arrays["predictions"]
assert np.corrcoef(found.ravel(), table["y"])[0, 1] > 0.99
open("passed", "w").close()
PYTHON
python try.py
[[ -f passed ]] # a crash under Wine can end with the code 0
python -m vnet train --data "$data/penguins.csv" --target species --fast --quiet --output 'модель.safetensors' >log
python -m vnet eval --weights 'модель.safetensors' --data "$data/penguins.csv" --require 'accuracy>0.95' --backend blas --quiet >log
echo "$2 installs, trains and predicts"
