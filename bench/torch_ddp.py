"""A workload in PyTorch's DistributedDataParallel on gloo, one thread a rank; prints samples per second.

usage: torchrun --nproc-per-node N torch_ddp.py WORKLOAD_JSON
"""

import json
import statistics
import sys
import time

import torch
from torch import distributed

from inputs import random_rows
from workloads import Workload

work = Workload(**json.loads(sys.argv[1]))
torch.set_num_threads(1)
distributed.init_process_group("gloo")
rank, ranks = distributed.get_rank(), distributed.get_world_size()
x, y = (torch.from_numpy(values[rank::ranks].copy()) for values in random_rows(work))
layers = [m for a, b in work.shapes for m in (torch.nn.Linear(a, b), torch.nn.ReLU())]
net = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(*layers[:-1]), gradient_as_bucket_view=True)
optimizer = torch.optim.Adam(net.parameters(), 1e-3, fused=True)

times = []
for _ in range(4):
    start = time.perf_counter()
    for rows in torch.randperm(len(x)).view(-1, work.batch // ranks):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(net(x[rows]), y[rows].long()).backward()
        optimizer.step()
    times.append(time.perf_counter() - start)
if rank == 0:
    print(work.rows / statistics.median(times[1:]))
distributed.destroy_process_group()
