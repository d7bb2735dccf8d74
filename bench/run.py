"""Runs vnet beside its peers and prints the ratios as Markdown. Start it with `./dev bench`."""

import argparse
import os
from pathlib import Path

import accuracy
import processes
import scaling
import steps
from chart import ratio_chart
from measure import SCRATCH
from tasks import cores, explaining, features, formats, gpu, growth, lookups, serving

PARTS = {
    "reference": steps.reference,
    "small": serving.small_step,
    "bfloat16": steps.bfloat16,
    "shapes": steps.shapes,
    "threads": steps.threads,
    "cores": cores.cores,
    "fashion": processes.fashion,
    "predict": processes.predict,
    "load": processes.load,
    "formats": formats.formats,
    "serving": serving.serving,
    "lookups": lookups.lookups,
    "explain": explaining.explain,
    "growth": growth.growth,
    "disk": scaling.disk,
    "ranks": scaling.ranks,
}


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}, gpu, features, accuracy; by default all but gpu and features")
    parser.add_argument("--suite", type=Path, help="the data of the parts features and accuracy; see bench/accuracy.py")
    parser.add_argument("--seeds", type=int, default=3, help="of the accuracy part")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side, whose median counts")
    parser.add_argument("--chart", type=Path, help="write the ratios to the peers as SVG")
    arguments = parser.parse_args()
    parts = {**PARTS, "gpu": gpu.gpu, "features": lambda rounds: features.features(arguments.suite, rounds)}
    if unknown := set(arguments.parts) - {*parts, "accuracy"}:
        parser.error(f"no such part: {', '.join(unknown)}")
    if {"features", "accuracy"} & set(arguments.parts) and not arguments.suite:
        parser.error("features and accuracy need --suite FILE")
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these would pin NumPy to an old kernel
        os.environ.pop(name, None)
    SCRATCH.mkdir(parents=True, exist_ok=True)

    print("{}, {} threads".format(*steps.machine()))
    charted = []
    for part in arguments.parts or [*PARTS, *(["accuracy"] if arguments.suite else [])]:
        if part == "accuracy":
            accuracy.report(arguments.suite, arguments.seeds)
            continue
        print(f"\n| {part} | vnet | against | ratio | target |\n|---|---|---|---|---|")
        for row in parts[part](arguments.rounds):
            verdict = row.target if row.met else f"{row.target}, **missed**"
            print(f"| {row.name} | {row.ours} | {row.theirs} | {row.ratio:.2f} × | {verdict} |", flush=True)
            if part not in ("shapes", "features", "gpu") and row.theirs.startswith(("JAX", "PyTorch", "pandas")) and "memory" not in row.name:
                charted.append((row.name.split(":")[0], row.ratio))
    if arguments.chart:
        arguments.chart.write_text(ratio_chart(charted))


if __name__ == "__main__":
    main()
