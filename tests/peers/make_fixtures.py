"""Writes tests/fixtures/pytorch and sklearn-metrics.json. Run it only to add a case."""

import json
import warnings
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from sklearn import metrics
from torch import nn, optim
from torch.optim import lr_scheduler

from torch_networks import sequential

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
ROWS, INPUTS, BATCH, EPOCHS = 42, 5, 16, 8
STEPS = -(-ROWS // BATCH)
rng = np.random.default_rng(0)


def linear(width, bias=True):
    return {"type": "Linear", "out_features": width, "bias": bias}


def write_case(name, config, y, loss, make_optimizer, make_schedule=None, advance="epoch"):
    folder = FIXTURES / "pytorch" / name
    folder.mkdir(parents=True, exist_ok=True)
    x = rng.standard_normal((ROWS, INPUTS)).round(3)
    w = rng.integers(1, 4, ROWS) if "weight" in config.get("data", {}) else np.ones(ROWS)
    targets = [f"y{i}" for i in range(y.reshape(ROWS, -1).shape[1])]
    header = ",".join([f"x{i}" for i in range(INPUTS)] + ["w"] + targets)
    np.savetxt(folder / "data.csv", np.column_stack([x, w, y]), "%g", ",", header=header, comments="")
    config["data"] = {"train": "data.csv", "features": "x*", "target": targets, "scale": "none"} | config.get("data", {})
    config |= {"init_from": "start.safetensors", "train": {"epochs": EPOCHS, "batch_size": BATCH, "shuffle": False}}
    (folder / "config.json").write_text(json.dumps(config) + "\n")

    torch.manual_seed(0)
    net = sequential(config["layers"], INPUTS)
    save_file(net.state_dict(), folder / "start.safetensors")
    net.double()
    x, y, w = torch.tensor(x), torch.tensor(y), torch.tensor(w / w.mean())
    optimizer = make_optimizer(net.parameters())
    schedule = make_schedule and make_schedule(optimizer)
    epoch_loss = []
    for _ in range(EPOCHS):
        total = 0
        for rows in torch.arange(ROWS).split(BATCH):
            optimizer.zero_grad()
            value = (loss(net(x[rows]), y[rows]).reshape(len(rows), -1).mean(1) * w[rows]).mean()
            value.backward()
            if "clip_norm" in config["optimizer"]:
                nn.utils.clip_grad_norm_(net.parameters(), config["optimizer"]["clip_norm"])
            optimizer.step()
            total += value.item() * len(rows)
            if advance == "step":
                schedule.step()
        epoch_loss.append(total / ROWS)
        if schedule and advance != "step":
            schedule.step(*([epoch_loss[-1]] if advance == "loss" else []))
    tensors = {
        key: {"shape": list(value.shape), "values": value.flatten().numpy().round(7).tolist()}
        for key, value in net.state_dict().items()
        if value.is_floating_point()
    }
    expected = {"epoch_loss": epoch_loss, "final_loss": loss(net.eval()(x), y).mean().item(), "tensors": tensors}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


def write_training_cases():
    each = {"reduction": "none"}
    write_case(
        "batchnorm-gelu-adamw-cosine",
        {
            "layers": [linear(9, bias=False), "BatchNorm", "GELU", linear(3)],
            "loss": {"type": "CategoricalCrossEntropy", "label_smoothing": 0.1},
            "optimizer": {"type": "AdamW", "learning_rate": 0.02, "weight_decay": 0.1, "schedule": "cosine"},
        },
        rng.integers(0, 3, ROWS),
        nn.CrossEntropyLoss(label_smoothing=0.1, **each),
        lambda p: optim.AdamW(p, 0.02, eps=1e-7, weight_decay=0.1),
        lambda o: lr_scheduler.CosineAnnealingLR(o, EPOCHS * STEPS),
        advance="step",
    )
    write_case(
        "residual-layernorm-silu-nesterov-clip",
        {
            "layers": [linear(7), {"type": "Residual", "layers": ["LayerNorm", linear(9), "SiLU", linear(7)]}, linear(2)],
            "loss": {"type": "Huber", "delta": 0.5},
            "optimizer": {"learning_rate": 0.1, "momentum": 0.9, "nesterov": True, "weight_decay": 0.01, "clip_norm": 0.25},
        },
        rng.standard_normal((ROWS, 2)).round(3),
        nn.HuberLoss(delta=0.5, **each),
        lambda p: optim.SGD(p, 0.1, momentum=0.9, nesterov=True, weight_decay=0.01),
    )
    write_case(
        "elu-multilabel-adam-step",
        {
            "layers": [linear(9), "ELU", linear(3)],
            "loss": "BinaryCrossEntropy",
            "optimizer": {"type": "Adam", "learning_rate": 0.05, "weight_decay": 0.01, "schedule": {"type": "step", "every": 3}},
        },
        rng.integers(0, 2, (ROWS, 3)).astype(float),
        nn.BCEWithLogitsLoss(**each),
        lambda p: optim.Adam(p, 0.05, eps=1e-7, weight_decay=0.01),
        lambda o: lr_scheduler.StepLR(o, 3),
    )
    write_case(
        "weighted-mae-exponential",
        {
            "data": {"weight": "w"},
            "layers": [linear(9), "Tanh", linear(1)],
            "loss": "MeanAbsoluteError",
            "optimizer": {"learning_rate": 0.1, "schedule": "exponential"},
        },
        rng.standard_normal((ROWS, 1)).round(3),
        nn.L1Loss(**each),
        lambda p: optim.SGD(p, 0.1),
        lambda o: lr_scheduler.ExponentialLR(o, 0.95),
    )
    write_case(
        "one-hot-plateau",
        {
            "layers": [linear(3)],
            "loss": "CategoricalCrossEntropy",
            "optimizer": {"type": "Adam", "learning_rate": 0.6, "schedule": {"type": "plateau", "patience": 0}},
        },
        np.eye(3)[rng.integers(0, 3, ROWS)],
        nn.CrossEntropyLoss(**each),
        lambda p: optim.Adam(p, 0.6, eps=1e-7),
        lambda o: lr_scheduler.ReduceLROnPlateau(o, patience=0),
        advance="loss",
    )


def class_case(y, classes):
    """Probabilities in eighths, so that many tie and all are exact in float."""
    p = rng.multinomial(8, np.ones(classes) / classes, len(y)) / 8
    two = classes == 2
    guess = (p[:, 1] >= 0.5).astype(int) if two else p.argmax(1)
    ranked = [1] if two else np.unique(y)
    scores = {"accuracy": metrics.accuracy_score(y, guess), "log_loss": metrics.log_loss(y, p, labels=range(classes))}
    for name in ("precision", "recall", "f1"):
        scores[name] = getattr(metrics, f"{name}_score")(y, guess, average="binary" if two else "macro")
    scores["auc"] = np.mean([metrics.roc_auc_score(y == i, p[:, i]) for i in ranked])
    scores["average_precision"] = np.mean([metrics.average_precision_score(y == i, p[:, i]) for i in ranked])
    return "label", y[:, None], p, scores


def multi_label_case():
    y, p = rng.integers(0, 2, (20, 3)), rng.integers(1, 8, (20, 3)) / 8
    scores = {"accuracy": metrics.accuracy_score(y, p >= 0.5), "log_loss": metrics.log_loss(y.ravel(), p.ravel())}
    for name in ("precision", "recall", "f1"):
        scores[name] = getattr(metrics, f"{name}_score")(y, p >= 0.5, average="macro")
    scores |= {"auc": metrics.roc_auc_score(y, p), "average_precision": metrics.average_precision_score(y, p)}
    return "multi_label", y, p, scores


def value_case(y):
    p = (y + rng.standard_normal(y.shape)).round(2)
    named = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    return "values", y, p, {name: metric(y, p) for name, metric in named.items()}


def write_metric_cases():
    warnings.simplefilter("ignore")
    cases = {
        "two classes": class_case(rng.integers(0, 2, 30), 2),
        "no positive row": class_case(np.zeros(8, int), 2),
        "four classes": class_case(rng.integers(0, 4, 30), 4),
        "absent classes": class_case(rng.integers(1, 3, 6), 9),
        "multi-label": multi_label_case(),
        "two outputs": value_case(rng.normal(0, 3, (12, 2)).round(2)),
        "constant target": value_case(np.ones((5, 1))),
        "one row": value_case(np.ones((1, 1))),
    }
    lines = []
    for name, (form, y, p, scores) in cases.items():
        scores = {key: None if np.isnan(value) else float(value) for key, value in scores.items()}
        entry = {"form": form, "truth": y.tolist(), "predictions": p.tolist(), "metrics": scores}
        lines.append(f"{json.dumps(name)}: {json.dumps(entry)}")
    (FIXTURES / "sklearn-metrics.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


write_training_cases()
write_metric_cases()
