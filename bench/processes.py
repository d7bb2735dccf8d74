"""Whole commands, from start to exit."""

import json
import sys

from measure import ROOT, SCRATCH, VNET, Row, Run, at_least, median_runs, run, script, vnet_json

HIDDEN = [{"type": "DenseLayer", "n_neurons": 256}, "ReLU"]
PLAIN_LAYERS = [*HIDDEN, *HIDDEN, {"type": "DenseLayer", "n_neurons": 2}, "Softmax"]
READ_CSV = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""


def table_file(kind, rows):
    file = SCRATCH / f"{kind}-{rows}.csv"
    if not file.exists():
        script("inputs.py", kind, file.with_suffix(".part"), rows)
        file.with_suffix(".part").rename(file)
    return file


def by_time(name, ours, theirs, peer, target):
    return at_least(name, f"{ours.seconds:.3f} s", f"{peer} {theirs.seconds:.2f} s", theirs.seconds / ours.seconds, target)


def by_memory(name, ours, theirs, peer, target):
    ratio = theirs.megabytes / ours.megabytes
    return at_least(f"{name}, peak memory", f"{ours.megabytes:.0f} MB", f"{peer} {theirs.megabytes:.0f} MB", ratio, target)


def fashion(rounds):
    ours, theirs = SCRATCH / "fashion.safetensors", SCRATCH / "fashion-torch.safetensors"
    config = ("--config", ROOT / "configs" / "fashion-mnist.json", "--quiet")
    runs = median_runs(
        rounds, lambda: run(VNET, "train", *config, "--output", ours), lambda: script("torch_fashion.py", "train", theirs)
    )
    yield by_time("Fashion-MNIST train", *runs, "PyTorch", 5)
    yield by_memory("Fashion-MNIST train", *runs, "PyTorch", 4)
    runs = median_runs(
        rounds, lambda: run(VNET, "eval", *config, "--weights", ours), lambda: script("torch_fashion.py", "eval", theirs)
    )
    yield by_time("Fashion-MNIST eval", *runs, "PyTorch", 20)


def predict(rounds):
    model, small, large = SCRATCH / "mixed.safetensors", table_file("mixed", 100_000), table_file("mixed", 1_000_000)
    flags = "--data", small, "--target", "label", "--epochs", 1, "--seed", 1
    recipe = SCRATCH / "recipe.safetensors"
    vnet_json("train", *flags, "--output", model, "--set", f"layers={json.dumps(PLAIN_LAYERS)}")
    vnet_json("train", *flags, "--output", recipe)
    one_row = SCRATCH / "one-row.csv"
    with small.open() as file:
        one_row.write_text(file.readline() + file.readline())
    for name, weights in (("predict one row", model), ("predict one row, default ensemble", recipe)):
        (single,) = median_runs(101, lambda: run(VNET, "predict", "--weights", weights, "--data", one_row))
        milliseconds = single.seconds * 1000
        yield Row(name, f"{milliseconds:.1f} ms", "limit 10 ms", 10 / milliseconds, "1 ×", milliseconds < 10)

    ours, theirs = SCRATCH / "ours.csv", SCRATCH / "theirs.csv"
    runs = median_runs(
        rounds,
        lambda: run(VNET, "predict", "--weights", model, "--data", large, "--output", ours),
        lambda: script("torch_predict.py", model, large, theirs),
    )
    with ours.open() as a, theirs.open() as b:
        if sum(x != y for x, y in zip(a, b, strict=True)) > 100:  # rounding may flip a close call
            sys.exit("vnet and PyTorch predict differently, so their times are not comparable")
    yield by_time("predict a million rows", *runs, "pandas and PyTorch", 3)


def load(rounds):
    """vnet reads, types, fits and encodes; pandas only reads, and its import is not counted."""

    def vnet(file):
        layers = [*PLAIN_LAYERS[:-2], {"type": "DenseLayer", "n_neurons": 10 if "pixels" in file.name else 2}]
        return run(VNET, "check", "--data", file, "--target", "label", "--quiet", "--set", f"layers={json.dumps(layers)}")

    def pandas(file):
        result = run(sys.executable, "-c", READ_CSV, file)
        return Run(float(result.output), result.megabytes, "")

    for kind, rows in (("mixed", 1_000_000), ("pixels", 46_000)):
        file, tenth = table_file(kind, rows), table_file(kind, rows // 10)
        ours, theirs, small = median_runs(rounds, lambda: vnet(file), lambda: pandas(file), lambda: vnet(tenth))
        name = f"load {file.stat().st_size / 1e6:.0f} MB, {kind}"
        yield by_time(name, ours, theirs, "pandas", 3)
        yield by_memory(name, ours, theirs, "pandas", 1)
        for what, growth, limit in (("time", ours.seconds / small.seconds, 12), ("memory", ours.megabytes / small.megabytes, 10)):
            yield at_least(f"{name}, {what} over a tenth's", f"{growth:.1f} ×", f"limit {limit} ×", limit / growth, 1)
