"""A value keeps its meaning from every source that has types."""

import datetime
import decimal
import json
import subprocess
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import vnet

Command = Callable[..., subprocess.CompletedProcess[str]]
ROWS = 120
QUICK = {"train": {"epochs": 1}}


def regressor() -> vnet.Regressor:
    return vnet.Regressor(config=QUICK, fast=True, random_state=1, n_jobs=1)


def tensors_of(file: str) -> bytes:
    """All that follows a safetensors file's header."""
    content = Path(file).read_bytes()
    return content[8 + int.from_bytes(content[:8], "little") :]


def features_of(command: Command, data: str) -> dict[str, Any]:
    about = json.loads(command("check", "--data", data, "--target", "y", "--json").stdout)
    return {feature["name"]: feature for feature in about["features"]}


def random_columns(seed: int) -> dict[str, list[Any]]:
    """Some of all kinds of column, in a random order and with random gaps."""
    random = np.random.default_rng(seed)
    start = datetime.datetime(1965, 3, 1)
    makers: dict[str, Callable[[int], Any]] = {
        "real": lambda n: n / 997,
        "three decimals": lambda n: 1 + n / 1000,
        "count": lambda n: n % 19 - 4,
        "long code": lambda n: 2**62 + n % 5,
        "word": lambda n: ("red", "Grün", "a word of more than twelve bytes")[n % 3],
        "flag": lambda n: n % 2 == 0,
        "day": lambda n: (start + datetime.timedelta(days=n)).date(),
        "time": lambda n: start + datetime.timedelta(seconds=77_777 * n),
        "amount": lambda n: f"${n},000.50",
        "dose": lambda n: ("<0.5", "ND", f"{n}.5", f"{n}.25")[n % 4],
    }
    columns = {}
    for name in random.permutation(list(makers))[:7]:
        gap_share = random.choice([0, 0.1])
        columns[str(name)] = [
            None if random.random() < gap_share else makers[name](int(random.integers(1, 900)))
            for _ in range(ROWS)
        ]
    return columns | {"y": random.normal(size=ROWS).round(4).tolist()}


@pytest.mark.parametrize("seed", range(5))
def test_every_source_gives_the_same_tensors(command: Command, seed: int) -> None:
    columns = random_columns(seed)
    table = pa.table(columns)
    objects = pd.DataFrame(columns, dtype=object)
    objects.to_csv("t.csv", index=False)
    Path("t.jsonl").write_text(
        "".join(json.dumps(row, default=str) + "\n" for row in table.to_pylist())
    )
    pq.write_table(table, "t.parquet", row_group_size=50)
    flags = ("--target", "y", "--seed", "1", "--fast", "--epochs", "1", "--threads", "1")
    for file in ("t.csv", "t.jsonl", "t.parquet"):
        command("train", "--data", file, "--output", f"{file}.safetensors", *flags)
        assert tensors_of(f"{file}.safetensors") == tensors_of("t.csv.safetensors"), file

    X = table.drop_columns("y")
    frames = {
        "pyarrow": pa.concat_tables([X[:37], X[37:]]),
        "batch": X.to_batches()[0],
        "polars": pl.from_arrow(X),
        "pandas on Arrow": X.to_pandas(types_mapper=pd.ArrowDtype),
        "pandas nullable": X.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get),
        "pandas objects": objects.drop(columns="y"),
    }
    for kind, frame in frames.items():
        regressor().fit(frame, columns["y"]).save("frame.safetensors")
        assert tensors_of("frame.safetensors") == tensors_of("t.csv.safetensors"), kind


def test_parquets_logical_types_get_their_meaning(command: Command) -> None:
    def cycled(values: list[Any], kind: pa.DataType | None = None) -> pa.Array:
        return pa.array([values[i % len(values)] for i in range(ROWS)], kind)

    ids = [uuid.UUID(int=7), uuid.UUID(int=2**127)]
    table = pa.table(
        {
            "y": [i % 7 / 2 for i in range(ROWS)],
            "half": pa.array(np.resize(np.array([-1.5, 0.25], np.float16), ROWS)),
            "wide": cycled(
                [decimal.Decimal("-0.05"), decimal.Decimal("12.50")], pa.decimal256(50, 2)
            ),
            "unsigned": cycled([1, 255], pa.uint8()),
            "lasts": cycled([datetime.timedelta(0, 1.5), datetime.timedelta(1)], pa.duration("ms")),
            "clock": cycled([datetime.time(6), datetime.time(18)], pa.time32("ms")),
            "id": cycled([one.bytes for one in ids], pa.uuid()),
            "ends": cycled([datetime.datetime(1970, 1, 3), datetime.datetime(9999, 12, 31)]),
        }
    )
    pq.write_table(table, "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    features = features_of(command, "t.parquet")
    assert features["id"]["categories"] == [str(one) for one in ids]
    assert features["ends"]["range"] == [2, 2_932_896]
    pq.write_table(table, "t.parquet")
    features = features_of(command, "t.parquet")
    assert [features[name]["range"] for name in ("half", "wide", "unsigned", "lasts", "clock")] == [
        [-1.5, 0.25],
        [-0.05, 12.5],
        [1, 255],
        [1.5, 86_400],
        [0.25, 0.75],
    ]


def test_enums_are_categories_and_intervals_are_named(command: Command) -> None:
    import duckdb

    duckdb.sql(
        "select (i % 7 / 2)::double as y, (['1', '2'])[1 + i % 2]::enum('1', '2') as grade, "
        f"to_days(i::int) as span from range({ROWS}) t(i)"
    ).write_parquet("t.parquet")
    assert features_of(command, "t.parquet")["grade"]["categories"] == ["1", "2"]
    assert '"span"' in command("check", "--data", "t.parquet", "--target", "y").stderr
    spans = pa.array([(1, 2, 3)] * ROWS, pa.month_day_nano_interval())
    with pytest.raises(vnet.Error, match='"span" is of the type interval'):
        regressor().fit(pa.table({"span": spans}), np.arange(ROWS) % 7)


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "D", "h"])
def test_periods_are_the_same_from_a_frame_and_from_parquet(
    command: Command, frequency: str
) -> None:
    periods = pd.period_range("1965-01-01", periods=12, freq=frequency)
    frame = pd.DataFrame({"when": periods[np.arange(ROWS) % 12], "y": np.arange(ROWS) % 7 / 2})
    frame.to_parquet("t.parquet")
    frame.to_csv("t.csv", index=False)
    assert features_of(command, "t.parquet") == features_of(command, "t.csv")
    model = regressor().fit(frame[["when"]], frame.y)
    assert (model.predict(pq.read_table("t.parquet")) == model.predict(frame)).all()


def test_folders_name_a_column_and_a_shard_may_have_only_nulls(command: Command) -> None:
    days = [datetime.date(2024, 1, 1 + i % 28) for i in range(ROWS)]
    for folder, day in (("a%2Fb", pa.nulls(ROWS)), ("south", pa.array(days))):
        Path(f"run=1/region={folder}").mkdir(parents=True)
        shard = pa.table({"day": day, "y": np.arange(ROWS) % 7 / 2})
        pq.write_table(shard, f"run=1/region={folder}/0.parquet")
    features = features_of(command, "run=1/*/*.parquet")
    assert list(features) == ["day", "region"]
    assert (features["day"]["kind"], features["region"]["categories"]) == ("date", ["a/b", "south"])
    command("train", "--data", "run=1/*/*.parquet", "--target", "y", "--epochs", "1", "--fast")
    command("predict", "--weights", "model.safetensors", "--data", "run=1/region=south/0.parquet")


@pytest.mark.parametrize(
    "labels",
    [
        ["10", "9"],
        ["NA", "EU"],
        ["True", "False"],
        ["1.0", "2.0"],
        [True, False],
        [1.0, 2.0],
        [2**62, 2**62 + 1],
    ],
)
def test_labels_come_back_as_they_were_after_a_save(labels: list[Any]) -> None:
    y = np.resize(np.array(labels), ROWS)
    vnet.Classifier(config=QUICK, fast=True).fit(np.arange(ROWS)[:, None] % 7, y).save(
        "m.safetensors"
    )
    loaded = vnet.load("m.safetensors")
    assert isinstance(loaded, vnet.Classifier)
    assert loaded.classes_.dtype == y.dtype
    assert loaded.classes_.tolist() == sorted(labels)


@pytest.mark.parametrize(
    "names", [["1", "2", "3"], ["2021", "2022", "2023"], [2021, 2022, 2023], [0, 1, 2]]
)
def test_columns_are_matched_by_their_names_whatever_they_are(names: list[Any]) -> None:
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), columns=names)
    model = regressor().fit(X, X[names[0]].to_numpy() + np.arange(ROWS) % 2)
    model.save("m.safetensors")
    for one in (model, vnet.load("m.safetensors")):
        assert (one.predict(X[names[::-1]]) == model.predict(X)).all()


def test_rows_are_paired_only_where_their_indices_agree(orders: pd.DataFrame) -> None:
    with pytest.raises(vnet.Error, match="index of y"):
        regressor().fit(orders[["mass"]].sort_values("mass"), orders.cost)


def test_masks_are_gaps() -> None:
    X = np.random.default_rng(0).normal(size=(ROWS, 2))
    y = np.arange(ROWS) % 7 / 2
    with pytest.warns(vnet.DataWarning, match="missing target"):
        model = regressor().fit(np.ma.masked_greater(X, 1), np.ma.masked_greater(y, 2.9))
    assert (
        model.predict(np.ma.masked_greater(X, 1)) == model.predict(np.where(X > 1, np.nan, X))
    ).all()


def test_a_zone_is_not_dropped_and_a_column_not_left_out_in_silence(orders: pd.DataFrame) -> None:
    X = orders[["placed"]].assign(name=[f"Person {i}" for i in range(len(orders))])
    with pytest.warns(vnet.DataWarning, match='"name"'):
        model = regressor().fit(X, orders.cost)
    in_tokyo = X.assign(placed=X.placed.dt.tz_convert("Asia/Tokyo"))
    assert (model.predict(in_tokyo) == model.predict(X)).all()
    with pytest.raises(vnet.Error, match="no time zone"):
        model.predict(X.assign(placed=X.placed.dt.tz_localize(None)))


@pytest.mark.parametrize("work", ["model.predict(X)", "model.fit(X, y)"])
def test_python_exits_while_a_daemon_thread_works(work: str) -> None:
    program = f"""
import threading, time, numpy, vnet
X = numpy.random.default_rng(0).normal(size=(300, 3))
y = X.sum(1)
model = vnet.Regressor(fast=True, n_jobs=1).fit(X, y)
def work():
    while True:
        {work}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [([False, True], "boolean"), ([1, 5], "Int8"), ([2**53, 2**53 + 1], "int64[pyarrow]")],
)
def test_nullable_labels_come_back_exactly(labels, dtype):
    X = pd.DataFrame({"x": np.linspace(-1, 1, 80) ** 3})
    y = pd.Series([labels[int(x > 0)] for x in X.x], dtype=dtype)
    model = vnet.Classifier(fast=True, random_state=1).fit(X, y)
    assert list(map(repr, model.classes_.tolist())) == list(map(repr, labels))
    assert model.score(X, y) == np.mean(model.predict(X) == np.array(y.tolist())) > 0.8
