import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vnet


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def launcher():
    return [sys.executable, "-m", "vnet"]


@pytest.fixture
def program():
    """The one that was built beside the package, which reads Parquet with its own module.

    An installed wheel has only the package's command.
    """
    built = Path(vnet.__file__).parents[2] / "vnet"
    return [built] if built.is_file() else [sys.executable, "-m", "vnet"]


@pytest.fixture
def command(launcher):
    def run(*words, code=0):
        ran = subprocess.run([*launcher, *words], capture_output=True, text=True)
        assert ran.returncode == code, ran.stderr
        return ran

    return run


@pytest.fixture
def orders():
    """Every kind of column, with gaps. `late` and `cost` follow from them."""
    random = np.random.default_rng(0)
    rows = 400
    frame = pd.DataFrame(
        {
            "mass": random.normal(5, 2, rows).round(2),
            "items": pd.array(random.integers(1, 9, rows), dtype="Int64"),
            "depot": pd.Categorical(random.choice(["north", "south", "Zürich"], rows)),
            "carrier": random.choice(["road", "rail"], rows),
            "fragile": pd.array(random.random(rows) < 0.3, dtype="boolean"),
            "placed": pd.Timestamp("2024-01-01", tz="UTC")
            + pd.to_timedelta(random.integers(0, 10**7, rows), unit="s"),
        }
    )
    cost = 3 * frame["mass"] + 5 * (frame["depot"] == "south") + random.normal(0, 1, rows)
    frame = frame.mask(random.random(frame.shape) < 0.03)
    return frame.assign(cost=cost.round(2), late=np.where(cost > 17, "yes", "no"))
