"""One training epoch in each peer, steady state. Every epoch shuffles and gathers its batches.

usage: peers.py PEER
Reads one JSON request a line, {"workload": ..., "seconds": ...}, and answers with samples per second.
It stays alive between requests, so that vnet and the peers can take turns without importing again.
"""

import json
import statistics
import sys
import time
import warnings
from contextlib import nullcontext
from functools import partial

import numpy as np

from inputs import random_rows
from workloads import Workload


def torch_epoch(work, x, y, autocast=False):
    import torch

    x, y = torch.from_numpy(x), torch.from_numpy(y).long()
    layers = [m for a, b in work.shapes for m in (torch.nn.Linear(a, b), torch.nn.ReLU())]
    net = torch.nn.Sequential(*layers[:-1])
    if work.optimizer == "adam":
        optimizer = torch.optim.Adam(net.parameters(), 1e-3, fused=True)
    else:
        optimizer = torch.optim.SGD(net.parameters(), 1e-3, momentum=0.9, fused=True)

    def epoch():
        for rows in torch.randperm(len(x)).view(-1, work.batch):
            optimizer.zero_grad()
            with torch.autocast("cpu", torch.bfloat16) if autocast else nullcontext():
                outputs = net(x.index_select(0, rows))
                loss = torch.nn.functional.cross_entropy(outputs, y.index_select(0, rows))
            loss.backward()
            optimizer.step()

    return epoch


def jax_epoch(work, x, y):
    import jax
    import jax.numpy as jnp
    import optax

    rng = np.random.default_rng(0)
    params = [
        (jnp.asarray(rng.normal(0, (2 / a) ** 0.5, (a, b)), jnp.float32), jnp.zeros(b))
        for a, b in work.shapes
    ]
    optimizer = optax.adam(1e-3) if work.optimizer == "adam" else optax.sgd(1e-3, 0.9)

    def loss(params, h, labels):
        for w, b in params[:-1]:
            h = jax.nn.relu(h @ w + b)
        logits = h @ params[-1][0] + params[-1][1]
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()

    @jax.jit
    def whole_epoch(state, x, y, order):
        def step(state, rows):
            gradient = jax.grad(loss)(state[0], x[rows], y[rows])
            updates, moments = optimizer.update(gradient, state[1])
            return (optax.apply_updates(state[0], updates), moments), None

        return jax.lax.scan(step, state, order)[0]

    state, x, y = [(params, optimizer.init(params))], jnp.asarray(x), jnp.asarray(y)

    def epoch():
        order = rng.permutation(len(x)).astype(np.int32).reshape(-1, work.batch)
        state[0] = jax.block_until_ready(whole_epoch(state[0], x, y, order))

    return epoch


def sklearn_epoch(work, x, y):
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")
    adam = work.optimizer == "adam"
    net = MLPClassifier(
        work.widths[1:-1],
        solver="adam" if adam else "sgd",
        batch_size=work.batch,
        alpha=0,
        learning_rate_init=1e-3,
        nesterovs_momentum=False,
        max_iter=1,
        warm_start=True,
    )
    return lambda: net.fit(x, y)


def main():
    make_epoch = {
        "JAX": jax_epoch,
        "PyTorch": torch_epoch,
        "PyTorch autocast": partial(torch_epoch, autocast=True),
        "scikit-learn": sklearn_epoch,
    }[sys.argv[1]]
    work = epoch = None
    for line in sys.stdin:
        request = json.loads(line)
        if Workload(**request["workload"]) != work:
            work = Workload(**request["workload"])
            epoch = make_epoch(work, *random_rows(work))
            epoch()  # compiles and warms up
        times = []
        while sum(times) < request["seconds"]:
            start = time.perf_counter()
            epoch()
            times.append(time.perf_counter() - start)
        print(work.rows / statistics.median(times), flush=True)


if __name__ == "__main__":
    main()
