"""Each feature through each interface on real tables, on one core, beside the fastest peer."""

import json
import os
import random
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from accuracy import split
from measure import BENCH, ROOT, SCRATCH, VNET, Row, medians, run, script

LEAST_RATIO = 0.3
Timing = tuple[str, str, float, float]  # The work, the peer, and the seconds of vnet and the peer.


@dataclass
class Case:
    name: str
    source: Path
    target: str
    task: str
    rounds: int

    def file(self, part: str) -> Path:
        file: Path = SCRATCH / f"{self.name}.{part}"
        return file

    def rows(self, count: int) -> Path:
        """A file of so many of the table's rows, which repeat if it has too few."""
        header, *lines = self.source.read_bytes().splitlines(keepends=True)
        draw = random.Random(1)
        drawn = draw.sample(lines, count) if count <= len(lines) else draw.choices(lines, k=count)
        file = self.file(f"{count}.csv")
        file.write_bytes(header + b"".join(drawn))
        return file

    def inside(self, function: str, data: Path) -> float:
        """The seconds of a function in timed.py, without Python's start and its imports."""
        stem = SCRATCH / self.name
        return float(script("tasks/timed.py", function, stem, data, self.target, self.task).output)

    def command(self, data: Path, *words: object) -> float:
        return float(run(VNET, *words, "--data", data, "--threads", 1, "--quiet").seconds)

    def in_shell(self, data: Path, peer: str, *words: object) -> list[float]:
        measures = partial(self.command, data, *words), partial(self.inside, peer, data)
        return list(medians(self.rounds, *measures))

    def in_python(self, data: Path, *functions: str) -> list[float]:
        return list(medians(self.rounds, *(partial(self.inside, f, data) for f in functions)))


def training(case: Case, size: str, data: Path) -> Iterator[Timing]:
    learn = "--target", case.target, "--task", case.task, "--seed", 1
    fast = *learn, "--fast"
    commands = {
        "`train`": ("CatBoost", "trees_train", "train", *learn, "--output", case.file("model")),
        "`train --fast`": ("LightGBM", "lightgbm_train", "train", *fast, "--output", os.devnull),
        "`cv --fast`": ("LightGBM", "lightgbm_cv", "cv", *fast, "--folds", 5),
    }
    for work, (peer, function, *words) in commands.items():
        ours, theirs = case.in_shell(data, str(function), *words)
        yield f"{work}, {size}", str(peer), ours, theirs
    ours, theirs = case.in_python(data, "vnet_fit", "lightgbm_train")
    yield f"Python's fast `fit`, {size}", "LightGBM", ours, theirs


def using(case: Case, rows: int, explained: int) -> Iterator[Timing]:
    data, few = case.rows(rows), case.rows(explained)
    model = "--weights", case.file("model")
    output = "--output", case.file("out.csv")
    fast = "--fast", "--target", case.target, "--task", case.task
    commands = [
        ("`predict`", "pandas and CatBoost", "trees_predict", "predict", *model, *output),
        ("`eval`", "pandas, CatBoost and scikit-learn", "trees_eval", "eval", *model),
        ("`drift`", "pandas and SciPy", "scipy_drift", "drift", *model),
        ("`check --fast`", "pyarrow, which only reads", "pyarrow_read", "check", *fast),
        ("`check --fast`", "Polars, which only reads", "polars_read", "check", *fast),
    ]
    for work, peer, function, *words in commands:
        ours, theirs = case.in_shell(data, str(function), *words)
        yield f"{work}, {rows:,} rows", str(peer), ours, theirs
    ours, theirs = case.in_shell(few, "trees_explain", "explain", *model, *output)
    yield f"`explain`, {explained:,} rows", "CatBoost's SHAP values", ours, theirs


def embedded(case: Case) -> Iterator[Timing]:
    """CatBoost's exports take only numbers, so they are timed on such tables alone."""
    for size, data in ("one row", case.rows(1)), ("100,000 rows", case.rows(100_000)):
        ours, theirs = case.in_python(data, "vnet_predict", "trees_predict_frame")
        yield f"Python's `predict`, {size}", "CatBoost", ours, theirs
    ours, theirs = case.in_python(case.rows(200), "vnet_explain", "trees_explain")
    yield "Python's `explain`, 200 rows", "CatBoost's SHAP values", ours, theirs

    model = "--weights", case.file("model")
    about = json.loads(run(VNET, "inspect", case.file("model"), "--json").output)
    if any(feature["kind"] != "number" for feature in about["features"]):
        return
    onnx = partial(run, VNET, "export", *model, "--quiet", "--output", case.file("onnx"))
    peer = partial(case.inside, "trees_export", case.source)
    ours, theirs = medians(case.rounds, lambda: onnx().seconds, peer)
    yield "`export` to ONNX", "CatBoost", ours, theirs
    for size, data in ("one row", case.rows(1)), ("100,000 rows", case.rows(100_000)):
        ours, theirs = case.in_python(data, "vnet_onnx", "trees_onnx")
        yield f"The ONNX export, {size}", "CatBoost's ONNX export", ours, theirs

    run(VNET, "export", *model, "--quiet", "--output", SCRATCH / "exported.h")
    case.inside("trees_to_cpp", case.source)
    program, library = SCRATCH / "one-row", ROOT / "build" / "libvnet.so"
    flags = "-O3", "-march=native", "-I", SCRATCH, "-I", ROOT / "lib"
    source = BENCH / "tasks" / "one_row.cc"
    run("c++", *flags, source, library, f"-Wl,-rpath,{library.parent}", "-o", program)
    times = run(program, case.file("model"), SCRATCH / "numbers.txt").output.split()
    in_library, in_header, in_trees = map(float, times)
    yield "The C library, one row", "CatBoost's C++ export", in_library, in_trees
    yield "The C export, one row", "CatBoost's C++ export", in_header, in_trees


def timings(case: Case) -> Iterator[Timing]:
    yield from training(case, "500 rows", case.rows(500))
    yield from training(case, "a table", case.source)
    yield from using(case, 100, 10)
    yield from using(case, 500_000, 2_000)
    yield from embedded(case)


def features(suite: Path, rounds: int) -> Iterator[Row]:
    """The suite is as in accuracy.py, and its tables have headers. A row has their medians."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    results: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for table in split(suite):
        name, target, task = (table.entry[key] for key in ("name", "target", "task"))
        for work, peer, ours, theirs in timings(
            Case(name, Path(table.train), target, task, rounds)
        ):
            results[work, peer].append((ours, theirs / ours))
    os.sched_setaffinity(0, cores)
    for (work, peer), pairs in results.items():
        seconds, ratios = zip(*pairs, strict=True)
        ratio = statistics.median(ratios)
        each = ", ".join(f"{one:.2f}" for one in ratios)
        time = f"{statistics.median(seconds):.2g} s"
        yield Row(work, time, f"{peer}: {each}", ratio, f"{LEAST_RATIO} ×", ratio >= LEAST_RATIO)  # noqa: RUF001
