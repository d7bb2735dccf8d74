"""Running and timing things. Imports nothing heavy, since a child's peak memory starts at its parent's."""

import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
VNET = ROOT / "build" / "vnet"
SCRATCH = ROOT / "build" / "bench-data"


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


@dataclass
class Row:
    """One line of the results. `ratio` is above 1 where vnet is better."""

    name: str
    ours: str
    theirs: str
    ratio: float
    target: str
    met: bool


def at_least(name, ours, theirs, ratio, target):
    return Row(name, ours, theirs, ratio, f"{target:.2g} ×", ratio >= target)


def run(*command):
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"exit code {child.returncode} from {' '.join(map(str, command))}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def script(name, *arguments):
    return run(sys.executable, BENCH / name, *arguments)


def vnet_json(*arguments, launcher=()):
    return json.loads(run(*launcher, VNET, *arguments, "--json", "--quiet").output)


def alternate(rounds, *measures):
    """Each measure's results, taken in turns so that a slow spell of the machine hits all alike."""
    return list(zip(*[[measure() for measure in measures] for _ in range(rounds)]))


def medians(rounds, *measures):
    return [statistics.median(results) for results in alternate(rounds, *measures)]


def median_runs(rounds, *measures):
    return [sorted(runs, key=lambda r: r.seconds)[rounds // 2] for runs in alternate(rounds, *measures)]
