"""Training on an NVIDIA GPU, beside JAX and PyTorch on the same one."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from measure import VNET, Row, at_least, median_runs, medians, run
from processes import by_time, table_file
from steps import thousands, vnet_rate
from workloads import REFERENCE, Workload

Epoch = Callable[[], object]

WORKLOADS = {**REFERENCE, "huge": Workload([2048, 4096, 4096, 4096, 10], 4096, "adam", 32768)}
# These round the operands of products as train.dtype does, and keep all else in float32.
JAX_PRECISIONS = {"float32": "highest", "tf32": "tensorfloat32", "bfloat16": "BF16_BF16_F32"}


def jax_epoch(work: Any, dtype: str) -> Epoch:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax
    import peers
    from inputs import random_rows

    epoch = peers.jax_epoch(work, *random_rows(work))

    def in_precision() -> None:
        with jax.default_matmul_precision(JAX_PRECISIONS[dtype]):
            epoch()

    return in_precision


def torch_epoch(work: Any, dtype: str, replays: bool) -> Epoch:
    """With `replays`, a step is captured once as a CUDA graph, which is PyTorch's fastest way."""
    import torch
    from inputs import random_rows

    x, y = (torch.from_numpy(array).cuda() for array in random_rows(work))
    y = y.long()
    layers = [m for a, b in work.shapes for m in (torch.nn.Linear(a, b), torch.nn.ReLU())]
    net = torch.nn.Sequential(*layers[:-1]).cuda()
    if work.optimizer == "adam":
        optimizer = torch.optim.Adam(net.parameters(), 1e-3, fused=True, capturable=replays)
    else:
        optimizer = torch.optim.SGD(net.parameters(), 1e-3, momentum=0.9, fused=True)
    torch.backends.cuda.matmul.allow_tf32 = dtype == "tf32"

    def step(rows: Any) -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, dtype == "bfloat16", cache_enabled=False):
            outputs = net(x.index_select(0, rows))
            loss = torch.nn.functional.cross_entropy(outputs, y.index_select(0, rows))
        loss.backward()
        optimizer.step()

    graph = torch.cuda.CUDAGraph()
    graph_rows = torch.arange(work.batch, device="cuda")
    step(graph_rows)
    if replays:
        with torch.cuda.graph(graph):
            step(graph_rows)

    def epoch() -> None:
        for rows in torch.randperm(len(x), device="cuda").view(-1, work.batch):
            if replays:
                graph_rows.copy_(rows)
                graph.replay()
            else:
                step(rows)
        torch.cuda.synchronize()

    return epoch


def rate_of(epoch: Epoch, rows: int) -> float:
    seconds: list[float] = []
    while sum(seconds) < 0.2:
        start = time.perf_counter()
        epoch()
        seconds.append(time.perf_counter() - start)
    return rows / statistics.median(seconds)


def against_peers(name: str, dtype: str, rounds: int) -> Row:
    work = WORKLOADS[name]
    epochs = {
        "JAX": jax_epoch(work, dtype),
        "PyTorch with a graph": torch_epoch(work, dtype, replays=True),
        "PyTorch": torch_epoch(work, dtype, replays=False),
    }
    epochs["JAX"]()  # The first epoch compiles.
    flags = "--backend", "cuda", "--set", f"train.dtype={dtype}"
    ours, *theirs = medians(
        rounds,
        lambda: vnet_rate(work, 0, *flags, epochs=11),
        *(partial(rate_of, epoch, work.rows) for epoch in epochs.values()),
    )
    peers = ", ".join(f"{peer} {thousands(r)}" for peer, r in zip(epochs, theirs, strict=True))
    rate = f"{thousands(ours)}, {ours * work.flops_per_sample / 1e12:.2f} TFLOP/s"
    return at_least(f"{name} in {dtype}: {work}", rate, peers, ours / max(theirs), 1)


def gpu(rounds: int) -> Iterator[Row]:
    for name in WORKLOADS:
        for dtype in JAX_PRECISIONS if name in ("wide", "huge") else ["float32"]:
            yield against_peers(name, dtype, rounds)
    for rows in 2_000, 50_000:
        file = table_file("interactions", rows)
        train = VNET, "train", "--data", file, "--target", "label", "--seed", 1, "--quiet"
        on_cpu = partial(run, *train, "--output", "/dev/null")
        runs = median_runs(rounds, partial(on_cpu, "--backend", "cuda"), on_cpu)
        yield by_time(f"the default recipe on {rows:,} rows", *runs, "--backend cpu", 1)
