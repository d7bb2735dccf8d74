"""Muon trains the weights that torch.optim.Muon does, as far as that one's bfloat16 allows."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

VNET = Path(__file__).resolve().parents[2] / "build" / "vnet"
STEPS = 10

rows = np.random.default_rng(0).normal(size=(256, 13)).astype(np.float32)
widths = [(12, 40), (40, 40), (40, 16), (16, 1)]
layers = [entry for _, out in widths for entry in ({"type": "Linear", "out_features": out}, "Tanh")]
with tempfile.TemporaryDirectory() as folder:
    np.save(f"{folder}/rows.npy", rows)

    def weights_after(epochs):
        settings = [
            f"layers={json.dumps(layers[:-1])}",
            "optimizer=Muon",
            "data.scale=none",
            "train.batch_size=full",
        ]
        command = [VNET, "train", "--data", "rows.npy", "--target", "-1", "--seed", "1", "--quiet"]
        command += ["--epochs", str(epochs), *(f"--set={setting}" for setting in settings)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return load_file(f"{folder}/model.safetensors")

    first, ours = weights_after(0), weights_after(STEPS)

modules = [module for size in widths for module in (torch.nn.Linear(*size), torch.nn.Tanh())]
net = torch.nn.Sequential(*modules[:-1])
net.load_state_dict(first)
hidden = ["0.weight", "2.weight", "4.weight"]
tensors = dict(net.named_parameters())
optimizers = [
    torch.optim.Muon([tensors[name] for name in hidden], lr=0.02),
    torch.optim.AdamW(
        [tensors[name] for name in tensors if name not in hidden], eps=1e-7, weight_decay=0.1
    ),
]
table = torch.tensor(rows)
for _ in range(STEPS):
    net.zero_grad()
    torch.nn.functional.mse_loss(net(table[:, :-1]), table[:, -1:]).backward()
    for optimizer in optimizers:
        optimizer.step()

for name in hidden:
    theirs = tensors[name].detach()
    share = float((ours[name] - theirs).norm() / (theirs - first[name]).norm())
    print(f"after {STEPS} steps, {name} differs from PyTorch's by {share:.1%} of the way it moved")
    assert share < 0.1
