"""Default settings against default settings, on the tables of a suite file.

A suite is a JSON list of {"name", "file", "header", "target", "task"}, with paths relative to it.
Every fifth row is a test row, unless "test" names a file of its own.
"""

import json
import statistics
from dataclasses import dataclass

from measure import SCRATCH, VNET, run, script, vnet_json

PEERS = ("CatBoost", "bagged CatBoost", "LightGBM", "scikit-learn")


@dataclass
class Result:
    error: float  # the error rate or the RMSE
    arena: float  # TabArena's: 1 - AUC for two classes, the log loss for more, or the RMSE
    seconds: float


@dataclass
class Table:
    entry: dict
    train: str
    test: str


def data_lines(file):
    return [line for line in file.read_bytes().splitlines() if line.strip()]


def split(suite):
    for entry in json.loads(suite.read_text()):
        lines = data_lines(suite.parent / entry["file"])
        header, lines = (lines[:1], lines[1:]) if entry["header"] else ([], lines)
        if "test" in entry:
            # In UCI's files, "|" starts a remark and a full stop may end a row.
            own = data_lines(suite.parent / entry["test"])[len(header) :]
            parts = lines, [line.removesuffix(b".") for line in own if not line.startswith(b"|")]
        else:
            parts = [line for i, line in enumerate(lines) if i % 5 != 4], lines[4::5]
        files = [SCRATCH / f"{entry['name']}.{part}.csv" for part in ("train", "test")]
        for file, chosen in zip(files, parts):
            file.write_bytes(b"\n".join(header + chosen) + b"\n")
        yield Table(entry, *map(str, files))


def run_vnet(table, seed):
    """The time is the whole command's, where a peer's is only that of `fit`."""
    model, entry = SCRATCH / "accuracy.safetensors", table.entry
    flags = "--data", table.train, "--target", entry["target"], "--task", entry["task"], "--seed", seed
    seconds = run(VNET, "train", *flags, "--output", model, "--quiet").seconds
    result = vnet_json("eval", "--weights", model, "--data", table.test)
    scores = result["metrics"]
    if "rmse" in scores:
        return Result(scores["rmse"], scores["rmse"], seconds)
    return Result(1 - scores["accuracy"], 1 - scores["auc"] if "positive" in result else scores["log_loss"], seconds)


def run_peer(peer, table, seed):
    return Result(**json.loads(script("fit_peer.py", peer, json.dumps(table.entry), table.train, table.test, seed).output))


def mean_of(results):
    return Result(
        statistics.mean(r.error for r in results),
        statistics.mean(r.arena for r in results),
        statistics.mean(r.seconds for r in results),
    )


def report(suite, seeds):
    print("\n| test error | vnet | " + " | ".join(PEERS) + " | error ratio | TabArena's ratio | seconds: vnet, CatBoost |")
    print("|---" * (len(PEERS) + 5) + "|")
    rows = []
    for table in split(suite):
        turns = [[run_vnet(table, seed), *(run_peer(peer, table, seed) for peer in PEERS)] for seed in range(1, seeds + 1)]
        rows.append([mean_of(results) for results in zip(*turns)])
        ours, catboost = rows[-1][:2]
        errors = " | ".join(f"{r.error:.0f}" if r.error >= 1000 else f"{r.error:#.4g}" for r in rows[-1])
        print(
            f"| {table.entry['name']} | {errors} | {ours.error / catboost.error:.3f} | {ours.arena / catboost.arena:.3f} "
            f"| {ours.seconds:.1f}, {catboost.seconds:.1f} |",
            flush=True,
        )

    errors = [statistics.geometric_mean(row[i].error / row[1].error for row in rows) for i in range(len(PEERS) + 1)]
    arena = statistics.geometric_mean(row[0].arena / row[1].arena for row in rows)
    seconds = ", ".join(f"{sum(row[i].seconds for row in rows):.1f}" for i in (0, 1))
    print(f"| all, over CatBoost's | {' | '.join(f'{e:.3f}' for e in errors)} | {errors[0]:.3f} | {arena:.3f} | {seconds} |")
