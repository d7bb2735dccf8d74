"""Columns of many codes, and free text."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import SCRATCH, VNET, Row, at_least, median_runs, medians, run, script, vnet_json
from processes import by_time, table_file


def step_rate(categories: int) -> float:
    embedding = {"type": "Embedding", "number_width": 0, "sparse": True}
    hidden = [{"type": "DenseLayer", "n_neurons": 64}, "GELU"]
    layers = [embedding, *hidden * 3, {"type": "DenseLayer", "n_neurons": 1}]
    file = table_file("codes", categories)
    flags = ["--data", file, "--target", "label", "--epochs", 5, "--output", "/dev/null"]
    for setting in (f"layers={json.dumps(layers)}", "optimizer=AdamW", "train.batch_size=128"):
        flags += ["--set", setting]
    result = vnet_json("train", *flags, "--threads", 1)
    return float(result["rows"] / statistics.median(e["seconds"] for e in result["history"]))


def for_fasttext(file: Path) -> Path:
    lines = (line.rpartition(",") for line in file.read_text().splitlines()[1:])
    converted = file.with_suffix(".txt")
    converted.write_text("".join(f"__label__{label} {text}\n" for text, _, label in lines))
    return converted


def lookups(rounds: int) -> Iterator[Row]:
    many, few = medians(rounds, lambda: step_rate(100_000), lambda: step_rate(100))
    yield at_least(
        "a step with 100,000 categories",
        f"{many / 1e3:.0f}k/s",
        f"with 100 {few / 1e3:.0f}k/s",
        many / few,
        1 / 1.3,
    )

    large, small = table_file("texts", 30_000), table_file("texts", 3_000)
    train = VNET, "train", "--target", "label", "--text", "text", "--quiet", "--threads", 1
    model = SCRATCH / "text"
    fasttext = "fasttext", "supervised", "-input", for_fasttext(large), "-output", model
    ours, tenth, vectors, linear = median_runs(
        rounds,
        lambda: run(*train, "--data", large, "--output", model),
        lambda: run(*train, "--data", small, "--output", model),
        lambda: run(
            *fasttext, "-wordNgrams", 2, "-minn", 3, "-maxn", 5, "-thread", 1, "-verbose", 0
        ),
        lambda: script("tasks/peers.py", "tfidf", large),
    )
    growth = ours.seconds / tenth.seconds
    yield at_least("ten times the text", f"{growth:.1f} times as long", "limit 12", 12 / growth, 1)
    yield by_time("train on 30,000 texts", ours, linear, "TF-IDF", 1)
    yield by_time("train on 30,000 texts", ours, vectors, "fastText", 1)
