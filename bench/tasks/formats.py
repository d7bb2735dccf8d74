"""How the time and the memory to load each format grow with its rows."""

import json
from collections.abc import Iterator
from pathlib import Path

from measure import VNET, Row, Run, at_least, median_runs, medians, run, script
from processes import PLAIN_LAYERS, table_file

ROWS = 100_000


def converted(rows: int, suffix: str) -> Path:
    source: Path = table_file("mixed", rows)
    file = source.with_suffix(suffix)
    if not file.exists():
        script("tasks/peers.py", "convert", source, file)
    return file


def load(file: Path) -> Run:
    target = "-1" if file.suffix == ".npy" else "label"
    layers = f"layers={json.dumps(PLAIN_LAYERS)}"
    loaded: Run = run(VNET, "check", "--data", file, "--target", target, "--set", layers, "--quiet")
    return loaded


def formats(rounds: int) -> Iterator[Row]:
    book = converted(ROWS, ".xlsx")
    ours, theirs = medians(
        rounds,
        lambda: load(book).seconds,
        lambda: float(script("tasks/peers.py", "read_excel", book).output),
    )
    yield at_least(
        f"a workbook of {ROWS:,} rows", f"{ours:.2f} s", f"pandas {theirs:.2f} s", theirs / ours, 5
    )
    for suffix in (".xlsx", ".zip", ".json", ".npy", ".npz"):
        files = [converted(rows, suffix) for rows in (ROWS // 5, 2 * ROWS)]
        few, many = median_runs(rounds, *[lambda file=file: load(file) for file in files])
        time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
        growth = f"{time:.1f} times the time, {memory:.1f} times the memory"
        yield at_least(
            f"{suffix}, ten times the rows", growth, "ten times", 10 / max(time, memory), 0.8
        )
