"""Makes the benchmarks' files.

usage: inputs.py idx FOLDER WORKLOAD_JSON | inputs.py KIND FILE SIZE
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np

from workloads import Workload


def random_rows(work):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((work.rows, work.widths[0]), dtype=np.float32)
    return x, rng.integers(0, work.widths[-1], work.rows).astype(np.int32)


def write_idx(folder, work):
    x, y = random_rows(work)
    for name, code, array in (("images", 0x0D, x.astype(">f4")), ("labels", 0x0C, y.astype(">i4"))):
        header = bytes([0, 0, code, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape)
        (folder / name).write_bytes(header + array.tobytes())


def mixed_table(rows):
    """Ten numbers and five categories, about 100 bytes a row."""
    import pandas as pd

    rng = np.random.default_rng(1)
    columns = {f"real{i}": rng.normal(0, 10**i, rows).round(5 - i) for i in range(6)}
    columns |= {f"count{i}": rng.integers(0, 10 ** (i + 1), rows) for i in range(4)}
    for i, count in enumerate((2, 3, 5, 8, 12)):
        words = np.array([f"{'abcde'[i]}_kind{j}" for j in range(count)])
        columns[f"category{i}"] = words[rng.integers(0, count, rows)]
    columns["label"] = np.where(columns["real0"] + rng.normal(0, 1, rows) > 0, "yes", "no")
    return pd.DataFrame(columns)


def pixel_table(rows):
    """784 bytes a row, half of them zero, as in Fashion-MNIST."""
    import pandas as pd

    rng = np.random.default_rng(1)
    pixels = rng.integers(0, 256, (rows, 784), dtype=np.uint8) * (rng.random((rows, 784)) < 0.5)
    return pd.DataFrame(pixels).add_prefix("pixel").assign(label=rng.integers(0, 10, rows))


def signal_table(rows):
    """128 numbers and a label that can be learned from them."""
    import pandas as pd

    x = np.random.default_rng(1).normal(size=(rows, 128)).round(5)
    return pd.DataFrame(x).add_prefix("x").assign(label=(x[:, 0] * x[:, 1] + x[:, 2:6].sum(1) > 0).astype(int))


def code_table(categories: int) -> object:
    """400,000 rows of one code and four numbers."""
    import pandas as pd

    rng = np.random.default_rng(1)
    x = rng.normal(size=(400_000, 4)).round(3)
    codes = np.char.add("c", rng.integers(0, categories, len(x)).astype(str))
    return pd.DataFrame(x).add_prefix("x").assign(code=codes, label=(x[:, 0] > 0).astype(int))


def text_table(rows: int) -> object:
    """Thirty made-up words a row, as frequent as Zipf's law has them; each leans to one label."""
    import pandas as pd

    rng = np.random.default_rng(1)
    words = np.array(["".join(rng.choice(list("abcdefghijklmnop"), rng.integers(2, 9))) for _ in range(20_000)])
    shares = 1 / np.arange(1, len(words) + 1)
    drawn = rng.choice(len(words), (rows, 30), p=shares / shares.sum())
    leaning = rng.normal(size=len(words))[drawn].sum(1)
    return pd.DataFrame({"text": [" ".join(words[row]) for row in drawn], "label": (leaning > np.median(leaning)).astype(int)})


def interaction_table(rows: int) -> object:
    """Twenty numbers, of which some act on the target in twos and threes."""
    import pandas as pd

    x = np.random.default_rng(1).uniform(-1, 1, (rows, 20)).round(4)
    y = 3 * x[:, :3].prod(1) + np.sin(3 * x[:, 3] * x[:, 4]) + np.tanh(x[:, 5:12].sum(1)) + x[:, 12:15].max(1)
    return pd.DataFrame(x).add_prefix("x").assign(label=y.round(4))


if __name__ == "__main__":
    kind, path, size = sys.argv[1:]
    if kind == "idx":
        write_idx(Path(path), Workload(**json.loads(size)))
    else:
        tables = {"mixed": mixed_table, "pixels": pixel_table, "signal": signal_table}
        tables |= {"codes": code_table, "texts": text_table, "interactions": interaction_table}
        tables[kind](int(size)).to_csv(path, index=False)
