"""The default recipe's models in use: from a file, a pipe and Python."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import SCRATCH, VNET, Row, at_least, median_runs, medians, run, script, vnet_json
from processes import PLAIN_LAYERS, by_time, table_file


def round_trip(model: Path, header: str, line: str) -> float:
    """The median time from writing a line to reading its answer."""
    command = [VNET, "predict", "--weights", model, "--data", "-", "--format", "jsonl"]
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as predictor:
        assert predictor.stdin and predictor.stdout
        predictor.stdin.write(header.encode())
        for _ in range(2000):
            start = time.perf_counter()
            predictor.stdin.write(line.encode())
            predictor.stdin.flush()
            predictor.stdout.readline()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def serving(rounds: int) -> Iterator[Row]:
    small, large = table_file("mixed", 20_000), table_file("mixed", 1_000_000)
    model, fast, trees = (SCRATCH / name for name in ("default.model", "fast.model", "trees.model"))
    train = VNET, "train", "--data", small, "--target", "label", "--seed", 1, "--quiet"
    command, fit = medians(
        rounds,
        lambda: run(*train, "--output", model).seconds,
        lambda: float(script("tasks/peers.py", "vnet_fit", small).output),
    )
    yield at_least("fit in Python", f"{fit:.2f} s", f"vnet train {command:.2f} s", command / fit, 1)

    run(*train, "--fast", "--output", fast)
    ours, theirs = json.loads(script("tasks/peers.py", "one_row", small, model, trees).output)
    yield at_least(
        "predict_proba on one row",
        f"{ours * 1e3:.2f} ms",
        f"CatBoost {theirs * 1e3:.2f} ms",
        theirs / ours,
        1,
    )

    out = SCRATCH / "ours.csv"
    default, quick, peer = median_runs(
        rounds,
        *[
            lambda w=w: run(VNET, "predict", "--weights", w, "--data", large, "--output", out)
            for w in (model, fast)
        ],
        lambda: script("tasks/peers.py", "catboost_predict", trees, large, out),
    )
    yield by_time("a million rows, default model", default, peer, "pandas and CatBoost", 1)
    yield by_time("a million rows, --fast model", quick, peer, "pandas and CatBoost", 2)

    header, line = small.read_text().splitlines(keepends=True)[:2]
    as_json = json.dumps(dict(zip(header.strip().split(","), line.strip().split(","), strict=True)))
    for name, talk in (("CSV", (header, line)), ("JSON", ("", as_json + "\n"))):
        milliseconds = round_trip(model, *talk) * 1e3
        yield at_least(
            f"a line of {name} and its answer",
            f"{milliseconds:.2f} ms",
            "limit 0.3 ms",
            0.3 / milliseconds,
            1,
        )

    parquet = large.with_suffix(".parquet")
    script("tasks/peers.py", "to_parquet", large, parquet)
    check = "check", "--target", "label", "--set", f"layers={json.dumps(PLAIN_LAYERS)}", "--quiet"
    runs = median_runs(
        rounds, *[lambda f=f: run(VNET, *check, "--data", f) for f in (parquet, large)]
    )
    yield by_time("load a million rows of Parquet", *runs, "as CSV", 1)


def small_step(rounds: int) -> Iterator[Row]:
    """All that the default recipe's networks have, on one thread as a member has it."""
    hidden = [{"type": "DenseLayer", "n_neurons": 64}, "GELU", {"type": "Dropout", "rate": 0.1}]
    layers = ["Embedding", *hidden * 3, {"type": "DenseLayer", "n_neurons": 1}]
    flags = ["--data", table_file("mixed", 20_000), "--target", "label", "--threads", 1]
    for setting in (
        f"layers={json.dumps(layers)}",
        "optimizer=AdamW",
        "train.batch_size=128",
        "train.average=5",
    ):
        flags += ["--set", setting]
    built = vnet_json("check", *flags)["layers"]
    flops = 6 * sum(one["inputs"] * one["outputs"] for one in built if one["type"] == "DenseLayer")

    def share_of_peak() -> float:
        result = vnet_json("train", *flags, "--epochs", 50, "--output", "/dev/null")
        seconds = statistics.median(epoch["seconds"] for epoch in result["history"])
        peak = 1e9 * float(run(VNET.with_name("vnet-peak"), result["simd"], 1).output)
        return float(result["rows"] * flops / seconds / peak)

    (share,) = medians(rounds, share_of_peak)
    yield at_least(
        "three layers of 64, batch 128", f"{share:.0%} of the peak", "half", share / 0.5, 1
    )
