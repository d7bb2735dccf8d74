"""A config's layers as a PyTorch nn.Sequential."""

from torch import nn


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def build(layers, width):
    """The modules, and the width that they give."""
    modules = []
    for layer in ({"type": entry} if isinstance(entry, str) else entry for entry in layers):
        kind = layer["type"]
        if kind == "Linear":
            modules.append(nn.Linear(width, layer["out_features"], layer.get("bias", True)))
            width = layer["out_features"]
        elif kind == "Residual":
            modules.append(Residual(*build(layer["layers"], width)[0]))
        elif kind in ("BatchNorm", "LayerNorm"):
            modules.append((nn.BatchNorm1d if kind == "BatchNorm" else nn.LayerNorm)(width))
        else:
            modules.append(getattr(nn, kind)())
    return modules, width


def sequential(layers, width):
    return nn.Sequential(*build(layers, width)[0])
