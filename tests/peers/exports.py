"""ONNX Runtime and the compiled C header predict what `vnet predict` does.

usage: exports.py [DATA TARGET]...
Each file is tried with a hand-written config and with the default recipe. For IDX, DATA is the
images and TARGET the labels. With no arguments, the example data and a table of awkward values.
"""

import ctypes
import gzip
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


def hand_written(outputs):
    wide = {"type": "Linear", "out_features": 24}
    block = {"type": "Residual", "layers": ["LayerNorm", {**wide, "bias": False}, "SiLU", "Dropout"]}
    layers = [wide, "BatchNorm", "GELU", block, "ELU", {"type": "DenseLayer", "n_neurons": 24}, "LeakyReLU", wide, "Tanh"]
    return [*layers, wide, "ReLU", "Identity", wide, "Sigmoid", wide, "Softmax", {"type": "Linear", "out_features": outputs}]


def awkward_table(file):
    rng, rows = np.random.default_rng(1), 400
    size = rng.normal(size=rows)
    table = {
        'say "hi"': rng.choice(['a "b"', "c\\d", "??/", "*/ @ $", "Ünï", ""], rows),
        "back\\slash": np.where(rng.random(rows) < 0.1, np.nan, size + 1_700_000_000),
        "label": rng.choice([f"town {i}" for i in range(40)], rows),
        "when": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s")).astype(str),
        "same": 7,
        "untidy": rng.choice(["North", "north", "NORTH", "south east", "South East", "NA", "?"], rows),
        "code": rng.choice(["007", "010", "0200", ""], rows),
        "y": np.where(size > 0, 'yes"', "no\\"),
    }
    pd.DataFrame(table).to_csv(file, index=False)
    return file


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


def check_bounds(model, scored, feeds, folder):
    file = folder / "bounds.onnx"
    vnet("export", "--weights", model, "--output", file, "--interval", 0.8)
    expected = pd.read_csv(io.StringIO(vnet("predict", "--weights", model, "--data", scored, "--interval", 0.8)))
    found = np.hstack(onnxruntime.InferenceSession(file).run(["lower", "upper"], feeds))
    gap = np.max(np.abs(found - expected[["lower", "upper"]].to_numpy()) / expected[["prediction"]].abs().to_numpy())
    print(f"  bounds: ONNX Runtime {gap:.1e}")
    return gap


def check(data, target, own_layers, folder, settings=()):
    model, is_idx = folder / "m.safetensors", Path(target).exists()
    flags = ["--data", data, "--labels" if is_idx else "--target", target, "--seed", 1]
    flags += [word for setting in settings for word in ("--set", setting)]
    about = json.loads(vnet("check", *flags, "--json"))
    if own_layers:
        layers = hand_written(len(about["classes"]) if len(about["classes"]) > 2 else 1)
        flags += ["--set", f"layers={json.dumps(layers)}", "--set", "optimizer=Adam", "--task", about["task"]]
    vnet("train", *flags, "--epochs", 3, "--output", model)
    for name in ("m.onnx", "m.h"):
        vnet("export", "--weights", model, "--output", folder / name)

    if is_idx:
        pixels = np.frombuffer(gzip.open(data).read()[16:], np.uint8).reshape(-1, len(about["features"]))[:MOST_ROWS]
        feeds, columns, scored = {"input": pixels.astype(np.float32)}, pixels.T.tolist(), data
    else:
        scored = folder / "scored.csv"
        feeds = table_to_score(data, about["features"], scored)
        columns = list(feeds.values())
    flags = ["--probabilities"] if about["classes"] else []
    text = vnet("predict", "--weights", model, "--data", scored, "--no-escape", *flags)
    expected = pd.read_csv(io.StringIO(text), dtype={"prediction": str}, nrows=MOST_ROWS)
    values = (expected.iloc[:, 1:] if about["classes"] else expected).to_numpy(float)

    onnx.checker.check_model(folder / "m.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "m.onnx")
    names = [port.name for port in session.get_outputs() if port.name.rstrip("_") != "label"]
    onnx_labels, onnx_values = session.run(None, feeds), np.hstack(session.run(names, feeds))
    assert np.hstack(session.run(names, {name: column[:1] for name, column in feeds.items()})).shape == (1, values.shape[1])
    c_labels, c_values = zip(*run_c(folder / "m.h", columns))
    if about["classes"]:
        clear = np.diff(np.sort(values)[:, -2:]).ravel() > 2 * TOLERANCE
        for labels in (onnx_labels[0].astype(str), np.array(about["classes"])[list(c_labels)]):
            assert (labels == expected["prediction"])[clear].all()
    scale = 1 if about["classes"] else np.abs(values)
    gaps = [np.max(np.abs(np.array(found) - values) / scale) for found in (onnx_values, c_values)]
    print(f"{Path(data).name}, {'hand-written' if own_layers else 'default'}: ONNX Runtime {gaps[0]:.1e}, C {gaps[1]:.1e}")
    if not about["classes"] and not own_layers and not settings:
        gaps.append(check_bounds(model, scored, feeds, folder))
    return max(gaps) <= TOLERANCE


with tempfile.TemporaryDirectory() as scratch:
    examples = ROOT / "data"
    cases = list(zip(sys.argv[1::2], sys.argv[2::2])) or [
        (examples / "penguins.csv", "species"),
        (examples / "diabetes.csv", "-1"),
        (examples / "digits-images-idx3-ubyte.gz", examples / "digits-labels-idx1-ubyte.gz"),
        (awkward_table(Path(scratch) / "awkward.csv"), "y"),
    ]
    agreed = [check(*case, own, Path(tempfile.mkdtemp(dir=scratch))) for case in cases for own in (True, False)]
    if not sys.argv[1:]:
        for setting in (
            'data.statistics=["island", ["species", "sex"]]',
            'loss={"type": "Quantile", "quantiles": [0.1, 0.5, 0.9]}',
            "loss=Poisson",
            "data.target_transform=log1p",
        ):
            print(setting)
            agreed.append(check(examples / "penguins.csv", "body_mass_g", False, Path(tempfile.mkdtemp(dir=scratch)), [setting]))
sys.exit(0 if all(agreed) else f"an export differs by more than {TOLERANCE}")
