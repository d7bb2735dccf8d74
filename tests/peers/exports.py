"""For the default model of a real table, ONNX Runtime and the compiled C header predict what `vnet predict` does.

usage: exports.py [DATA TARGET]...
With no arguments, the example tables. tests/python/test_exports.py has each block, layer and objective.
"""

import ctypes
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 1e-5
MOST_ROWS = 5000


def vnet(*arguments):
    command = [ROOT / "build" / "vnet", *map(str, arguments), "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def respelled(text):
    if text.isdigit():
        return f"{int(text)}.0"
    return text.upper() if text.isascii() else text


def table_to_score(data, features, file):
    """The features' columns, with more gaps and unseen categories; writes them for vnet too."""
    has_header = features[0]["name"] != str(features[0]["position"] + 1)
    raw = pd.read_csv(data, header=0 if has_header else None, dtype=str, skipinitialspace=True, nrows=MOST_ROWS)
    columns = {}
    for i, feature in enumerate(features):
        cells = raw.iloc[:, feature["position"]].astype(object)
        cells[i::41] = np.nan
        if feature["kind"] == "category":
            cells[i + 1 :: 37] = 'never "seen" \\'
            cells[i + 2 :: 31] = cells[i + 2 :: 31].map(respelled, na_action="ignore")
            columns[feature["name"]] = cells.fillna("").str.strip().to_numpy(object)
        elif feature["kind"] == "date":
            columns[feature["name"]] = ((pd.to_datetime(cells) - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
        else:
            columns[feature["name"]] = cells.astype(float).to_numpy()
        raw.isetitem(feature["position"], cells)
    raw.to_csv(file, header=has_header, index=False)
    return columns


def run_c(header, columns):
    source, library = header.with_suffix(".c"), header.with_suffix(".so")
    source.write_text(
        f'#include "{header.name}"\nconst int outputs = M_OUTPUTS;\n'
        "int call(const double *n, const char *const *c, double *o) { return m_predict(n, c, o); }\n"
    )
    subprocess.run(["cc", "-std=c99", "-O1", "-shared", "-fPIC", source, "-o", library, "-lm"], check=True)
    model = ctypes.CDLL(library)
    for row in zip(*columns):
        numbers, texts = [x for x in row if not isinstance(x, str)], [x.encode() for x in row if isinstance(x, str)]
        outputs = (ctypes.c_double * ctypes.c_int.in_dll(model, "outputs").value)()
        label = model.call((ctypes.c_double * len(numbers))(*numbers), (ctypes.c_char_p * len(texts))(*texts), outputs)
        yield label, list(outputs)


def check(data, target, folder):
    model, scored = folder / "m.safetensors", folder / "scored.csv"
    vnet("train", "--data", data, "--target", target, "--seed", 1, "--epochs", 3, "--output", model)
    about = json.loads(vnet("inspect", "--weights", model, "--json"))
    for name in ("m.onnx", "m.h"):
        vnet("export", "--weights", model, "--output", folder / name)

    feeds = table_to_score(data, about["features"], scored)
    flags = ["--probabilities"] if about["classes"] else []
    text = vnet("predict", "--weights", model, "--data", scored, "--no-escape", *flags)
    expected = pd.read_csv(io.StringIO(text), dtype={"prediction": str}, nrows=MOST_ROWS)
    values = (expected.iloc[:, 1:] if about["classes"] else expected).to_numpy(float)

    onnx.checker.check_model(folder / "m.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "m.onnx")
    names = [port.name for port in session.get_outputs() if port.name.rstrip("_") != "label"]
    onnx_labels, onnx_values = session.run(None, feeds), np.hstack(session.run(names, feeds))
    c_labels, c_values = zip(*run_c(folder / "m.h", feeds.values()))
    if about["classes"]:
        clear = np.diff(np.sort(values)[:, -2:]).ravel() > 2 * TOLERANCE
        for labels in (onnx_labels[0].astype(str), np.array(about["classes"])[list(c_labels)]):
            assert (labels == expected["prediction"])[clear].all()
    scale = 1 if about["classes"] else np.abs(values)
    gaps = [np.max(np.abs(np.array(found) - values) / scale) for found in (onnx_values, c_values)]
    print(f"{Path(data).name}: ONNX Runtime {gaps[0]:.1e}, C {gaps[1]:.1e}")
    return max(gaps) <= TOLERANCE


with tempfile.TemporaryDirectory() as scratch:
    examples = ROOT / "data"
    cases = list(zip(sys.argv[1::2], sys.argv[2::2])) or [
        (examples / "penguins.csv", "species"),
        (examples / "diabetes.csv", "-1"),
    ]
    agreed = [check(*case, Path(tempfile.mkdtemp(dir=scratch))) for case in cases]
sys.exit(0 if all(agreed) else f"an export differs by more than {TOLERANCE}")
