import datetime
import decimal
import json

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 300


@pytest.fixture(params=["package", "program"])
def launcher(request, launcher, program):
    return program if request.param == "program" else launcher


def typed_table():
    start = datetime.datetime(1960, 1, 1)
    moments = [start + datetime.timedelta(seconds=7_654_321 * i) for i in range(ROWS)]
    columns = {
        "y": [i % 7 + i % 3 / 2 for i in range(ROWS)],
        "small": pa.array([None if i % 9 == 0 else i % 7 for i in range(ROWS)], pa.int8()),
        "price": [decimal.Decimal(i % 31) / 4 for i in range(ROWS)],
        "kind": pa.array(["a", "b", None] * (ROWS // 3)).dictionary_encode(),
        "word": [
            ("red", None, " blue", "Red", "")[i % 5] if i < 200 else "late" for i in range(ROWS)
        ],
        "weight": [f"{i % 11} kg" for i in range(ROWS)],
        "share": [f"{i % 13}%" for i in range(ROWS)],
        "fee": [f"${i % 17}.50" for i in range(ROWS)],
        "flag": [i % 4 == 0 for i in range(ROWS)],
        "day": [moment.date() for moment in moments],
        "far": pa.array(
            [moment.replace(year=9999 - i % 4, day=1) for i, moment in enumerate(moments)],
            pa.timestamp("ms", "UTC"),
        ),
    }
    for unit, zone in [("s", None), ("ms", "Asia/Tokyo"), ("us", "-03:30"), ("ns", "UTC")]:
        columns[f"at_{unit}"] = pa.array(moments, pa.timestamp(unit, zone))
    return pa.table(columns)


def write_csv(table):
    naive = [
        field.with_type(pa.timestamp(field.type.unit))
        if pa.types.is_timestamp(field.type)
        else field
        for field in table.schema
    ]
    rows = table.cast(pa.schema(naive)).to_pylist()
    with open("t.csv", "w") as file:
        print(*table.column_names, sep=",", file=file)
        for row in rows:
            print(*("" if value is None else value for value in row.values()), sep=",", file=file)


WRITERS = {
    "pyarrow": lambda table, codec: pq.write_table(
        table, "t.parquet", compression=codec, row_group_size=64
    ),
    "plain pyarrow": lambda table, codec: pq.write_table(
        table, "t.parquet", compression=codec, use_dictionary=False
    ),
    "polars": lambda table, codec: pl.from_arrow(
        table.set_column(13, "at_us", table["at_us"].cast(pa.timestamp("us", "UTC")))
    ).write_parquet("t.parquet", compression=codec),
    "duckdb": lambda table, codec: duckdb.from_arrow(table).write_parquet(
        "t.parquet", compression=codec
    ),
}


@pytest.mark.parametrize("codec", ["snappy", "zstd"])
@pytest.mark.parametrize("writer", WRITERS)
def test_typed_columns_mean_what_they_do_in_csv(command, writer, codec):
    table = typed_table()
    write_csv(table)
    WRITERS[writer](table, codec)
    predictions = []
    for file in ("t.csv", "t.parquet"):
        command("train", "--data", file, "--target", "y", "--seed", "1", "--epochs", "2", "--fast")
        predictions.append(
            command(
                "predict",
                "--weights",
                "model.safetensors",
                "--data",
                file,
                "--keep",
                "kind",
                "--keep",
                "weight",
            ).stdout
        )
    assert predictions[0] == predictions[1]


def test_codes_stay_text_and_nested_columns_are_left_out(command):
    table = typed_table().select(["y", "small"])
    table = table.append_column("zip", [[str(10115 + i % 5) for i in range(ROWS)]])
    table = table.add_column(0, "tags", [[{"a": [1], "b": 2}] * ROWS])
    table = table.append_column("id", [[2**62 + i for i in range(ROWS)]])
    pq.write_table(table, "t.parquet")
    trained = command(
        "train", "--data", "t.parquet", "--target", "y", "--ignore", "id", "--epochs", "1"
    )
    assert 'nested or binary: "tags"' in trained.stderr
    features = json.loads(command("inspect", "model.safetensors", "--json").stdout)["features"]
    assert {feature["name"]: feature["kind"] for feature in features} == {
        "small": "number",
        "zip": "category",
    }
    kept = command(
        "predict", "--weights", "model.safetensors", "--data", "t.parquet", "--keep", "id"
    ).stdout
    assert kept.splitlines()[2].startswith(f"{2**62 + 1},")


def test_a_file_beyond_memory_is_streamed(command):
    rows = 1_500_000
    duckdb.sql(
        "select i % 10 as a, i % 7 as b, i % 13 as c, i % 17 as d, "
        f"i % 10 + i % 7 / 2 as y from range({rows}) t(i)"
    ).write_parquet("t.parquet")
    with open("linear.json", "w") as file:
        json.dump(
            {
                "layers": [{"type": "Linear", "out_features": 1}],
                "train": {"epochs": 1, "batch_size": 512},
            },
            file,
        )
    trained = command(
        "train",
        "--config",
        "linear.json",
        "--data",
        "t.parquet",
        "--target",
        "y",
        "--memory-limit",
        "64M",
        "--require",
        "train_r2>0.99",
    )
    assert "does not fit in memory" in trained.stderr


def test_a_damaged_file_is_a_bad_file(command, tmp_path):
    pq.write_table(typed_table(), "t.parquet", write_page_checksum=True)
    whole = (tmp_path / "t.parquet").read_bytes()
    for damaged in (whole[:-20], whole[:40] + bytes(64) + whole[104:], b""):
        (tmp_path / "t.parquet").write_bytes(damaged)
        assert (
            "cannot be read as Parquet"
            in command("check", "--data", "t.parquet", "--target", "y", code=3).stderr
        )
