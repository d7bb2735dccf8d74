"""Data beyond memory, and several ranks."""

import json
import os
import statistics
import sys
from dataclasses import asdict, replace

from measure import BENCH, SCRATCH, VNET, Row, at_least, medians, run, script
from steps import settings_of, thousands, vnet_rate
from workloads import REFERENCE

MPIRUN = ("mpirun", "-n", 2, "--oversubscribe", *(["--allow-run-as-root"] if os.geteuid() == 0 else []))
LIMIT_MB = 512


def repeated_table(name, gigabytes):
    """The table workload's 128 columns: one block of rows, again and again."""
    block, file = SCRATCH / "block.csv", SCRATCH / name
    if not block.exists():
        script("inputs.py", "signal", block, 60_000)
    if not file.exists():
        header, _, rows = block.read_bytes().partition(b"\n")
        with file.with_suffix(".part").open("wb") as out:
            out.write(header + b"\n")
            while out.tell() < gigabytes * 1e9:
                out.write(rows)
        file.with_suffix(".part").rename(file)
    return file


def disk(_rounds):
    def train(file, *flags):
        command = "train", *settings_of(REFERENCE["table"]), "--data", file, "--target", "label", "--output", "/dev/null"
        done = run(VNET, *command, *flags, "--json", "--quiet")
        return json.loads(done.output), done.megabytes

    small, large = repeated_table("small.csv", 0.3), repeated_table("large.csv", 5)
    before, _ = train(small, "--epochs", 4)
    result, megabytes = train(large, "--epochs", 1, "--memory-limit", f"{LIMIT_MB}M")
    after, _ = train(small, "--epochs", 4)
    assert result["on_disk"] and not before["on_disk"]
    name = f"{large.stat().st_size / 1e9:.1f} GB of CSV, read in {result['seconds']['load']:.0f} s"
    yield at_least(f"{name}: peak memory", f"{megabytes:.0f} MB", f"limit {LIMIT_MB} MB", LIMIT_MB / megabytes, 1)
    ours, in_memory = result["samples_per_second"], statistics.mean(r["samples_per_second"] for r in (before, after))
    yield at_least(f"{name}: table", thousands(ours), f"in memory {thousands(in_memory)}", ours / in_memory, 0.7)

    by_class = SCRATCH / "sorted.csv"
    header, *rows = (SCRATCH / "block.csv").read_bytes().splitlines(keepends=True)
    (SCRATCH / "held-out.csv").write_bytes(b"".join([header, *rows[:10_000]]))
    by_class.write_bytes(b"".join([header, *sorted(rows[10_000:], key=lambda row: row[-2])]))
    flags = "--epochs", 5, "--set", f"data.test={SCRATCH / 'held-out.csv'}", "--set", "optimizer.schedule=cosine"
    (ours, _), (theirs, _) = train(by_class, *flags, "--memory-limit", "64M"), train(by_class, *flags)
    assert ours["on_disk"] and not theirs["on_disk"]
    a, b = (r["metrics"]["test_accuracy"] for r in (ours, theirs))
    yield Row("accuracy, from a file sorted by class", f"{a:.4f}", f"in memory {b:.4f}", a / b, "within 0.005", a > b - 0.005)


def ranks(rounds):
    wide = replace(REFERENCE["wide"], rows=8192)

    def torch_ddp():
        launcher = sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"
        return float(run(*launcher, BENCH / "torch_ddp.py", json.dumps(asdict(wide))).output.split()[-1])

    one, two, peer = medians(
        rounds, lambda: vnet_rate(wide, 1.5, "--threads", 1), lambda: vnet_rate(wide, 1.5, "--threads", 1, launcher=MPIRUN), torch_ddp
    )
    yield at_least("wide, two ranks of one thread", thousands(two), f"one rank {thousands(one)}", two / one, 1.7)
    yield at_least("wide, two ranks", thousands(two), f"PyTorch DDP on gloo {thousands(peer)}", two / peer, 1.3)
