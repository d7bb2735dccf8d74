"""How each command's time grows with ten times the columns, the classes and the targets."""

import random
from collections.abc import Iterator
from pathlib import Path

from measure import SCRATCH, VNET, Row, at_least, median_runs, run

# For each thing that grows: its smaller count, and the table's rows.
SIZES = {"columns": (500, 200), "classes": (100, 3_000), "targets": (100, 300)}
FACTOR = 10


def table(grows: str, count: int) -> Path:
    file: Path = SCRATCH / f"growth-{grows}-{count}.csv"
    draw = random.Random(count).random
    columns = count if grows == "columns" else 4
    targets = count if grows == "targets" else 1
    lines = [",".join([*(f"x{i}" for i in range(columns)), *(f"y{i}" for i in range(targets))])]
    for _ in range(SIZES[grows][1]):
        xs = [draw() for _ in range(columns)]
        ys = [f"{xs[0] + draw():.3f}" for _ in range(targets)]
        if grows == "classes":
            ys = [f"k{int(xs[0] * count)}"]
        lines.append(",".join([*(f"{x:.3f}" for x in xs), *ys]))
    file.write_text("\n".join(lines) + "\n")
    return file


def commands(file: Path) -> dict[str, list[object]]:
    """In an order in which each finds its model."""
    model, few = file.with_suffix(".safetensors"), file.with_suffix(".few.csv")
    few.write_text("".join(file.read_text().splitlines(keepends=True)[:4]))
    learn: list[object] = ["--data", file, "--target", "y*", "--fast", "--epochs", 1, "--seed", 1]
    limits: list[object] = ["--quiet", "--threads", 1, "--memory-limit", "256M"]
    learn += limits
    one_output = ["--class", "y0"] if "targets" in file.name else []
    use: list[object] = ["--weights", model, "--data", file, *limits]
    return {
        "check": ["check", *learn],
        "init": ["init", *learn],
        "train": ["train", *learn, "--output", model],
        "cv": ["cv", *learn, "--folds", 2],
        "tune": ["tune", *learn, "--trials", 2, "--output", file.with_suffix(".best.safetensors")],
        "inspect": ["inspect", "--weights", model],
        "eval": ["eval", *use, "--report", file.with_suffix(".html")],
        "predict": ["predict", *use],
        "explain": ["explain", "--weights", model, "--data", few, *one_output, *limits],
        "drift": ["drift", *use],
        "export": ["export", "--weights", model, "--output", file.with_suffix(".onnx")],
        "shrink": ["shrink", *use, "--size", "512K", "--output", "/dev/null"],
    }


def growth(rounds: int) -> Iterator[Row]:
    for grows, (count, _) in SIZES.items():
        small, large = commands(table(grows, count)), commands(table(grows, FACTOR * count))
        for name in small:
            before, after = median_runs(
                rounds,
                *(lambda line=lines[name]: run(VNET, *line, "--json") for lines in (small, large)),
            )
            yield at_least(
                f"{name}, {FACTOR * count:,} {grows}",
                f"{after.seconds:.2f} s, {after.megabytes:.0f} MB",
                f"{FACTOR} times {before.seconds:.3f} s for {count:,}",
                FACTOR * before.seconds / after.seconds,
                1,
            )
