"""vnet explain against the shap package, on one model and one background."""

import json
from collections.abc import Iterator

from measure import SCRATCH, VNET, Row, at_least, median_runs, run, script, vnet_json
from processes import table_file

ROWS = 20


def explain(rounds: int) -> Iterator[Row]:
    table = table_file("interactions", 10_000)
    header, *lines = table.read_text().splitlines(keepends=True)
    rows, background = SCRATCH / "explained.csv", SCRATCH / "background.csv"
    rows.write_text(header + "".join(lines[:ROWS]))
    background.write_text(header + "".join(lines[-16:]))
    model, onnx = SCRATCH / "explained.safetensors", SCRATCH / "explained.onnx"
    vnet_json("train", "--data", table, "--target", "label", "--seed", 1, "--output", model)
    vnet_json("export", "--weights", model, "--output", onnx)

    command = VNET, "explain", "--weights", model, "--data", rows, "--background", background, "-q"
    exact, sampled = SCRATCH / "exact.csv", SCRATCH / "sampled.csv"
    run(*command, "--samples", 12_800, "--output", exact)
    (ours,) = median_runs(rounds, lambda: run(*command, "--output", sampled))
    shap = json.loads(
        script("tasks/peers.py", "shap", onnx, rows, background, exact, sampled).output
    )
    measured = f"{ours.seconds:.2f} s, error {shap['our_error']:.1%}"
    name = f"explain {ROWS} rows of 20 columns"
    yield at_least(
        name,
        measured,
        f"shap {shap['seconds']:.2f} s, error {shap['error']:.1%}",
        shap["seconds"] / ours.seconds,
        10,
    )
