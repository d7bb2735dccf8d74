"""configs/fashion-mnist.json as a tight PyTorch script.

usage: torch_fashion.py train|eval WEIGHTS
"""

import gzip
import sys

import numpy as np
import torch
from safetensors.torch import load_file, save_file


def read(part):
    def array(name, header):
        with gzip.open(f"/usr/share/datasets/fashion-mnist/{part}-{name}-ubyte.gz") as file:
            return torch.from_numpy(np.frombuffer(file.read(), np.uint8, offset=header).copy())

    return array("images-idx3", 16).view(-1, 784).float().div_(255), array("labels-idx1", 8).long()


@torch.no_grad()
def accuracy(x, y):
    return (net(x).argmax(1) == y).float().mean().item()


command, weights = sys.argv[1:]
net = torch.nn.Sequential(torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10))
if command == "train":
    x, y = read("train")
    optimizer = torch.optim.SGD(net.parameters(), 0.05, momentum=0.9, fused=True)
    step = 0
    for _ in range(10):
        for rows in torch.randperm(54000).split(64):
            optimizer.param_groups[0]["lr"] = 0.05 / (1 + 0.0005 * step)
            optimizer.zero_grad()
            outputs = net(x.index_select(0, rows))
            torch.nn.functional.cross_entropy(outputs, y.index_select(0, rows)).backward()
            optimizer.step()
            step += 1
        print(accuracy(x[54000:], y[54000:]))
    save_file(net.state_dict(), weights)
else:
    net.load_state_dict(load_file(weights))
print(accuracy(*read("t10k")))
