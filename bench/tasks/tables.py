"""Predicting a million rows of real tables, from CSV to CSV."""

import random
from collections.abc import Iterator
from pathlib import Path

from accuracy import split
from measure import SCRATCH, VNET, Row, median_runs, run, script
from processes import by_time


def draw_rows(source: Path, count: int, file: Path) -> None:
    header, *rows = source.read_bytes().splitlines(keepends=True)
    with file.open("wb") as stream:
        stream.write(header)
        stream.writelines(random.Random(1).choices(rows, k=count))


def predict_table(name: str, train: Path, target: str, task: str, rounds: int) -> Iterator[Row]:
    rows, model, fast, trees, out = (
        SCRATCH / f"{name}.{part}" for part in ("million.csv", "model", "fast", "trees", "out.csv")
    )
    draw_rows(train, 1_000_000, rows)
    flags = "--data", train, "--target", target, "--task", task, "--seed", 1, "--quiet"
    run(VNET, "train", *flags, "--output", model)
    run(VNET, "train", *flags, "--output", fast, "--fast")
    script("tasks/peers.py", "catboost_fit", train, trees, target, task)
    predict = VNET, "predict", "--data", rows, "--output", out, "--quiet", "--weights"
    default, quick, peer = median_runs(
        rounds,
        lambda: run(*predict, model),
        lambda: run(*predict, fast),
        lambda: script("tasks/peers.py", "catboost_predict", trees, rows, out, task),
    )
    yield by_time(f"{name}, default model", default, peer, "pandas and CatBoost", 1)
    yield by_time(f"{name}, --fast model", quick, peer, "pandas and CatBoost", 2)


def tables(suite: Path, rounds: int) -> Iterator[Row]:
    """The suite is as in accuracy.py, and its tables have headers."""
    for table in split(suite):
        name, target, task = (table.entry[key] for key in ("name", "target", "task"))
        yield from predict_table(name, Path(table.train), target, task, rounds)
