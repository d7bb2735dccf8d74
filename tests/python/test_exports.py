"""ONNX Runtime and the compiled C header predict what vnet does."""

import gzip
import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
TOLERANCE = 1e-5
LEVEL = 0.8
PROGRAM = """
#include <stdio.h>
#include "m.h"
static const double numbers[][M_NUMBERS + 1] = {%s};
static const char *const categories[][M_CATEGORIES + 1] = {%s};
int main(void) {
  for (size_t row = 0; row < sizeof numbers / sizeof *numbers; ++row) {
    double out[M_OUTPUTS + 2];
    printf("%%d", m_predict(numbers[row], categories[row], out));
#if BOUNDS
    m_predict_interval(numbers[row], categories[row], %s, out, out + 1, out + 2);
#endif
    for (int i = 0; i < M_OUTPUTS + 2 * BOUNDS; ++i) printf(" %%.17g", out[i]);
    puts("");
  }
}
"""


def make_rows(count, seed):
    """Each kind of column, as text, and then a target of each kind."""
    random = np.random.default_rng(seed)
    size = random.uniform(-2, 2, count).round(3)
    hours = np.sort(random.choice(24 * 400, count, replace=False))
    years = random.uniform(0.1, 3, count).round(2)
    noise = random.normal(0, 0.3, count)
    return pd.DataFrame(
        {
            "size": np.where(random.random(count) < 0.05, -999, size),
            "serial": 1_700_000_000 + random.normal(size=count).round(3),
            "same": 7,
            "dose": random.choice(["1.5", "<0.5", "ND", "2.5", "", ">9", "4", "6.25"], count),
            "years": years,
            "born": pd.Timestamp("1965-01-01") + pd.to_timedelta(hours * 7 % 3000, "D"),
            "time": pd.Timestamp("2023-01-01") + pd.to_timedelta(hours, "h"),
            'say "hi"': random.choice(['a "b"', "c\\d", "??/", "*/ @ $", "Ünï", ""], count),
            "side": random.choice(["North", "north", "NORTH", "south east", "NA", "?"], count),
            "code": random.choice(["007", "010", "0200"], count),
            "shop": [f"shop {i if i < 2 else 2 + i % 13}" for i in range(count)],
            "town": [f"town {i}" for i in random.permutation(count) % 120],
            "gene": np.where(noise > 0.2, "wild", np.where(size > 0, "Bb", "BB")),
            "school": random.integers(1, 30, count) * 3,
            "cost": (20 + 3 * size + hours / 1000 + noise).round(3),
            "stamp": (1_700_000_000 + size + noise).round(3),
            "claims": random.poisson(years * np.exp(size / 2)),
            "late": np.where(size + noise > 0.5, 'yes"', "no\\"),
            "grade": np.digitize(size + noise, [-0.7, 0.7]) * 5,
            "hot": (size > 0).astype(int),
            "cold": (size <= 0).astype(int),
            "wet": (noise > 0).astype(int),
        }
    ).astype(str)


ODD_CELLS = {
    "size": ["", "-999", "-2.5", "3", "-40", "40"],
    "serial": ["", "1700000020"],
    "same": ["", "8"],
    "dose": ["<0.1", ">20", "ND", "-30", "100"],
    "years": ["0", "50"],
    "born": ["", "1960-02-29", "1969-12-31", "1990-03-01"],
    "time": ["", "2024-02-29 23:00:00", "2024-12-30 00:00:00", "2040-01-01 12:30:15"],
    'say "hi"': ['A "B"', 'never "seen" \\'],
    "side": ["South East", "n/a", "west"],
    "code": ["7", "10.0", "", "8"],
    "shop": ["shop 0", "shop 1", "SHOP 3", "", "shop 99"],
    "town": ["", "town 999"],
    "gene": ["bB", "bb", "WILD"],
    "school": ["", "4", "6.5", "-3", "300"],
}


def rows_to_score():
    """New rows, and then one for each gap, unknown category and value out of range."""
    rows = make_rows(120, 1)
    odd = [rows[:1].assign(**{name: cell}) for name, cells in ODD_CELLS.items() for cell in cells]
    return pd.concat([rows, *odd], ignore_index=True)


def raw_values(rows, features):
    """What the manual says to give an export, in the order of its inputs."""
    values, marks = {}, {}
    for feature in features:
        name = feature["name"]
        if feature["kind"] == "category":
            values[name] = rows[name].to_numpy(object)
        elif feature["kind"] == "date":
            times = pd.to_datetime(rows[name], format="mixed") - pd.Timestamp(0)
            values[name] = (times / pd.Timedelta(days=1)).to_numpy()
        else:
            parts = rows[name].str.extract(r"([<>]|ND|)(.*)")
            values[name] = pd.to_numeric(parts[1], errors="coerce").to_numpy(float)
            if "marks" in feature:
                marks[f"{name} mark"] = parts[0].to_numpy(object)
    return values | marks


def run_onnx(feeds):
    """Returns the labels, if there are any, and all other outputs side by side."""
    session = onnxruntime.InferenceSession("m.onnx")
    names = [port.name for port in session.get_outputs()]
    found = dict(zip(names, session.run(None, feeds), strict=True))
    lone = session.run(None, {name: column[:1] for name, column in feeds.items()})
    assert [len(output) for output in lone] == [1] * len(names)
    return found.pop("label", None), np.hstack(list(found.values()))


def run_c(rows, has_bounds):
    """Returns the classes' indices, and the outputs."""

    def initializers(literal, kind):
        cells = ([literal(cell) for cell in row if isinstance(cell, kind)] for row in rows)
        return ",\n".join("{" + ", ".join([*row, "0"]) + "}" for row in cells)

    numbers = initializers(lambda number: str(number).replace("nan", "NAN"), float)
    texts = initializers(lambda text: '"' + "".join(f"\\{b:03o}" for b in text.encode()) + '"', str)
    Path("main.c").write_text(PROGRAM % (numbers, texts, LEVEL))
    subprocess.run(["cc", "-std=c99", f"-DBOUNDS={has_bounds:d}", "main.c", "-lm"], check=True)
    printed = np.loadtxt(io.BytesIO(subprocess.check_output("./a.out")))
    return printed[:, 0].astype(int), printed[:, 1:]


@pytest.fixture
def run(program):
    def run(*words):
        ran = subprocess.run([*program, *map(str, words), "--quiet"], capture_output=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.decode()

    return run


@pytest.fixture
def compare(run):
    """Checks both exports of the model `m` on a file, and returns what `inspect` says of it."""

    def compare(file, feeds_for, has_bounds=False):
        about = json.loads(run("inspect", "--weights", "m", "--json"))
        classes, feeds = about["classes"], feeds_for(about["features"])
        bounds = ["--interval", LEVEL] if has_bounds else []
        run("export", "--weights", "m", "--output", "m.onnx", *bounds)
        run("export", "--weights", "m", "--output", "m.h")
        flags = ["--no-escape", *bounds, *(["--probabilities"] if classes else [])]
        printed = io.StringIO(run("predict", "--weights", "m", "--data", file, *flags))
        expected = pd.read_csv(printed, dtype=str)
        wanted = expected.to_numpy()[:, -len(classes) :].astype(float)
        assert np.ptp(wanted, axis=0).min() > 100 * TOLERANCE

        onnx_labels, onnx_values = run_onnx(feeds)
        columns = feeds["input"].T if "input" in feeds else feeds.values()
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        c_labels, c_values = run_c(rows, has_bounds)
        # A large offset, as of a time stamp, must not hide an error.
        center = np.median(wanted, axis=0)
        size = 1 if classes else np.abs(wanted - center) + np.std(wanted, axis=0)
        for found in (onnx_values, c_values):
            assert found.shape == wanted.shape
            assert np.max(np.abs(found - wanted) / size) <= TOLERANCE

        if classes and onnx_labels.ndim == 2:
            assert (onnx_labels == expected.to_numpy()[:, : len(classes)].astype(int)).all()
        elif classes:
            assert list(onnx_labels.astype(str)) == list(expected["prediction"])
            assert [classes[i] for i in c_labels] == list(expected["prediction"])
        return about

    return compare


@pytest.fixture
def train_and_compare(run, compare):
    def train_and_compare(columns, settings, targets=("cost",), flags=(), has_bounds=False):
        make_rows(400, 0).to_csv("train.csv", index=False)
        scored = rows_to_score()
        scored.to_csv("new.csv", index=False)
        words = ["--data", "train.csv", "--seed", 1, "--epochs", 3, "--output", "m", *flags]
        gaps = {"size": [-999, ""]}
        settings = {"data.features": columns, "data.missing": gaps, **settings}
        if "layers" in settings:
            settings = {"optimizer": {"type": "Adam", "learning_rate": 0.02}, **settings}
        for key, value in settings.items():
            words += ["--set", f"{key}={json.dumps(value)}"]
        run("train", *words, *(word for name in targets for word in ("--target", name)))
        return compare("new.csv", lambda features: raw_values(scored, features), has_bounds)

    return train_and_compare


def linear(width):
    return {"type": "Linear", "out_features": width}


def network(*middle, outputs=1):
    return [linear(6), *middle, linear(outputs)]


PLAIN = {"layers": network("Tanh")}
EMBEDDED = {"layers": [{"type": "Embedding", "bins": 5}, *network("Tanh")]}
SERIES = {"layers": [*EMBEDDED["layers"], "Trend"], "data.split": {"time": "time"}}
ALSO_CODES = {"data.columns": {"school": {"kind": "number", "also_codes": True}}}

RIDGE = {
    "layers": [
        {"type": "Embedding", "number_width": 0, "category_width": 1, "unsquashed": True},
        {"type": "DenseLayer", "n_neurons": 1},
    ],
    "optimizer": "Ridge",
    "data.scale": "soft",
    "data.unsquashed": True,
}

# For each block: the columns and the settings that give one, and the keys that show it in a model.
BLOCKS = {
    "Scaled": [
        (["size", "serial", "same"], PLAIN, ["center", "spread"]),
        (["size", "serial", "same"], {**PLAIN, "data.scale": "soft"}, ["soft_bound"]),
        (["years", "time"], {**SERIES, **EMBEDDED, "data.calendar": True}, ["held"]),
    ],
    "Unsquashed": [(["size", "same", "side", "town", "years"], RIDGE, ["unsquashed"])],
    "LogExposure": [
        (["size", "years"], {**PLAIN, "loss": "Poisson", "data.exposure": "years"}, ["exposure"])
    ],
    "Bins": [(["size", "serial", "born"], EMBEDDED, ["edges"])],
    "Cycles": [(["born", "time"], PLAIN, ["time_of_day"])],
    "Calendar": [(["born", "time"], {**PLAIN, "data.calendar": True}, ["calendar"])],
    "Trend": [
        (["size", "years"], {"layers": SERIES["layers"]}, ["trend"]),
        (["size", "time"], SERIES, ["trend", "followed", "series_time"]),
    ],
    "GapFlag": [(["years", "size", "side", "dose"], PLAIN, ["flags_missing"])],
    "Marks": [(["side", "dose", "size", "code"], {**PLAIN, "data.marks": True}, ["marks"])],
    "Codes": [
        (["size", "school", "dose"], {**PLAIN, **ALSO_CODES}, ["codes"]),
        (["school", "years"], {**EMBEDDED, **ALSO_CODES}, ["codes", "embedded"]),
    ],
    "OneHot": [
        (['say "hi"', "side", "code", "town"], PLAIN, ["rare", "spellings"]),
        (["gene", "size"], PLAIN, ["cased"]),
    ],
    "Lookup": [(["side", "shop", "town"], EMBEDDED, ["embedded", "rare"])],
    "TargetEncoding": [
        (
            ["size", "code", "shop", "town"],
            {**EMBEDDED, "data.statistics": ["town", ["shop", "code"], ["code", "shop"]]},
            ["statistics"],
        ),
        (
            ["school", "code"],
            {**EMBEDDED, **ALSO_CODES, "data.statistics": ["school", ["code", "school"]]},
            ["statistics", "codes"],
        ),
    ],
}

ACTIVATIONS = [
    "ReLU",
    "LeakyReLU",
    "ELU",
    "GELU",
    "SiLU",
    "Tanh",
    "Sigmoid",
    "Sine",
    "Softplus",
    "Softmax",
]
LAYERS = {
    **{name: network(name) for name in ACTIVATIONS},
    **{name: network(name, {"type": name, "alpha": 0.7}) for name in ["LeakyReLU", "ELU", "Sine"]},
    **{name: network(name, "Tanh") for name in ["Identity", "Dropout", "BatchNorm", "LayerNorm"]},
    "Gain": ["Gain", *network("Tanh")],
    "Linear": network("Tanh", {**linear(4), "bias": False}, "Tanh"),
    "DenseLayer": network("Tanh", {"type": "DenseLayer", "n_neurons": 4}, "ReLU"),
    "Residual": network({"type": "Residual", "layers": ["LayerNorm", linear(6), "SiLU"]}),
    "Embedding": EMBEDDED["layers"],
    "Trend": SERIES["layers"],
}

QUANTILES = {"type": "Quantile", "quantiles": [0.1, 0.5, 0.9]}
# For each objective: the targets, the network's outputs, and further settings.
OBJECTIVES = {
    "two_classes": [
        (["late"], 1, {"threshold": 0.3, "data.positive": 'yes"'}),
        (["late"], 2, {"data.positive": "no\\", "ensemble": 2}),
        (["hot", "cold"], 2, {}),
    ],
    "many_classes": [
        (["grade"], 3, {"data.task": "classification"}),
        (["grade"], 3, {"data.task": "classification", "loss": "BinaryCrossEntropy"}),
    ],
    "labels": [(["hot", "wet"], 2, {"loss": "BinaryCrossEntropy"})],
    "values": [
        (["cost", "stamp"], 2, {"ensemble": 2}),
        (["cost"], 1, {"data.target_transform": "log"}),
        (["cost"], 1, {"data.target_range": {"min": 22, "max": 28}}),
        (["claims"], 1, {"data.target_transform": "log1p", "data.task": "regression"}),
    ],
    "means": [(["claims"], 1, {"loss": "Poisson"}), (["cost"], 1, {"loss": "Tweedie"})],
    "quantiles": [(["cost"], 3, {"loss": QUANTILES})],
}


def each_case(cases):
    named = [(name, case) for name in cases for case in cases[name]]
    return pytest.mark.parametrize("case", [pytest.param(case, id=name) for name, case in named])


@each_case(BLOCKS)
def test_block(train_and_compare, case):
    columns, settings, keys = case
    about = train_and_compare(columns, settings)
    for key in keys:
        values = [holder[key] for holder in [about, *about["features"]] if key in holder]
        assert values
        assert all(value not in ([], [0, 0]) for value in values)


@pytest.mark.parametrize("file", ["m.onnx", "m.h"])
def test_the_block_of_text_is_refused(run, program, file):
    rows = make_rows(400, 0)
    rows.assign(note=rows["side"] + " of " + rows["shop"]).to_csv("train.csv", index=False)
    flags = ["--target", "cost", "--text", "note", "--set", 'data.features=["size"]', "--fast"]
    run("train", "--data", "train.csv", *flags, "--epochs", 1, "--output", "m")
    words = [*program, "export", "--weights", "m", "--output", file]
    ran = subprocess.run(words, capture_output=True, text=True)
    assert (ran.returncode, Path(file).exists()) == (2, False)
    assert re.search("free text.*--ignore .note.", ran.stderr, re.DOTALL)


@pytest.mark.parametrize("name", LAYERS)
def test_layer(train_and_compare, name):
    train_and_compare(["size", "years", "shop"], {"layers": LAYERS[name]})


@each_case(OBJECTIVES)
def test_objective(train_and_compare, case):
    targets, outputs, settings = case
    layers = network("Tanh", outputs=outputs)
    train_and_compare(["size", "years", "side"], {"layers": layers, **settings}, targets)


def test_the_recipe_with_its_intervals(train_and_compare):
    columns = [name for name in ODD_CELLS if name != "same"]
    train_and_compare(columns, {}, flags=["--fast"], has_bounds=True)


def test_intervals_with_an_exposure(train_and_compare):
    settings = {"loss": "Poisson", "data.exposure": "years"}
    train_and_compare(["size", "years"], settings, flags=["--fast"], has_bounds=True)


def make_series(first, count, time):
    """Six series, which are told apart by a text and a number, and one that starts late."""
    random = np.random.default_rng(first)
    rows = pd.DataFrame(
        [
            (step, shop, item)
            for step in range(first, first + count)
            for shop in "abc"
            for item in (5, 9)
        ],
        columns=["step", "shop", "item"],
    ).query("step > 30 or shop != 'c'")
    size = rows["shop"].map({"a": 20, "b": 300, "c": 4}) * rows["item"] * (1 + rows["step"] / 500)
    season = 1 + np.sin(rows["step"] * 2 * np.pi / (12 if time == "month" else 7)) / 3
    rows["sales"] = (size * season * random.normal(1, 0.05, len(rows))).round()
    rows["returns"] = random.poisson(size / 20)
    rows["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rows["step"], "D")
    rows["year"] = 1970 + rows["step"] // 12
    rows["month"] = pd.to_datetime(1 + rows["step"] % 12, format="%m").dt.strftime("%b")
    return rows.drop(columns=["step", *(["day"] if time == "month" else ["year", "month"])])


@pytest.mark.parametrize(
    ("time", "flags"),
    [
        ("day", ["--ignore", "returns"]),
        ("month", ["--ignore", "returns"]),
        ("month", ["--target", "returns"]),
        ("day", ["--ignore", "returns", "--set", "loss=Poisson"]),
    ],
)
def test_the_block_of_the_past(run, compare, time, flags):
    make_series(0, 420, time).to_csv("train.csv", index=False)
    rows = pd.concat([make_series(first, 12, time) for first in (40, 414, 600, 2500)])
    rows = pd.concat([rows, rows[-3:].assign(shop="new"), rows[-3:].assign(item=7)]).astype(str)
    rows.to_csv("new.csv", index=False)
    run("train", "--data", "train.csv", "--target", "sales", *flags, "--fast", "--output", "m")
    compare("new.csv", lambda features: raw_values(rows, features), "--target" not in flags)
    assert len(run("forecast", "--weights", "m", "--horizon", "1").splitlines()) == 1 + 6


def test_images(run, compare):
    images = ROOT / "data/digits-images-idx3-ubyte.gz"
    run("train", "--config", ROOT / "configs/mlp.json", "--seed", 1, "--output", "m")
    pixels = np.frombuffer(gzip.decompress(images.read_bytes())[16:], np.uint8).reshape(-1, 64)
    compare(images, lambda _: {"input": pixels.astype(np.float32)})


def test_every_layer_has_a_case(run):
    forms = json.loads(run("schema"))["definitions"]["layer"]["anyOf"]
    types = (form.get("properties", {}).get("type", form) for form in forms)
    assert {name for one in types for name in one.get("examples", [])} == set(LAYERS)


def test_every_block_has_a_case():
    header = (ROOT / "lib/vnet/data/features/blocks.hpp").read_text()
    variant = re.search(r"using InputBlock =.*?;", header, re.DOTALL)[0]
    assert set(re.findall(r"block::(\w+)", variant)) == {*BLOCKS, "Text", "Past"}


def test_every_objective_has_a_case():
    header = (ROOT / "lib/vnet/data/targets/targets.hpp").read_text()
    enumerators = re.search(r"enum class Objective .*?};", header, re.DOTALL)[0]
    # test_lists.py has the case of a reconstruction.
    assert set(re.findall(r"^  (\w+),", enumerators, re.MULTILINE)) == {
        *OBJECTIVES,
        "reconstruction",
    }
