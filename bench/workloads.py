"""The networks that are timed."""

from dataclasses import dataclass


@dataclass
class Workload:
    widths: list
    batch: int
    optimizer: str  # "adam" or "momentum"
    rows: int

    def __post_init__(self):
        self.rows -= self.rows % self.batch  # JAX compiles one shape of batch

    def __str__(self):
        return f"{'-'.join(map(str, self.widths))}, batch {self.batch}"

    @property
    def shapes(self):
        return list(zip(self.widths, self.widths[1:]))

    @property
    def flops_per_sample(self):
        sizes = [a * b for a, b in self.shapes]
        return 6 * sum(sizes) - 2 * sizes[0]  # the first layer needs no input gradient

    def config(self, between=("ReLU",)):
        layers = [x for n in self.widths[1:] for x in ({"type": "DenseLayer", "n_neurons": n}, *between)]
        momentum = {"type": "SGD", "learning_rate": 0.001, "momentum": 0.9}
        return {
            "seed": 1,
            "data": {"scale": "none"},
            "layers": layers[: -len(between)],
            "loss": "CategoricalCrossEntropy",
            "optimizer": "Adam" if self.optimizer == "adam" else momentum,
            "train": {"batch_size": self.batch},
            "metrics": ["accuracy"],
        }


REFERENCE = {
    "tiny": Workload([32, 64, 64, 2], 32, "adam", 60000),
    "seed": Workload([784, 128, 10], 64, "momentum", 60000),
    "table": Workload([128, 256, 256, 256, 2], 256, "adam", 60000),
    "wide": Workload([784, 1024, 1024, 10], 512, "adam", 20480),
}

OTHER_SHAPES = [
    Workload([32, 64, 64, 2], 1, "adam", 2000),
    Workload([784, 128, 10], 1, "momentum", 2000),
    Workload([256, 512, 512, 10], 1, "momentum", 400),
    Workload([256, 512, 512, 10], 5, "adam", 1000),
    Workload([33, 67, 65, 3], 33, "adam", 20000),
    Workload([5, 1000, 3], 100, "adam", 20000),
    Workload([2000, 17, 2], 50, "momentum", 5000),
    Workload([100, 300, 100, 10], 1000, "adam", 20000),
    Workload([127, 255, 255, 255, 2], 255, "adam", 20000),
    Workload([128, 256, 256, 256, 2], 256, "adam", 20000),
    Workload([129, 257, 257, 257, 2], 257, "adam", 20000),
]
