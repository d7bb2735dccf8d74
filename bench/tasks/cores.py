"""How training gains from each doubling of the threads."""

from collections.abc import Callable, Iterator
from functools import partial

from measure import VNET, Row, at_least, medians, run
from processes import table_file
from steps import machine, vnet_rate
from workloads import REFERENCE


def gains(name: str, speed_on: Callable[[int], float], rounds: int) -> Row:
    most: int = machine()[1]
    counts = sorted({most, *(2**power for power in range(most.bit_length()))})
    speeds = medians(rounds, *(partial(speed_on, count) for count in counts))
    each = ", ".join(f"{n}: {s / speeds[0]:.1f}" for n, s in zip(counts, speeds, strict=True))
    return at_least(name, each, "one thread", speeds[-1] / speeds[0], 0.95)


def loop_speed(name: str, threads: int) -> float:
    return float(vnet_rate(REFERENCE[name], 0, "--threads", threads, epochs=7))


def recipe_speed(threads: int) -> float:
    flags = "--data", table_file("interactions", 2_000), "--target", "label", "--seed", 1
    result = run(VNET, "train", *flags, "--threads", threads, "--quiet", "--output", "/dev/null")
    return float(1 / result.seconds)


def cores(rounds: int) -> Iterator[Row]:
    for name, work in REFERENCE.items():
        yield gains(f"{name}: {work}", partial(loop_speed, name), rounds)
    yield gains("the default recipe on 2,000 rows", recipe_speed, rounds)
