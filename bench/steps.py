"""Samples per second of the training loop."""

import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cache
from pathlib import Path

from measure import BENCH, ROOT, SCRATCH, at_least, medians, run, script, vnet_json
from workloads import OTHER_SHAPES, REFERENCE

# The ratio to the fastest peer, and the share of the peak that will do instead.
TARGETS = {"tiny": (3.5, None), "seed": (2.2, 0.8), "table": (1.7, 0.8), "wide": (1.3, 0.8)}
PEERS = ("JAX", "PyTorch", "scikit-learn")


@cache
def peer_process(name):
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, BENCH / "peers.py", name], stdin=pipe, stdout=pipe, text=True)


def peer_rate(name, work, seconds):
    peer = peer_process(name)
    print(json.dumps({"workload": asdict(work), "seconds": seconds}), file=peer.stdin, flush=True)
    return float(peer.stdout.readline())


@cache
def machine():
    """The instruction set and the threads that vnet uses here."""
    result = vnet_json("train", "--config", ROOT / "configs" / "iris.json", "--output", "/dev/null")
    return result["simd"], result["threads"]


@cache
def first_peak():
    return peak()


def peak():
    """The operations per second of multiply-adds alone."""
    return 1e9 * float(run(ROOT / "build" / "vnet-peak", *machine()).output)


def settings_of(work, between=("ReLU",)):
    return [word for key, value in work.config(between).items() for word in ("--set", f"{key}={json.dumps(value)}")]


def vnet_rate(work, seconds, *flags, between=("ReLU",), launcher=(), epochs=None):
    folder = SCRATCH / f"{work.rows}x{work.widths[0]}x{work.widths[-1]}"
    if not (folder / "labels").exists():
        folder.mkdir(parents=True, exist_ok=True)
        script("inputs.py", "idx", folder, json.dumps(asdict(work)))
    # About `seconds` at half the peak. A step costs at least what 32 samples do.
    epoch = work.flops_per_sample * work.rows * max(1, 32 / work.batch) / (first_peak() / 2)
    epochs = epochs or max(3, round(seconds / epoch))
    files = ("--data", folder / "images", "--labels", folder / "labels", "--output", "/dev/null")
    history = vnet_json("train", *settings_of(work, between), *files, "--epochs", epochs, *flags, launcher=launcher)["history"]
    return work.rows / statistics.median(entry["seconds"] for entry in history)


def thousands(rate):
    return f"{rate / 1000:,.0f}k/s" if rate >= 1e5 else f"{rate / 1000:.1f}k/s"


def against_peers(name, work, rounds, seconds, ratio_target, peak_target=None):
    measures = [lambda peer=peer: peer_rate(peer, work, seconds) for peer in PEERS]
    limit, ours, *theirs = medians(rounds, peak, lambda: vnet_rate(work, seconds), *measures)
    share = ours * work.flops_per_sample / limit
    peers = ", ".join(f"{peer} {thousands(rate)}" for peer, rate in zip(PEERS, theirs))
    row = at_least(name, f"{thousands(ours)}, {share:.0%} of {limit / 1e9:.0f} GFLOP/s", peers, ours / max(theirs), ratio_target)
    if peak_target:
        row.target += f" or {peak_target:.0%}"
        row.met = row.met or share >= peak_target
    return row


def reference(rounds):
    for name, work in REFERENCE.items():
        yield against_peers(f"{name}: {work}", work, rounds, 1.5, *TARGETS[name])
    table = REFERENCE["table"]
    parts = ("BatchNorm", "GELU", {"type": "Dropout", "rate": 0.1})
    ours, plain = medians(rounds, lambda: vnet_rate(table, 1.5, between=parts), lambda: vnet_rate(table, 1.5))
    yield at_least("table with BatchNorm, GELU, Dropout", thousands(ours), f"without {thousands(plain)}", ours / plain, 0.75)


def bfloat16(rounds):
    if "avx512_bf16" not in Path("/proc/cpuinfo").read_text().split():
        return
    for name in ("table", "wide"):
        work = REFERENCE[name]
        ours, plain, theirs = medians(
            rounds,
            lambda work=work: vnet_rate(work, 2.5, "--set", "train.dtype=bfloat16"),
            lambda work=work: vnet_rate(work, 1.5),
            lambda work=work: peer_rate("PyTorch autocast", work, 1.5),
        )
        yield at_least(f"{name} in bfloat16", thousands(ours), f"float32 {thousands(plain)}", ours / plain, 1.4)
        yield at_least(f"{name} in bfloat16", thousands(ours), f"PyTorch autocast {thousands(theirs)}", ours / theirs, 1)


def shapes(rounds):
    for work in OTHER_SHAPES:
        yield against_peers(str(work), work, rounds, 0.4, 1)


def threads(rounds):
    for work in (*REFERENCE.values(), *OTHER_SHAPES):
        ours, one = medians(rounds, lambda: vnet_rate(work, 0.6), lambda: vnet_rate(work, 0.6, "--threads", 1))
        yield at_least(f"default threads: {work}", thousands(ours), f"one thread {thousands(one)}", ours / one, 0.95)

    table = REFERENCE["table"]

    def two_at_once():
        with ThreadPoolExecutor() as pool:
            return min(pool.map(lambda _: vnet_rate(table, 3), range(2)))

    alone, shared, eight = medians(
        rounds, lambda: vnet_rate(table, 1.5), two_at_once, lambda: vnet_rate(table, 1.5, "--threads", 8)
    )
    yield at_least("table, two runs at once", thousands(shared), f"fair share {thousands(alone / 2)}", shared / (alone / 2), 1 / 1.5)
    yield at_least("table, --threads 8", thousands(eight), f"default {thousands(alone)}", eight / alone, 1 / 1.5)
