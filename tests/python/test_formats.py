import datetime
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import vnet

FIXTURES = Path(__file__).parent.parent / "fixtures"
NAMES = ["day", "moment", "size", "code", "town", "remark", "paid", "y"]


@pytest.fixture(params=["package", "program"])
def launcher(request, launcher, program):
    return program if request.param == "program" else launcher


def table_rows():
    """Dates, gaps, codes and text. The fixture libreoffice.xlsx holds the same."""
    words = ["late", "broken", "fine", "kind", "slow", "Größe", "a & <b>", "parcel", "box"]
    return [
        [
            datetime.datetime(2023, 1, 1) + datetime.timedelta(days=i * 37 % 400),
            datetime.datetime(1999, 12, 25) + datetime.timedelta(seconds=i * 7919 * 61 % 10**7),
            None if i % 11 == 0 else i * 13 % 47 / 10,
            f"0{i % 7}1",
            [None, "Zürich", 'the "Bay", north', "Oslo"][i % 4],
            " ".join(words[(i * (k + 2) + i // 9 * k) % 9] for k in range(7)),
            i % 3 == 0,
            i * 29 % 53 / 4,
        ]
        for i in range(120)
    ]


def write_csv(name):
    pd.DataFrame(table_rows(), columns=NAMES).to_csv(name, index=False)


def write_zip(name):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("t.csv", "export/t.csv")
        archive.writestr("README.txt", "About this table")
        archive.writestr("__MACOSX/export/._t.csv", "\0\5")


def write_json(name):
    rows = [dict(zip(NAMES, row, strict=True)) for row in table_rows()]
    Path(name).write_text(json.dumps(rows, indent=2, default=str))


def frame_writer(orient, **options):
    def write(name):
        frame = pd.DataFrame(table_rows(), columns=NAMES).astype({"day": str, "moment": str})
        frame.to_json(name, orient=orient, **options)

    return write


def write_with_moved_parts(name):
    """Only the relationships say where the parts are, and they spell them in another case."""
    write_with_xlsxwriter("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile(name, "w") as new:
        for part in old.namelist():
            content = old.read(part).replace(b'"xl/', b'"book/')
            new.writestr(part.replace("xl/", "Book/").replace("shared", "SHARED"), content)


def write_with_far_remarks(name):
    with xlsxwriter.Workbook(name, {"default_date_format": "d/m/yy h:mm"}) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([NAMES, *table_rows()]):
            sheet.write_row(i, 0, row)
        sheet.write("XFD5", "check this")


def write_with_openpyxl(name, epoch=None):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    book.active.append(["These notes are no table."])
    sheet = book.create_sheet("Orders")
    for row in [["Orders of the year"], [], NAMES, *table_rows()]:
        sheet.append(row)
    book.save(name)


def write_with_xlsxwriter(name, **options):
    with xlsxwriter.Workbook(name, {"default_date_format": "d/m/yy h:mm", **options}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, NAMES)
        for i, row in enumerate(table_rows(), 1):
            sheet.write_row(i, 0, row)
            sheet.write_formula(i, 2, "=A1", None, "#N/A" if row[2] is None else row[2])


def tensors(command, *flags):
    command("train", "--fast", "--epochs", "2", "--seed", "1", "--output", "m", *flags)
    content = Path("m").read_bytes()
    return content[8 + int.from_bytes(content[:8], "little") :]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.zip", write_zip),
        ("t.json", write_json),
        ("t.json", frame_writer("columns")),
        ("t.json.gz", frame_writer("index", indent=2)),
        ("t.json", frame_writer("split")),
        ("t.json", frame_writer("table", index=False, indent=1)),
        ("t.xlsx", write_with_moved_parts),
        ("t.xlsx", write_with_far_remarks),
        ("t.xlsx", write_with_openpyxl),
        ("t.xlsx", lambda name: write_with_openpyxl(name, CALENDAR_MAC_1904)),
        ("t.xlsx", write_with_xlsxwriter),
        ("t.xlsx", lambda name: write_with_xlsxwriter(name, date_1904=True, constant_memory=True)),
        (str(FIXTURES / "libreoffice.xlsx"), lambda name: None),
    ],
)
def test_every_format_gives_the_tensors_of_csv(command, name, write):
    write_csv("t.csv")
    write(name)
    flags = ["--target", "y", "--text", "remark", "--set", "data.split=random", "--data"]
    assert tensors(command, *flags, name) == tensors(command, *flags, "t.csv")


def test_of_several_sheets_one_is_chosen_or_all_are_named(command):
    frame = pd.DataFrame(table_rows(), columns=NAMES)[["size", "town", "y"]]
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as book:
        frame.drop(columns="y").to_excel(book, sheet_name="New", index=False)
        frame.to_excel(book, sheet_name="North", index=False)
        frame[:60].to_excel(book, sheet_name="South", index=False)
    check = ["check", "--data", "t.xlsx", "--target", "y", "--json"]
    assert '"North", "South"' in command(*check, code=2).stderr
    for sheet in ("South", "3"):
        assert json.loads(command(*check, "--set", f"data.sheet={sheet}").stdout)["rows"] == 60


@pytest.mark.parametrize("start", ["```json", "// exported on Monday"])
def test_a_json_file_that_starts_with_something_else_is_not_taken_for_csv(command, start):
    write_json("t.json")
    Path("t.json").write_text(start + "\n" + Path("t.json").read_text())
    write_csv("t.csv")
    tensors(command, "--data", "t.csv", "--target", "y", "--set", "data.split=random")
    for words in (["check", "--target", "y"], ["predict", "--weights", "m"]):
        assert "line 1: the JSON is not valid" in command(*words, "--data", "t.json", code=3).stderr


def test_numbers_that_a_sheet_stores_as_text(command):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 60, (300, 3)), columns=[*"aby"])
    frame.to_csv("t.csv", index=False)
    frame.astype(str).to_excel("all.xlsx", index=False)
    frame.astype({"y": str}).to_excel("target.xlsx", index=False)
    flags = ["--target", "y", "--data"]
    expected = tensors(command, *flags, "t.csv")
    assert tensors(command, *flags, "all.xlsx") == expected
    assert "stored as text" in command("check", *flags, "target.xlsx", code=2).stderr
    assert tensors(command, *flags, "target.xlsx", "--task", "regression") == expected


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<f2", "i1", ">u2", "<i8"])
def test_arrays_of_any_type_and_order_give_the_tensors_of_csv(command, dtype):
    table = np.random.default_rng(0).integers(0, 100, (200, 4))
    np.savetxt("t.csv", table, "%d", ",")
    typed = np.asfortranarray(table.astype(dtype))
    np.save("t.npy", typed)
    np.save("x.npy", np.ascontiguousarray(typed[:, :3]))
    np.save("y.npy", typed[:, 3])
    np.savez_compressed("t.npz", x=typed[:, :3], y=typed[:, 3])
    expected = tensors(command, "--data", "t.csv", "--target", "-1")
    assert tensors(command, "--data", "t.npy", "--target", "-1") == expected
    assert tensors(command, "--data", "x.npy", "--labels", "y.npy") == expected
    assert tensors(command, "--data", "t.npz") == expected


@pytest.mark.parametrize("marker", [-99.9, 1e20, -3.4028235e38])
def test_a_marker_of_gaps_is_found_among_single_floats(command, marker):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 99, (200, 3)) / 4, columns=[*"aby"])
    frame.loc[::7, "a"] = marker
    frame.to_csv("t.csv", index=False)
    single = frame.astype("float32")
    single.to_parquet("t.parquet")
    single.astype("float64").to_csv("widened.csv", index=False)
    np.savez("t.npz", **single)
    flags = ["--target", "y", "--set", f"data.missing=[{marker}]", "--data"]
    expected = tensors(command, *flags, "t.csv")
    for name in ("t.parquet", "widened.csv", "t.npz"):
        assert tensors(command, *flags, name) == expected
    model = vnet.load("m")
    assert np.array_equal(model.predict(single), model.predict(frame.replace(marker, np.nan)))


def checked(command, name, *flags, code=0):
    done = command("check", "--data", name, "--target", "y", "--fast", "--json", *flags, code=code)
    return done.stderr if code else json.loads(done.stdout)


def ranges(command, name):
    return {one["name"]: one.get("range") for one in checked(command, name)["features"]}


def predictions(command, name):
    done = command("predict", "--weights", "m", "--data", name, "--json")
    return [row["prediction"] for row in json.loads(done.stdout)["predictions"]]


def write_sheet(name, rows, formats=()):
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet()
        for i, code in enumerate(formats):
            sheet.set_column(i, i, None, book.add_format({"num_format": code}))
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)


def test_a_frame_of_json_keeps_its_labels_and_its_side(command):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 30))).add_prefix("x")
    wide = wide.rename(columns={"x0": "y"})
    for orient in ("columns", "index"):
        wide.to_json("t.json", orient=orient)
        assert checked(command, "t.json")["rows"] == 12
    wide.to_json("t.json", orient="values")
    assert command("check", "--data", "t.json", "--target", "1").stdout.count("12 training rows")
    wide.index = pd.date_range("2024-01-01", periods=12).astype(str)
    for orient in ("columns", "split"):
        wide.to_json("t.json", orient=orient)
        assert checked(command, "t.json")["columns"][0]["kind"] == "date"
    Path("t.json").write_text('{"columns": ["x", "y"], "data": [[1, 2], [3]]}')
    assert "row 2: it lacks a value" in checked(command, "t.json", code=3)


def test_a_merged_cell_counts_for_each_of_its_rows(command):
    frame = pd.DataFrame({"zone": np.repeat([*"abc"], 200), "shop": np.arange(600) // 7 % 5})
    frame["y"] = np.arange(600) * 37 % 101 / 4
    frame.to_csv("t.csv", index=False)
    frame.set_index(["zone", "shop"]).to_excel("t.xlsx")
    flags = ["--target", "y", "--data"]
    assert tensors(command, *flags, "t.xlsx") == tensors(command, *flags, "t.csv")


def test_a_percentage_is_the_same_in_a_sheet_and_in_its_export(command):
    percents = np.arange(200) * 7 % 60 + 0.5
    Path("t.csv").write_text("rate,y\n" + "".join(f"{p}%,{p * p % 9}\n" for p in percents))
    write_sheet("t.xlsx", [["rate", "y"], *([p / 100, p * p % 9] for p in percents)], ["0.0%"])
    flags = ["--target", "y", "--data"]
    assert tensors(command, *flags, "t.csv") == tensors(command, *flags, "t.xlsx")
    assert predictions(command, "t.xlsx") == predictions(command, "t.csv")

    pd.read_excel("t.xlsx").to_csv("shares.csv", index=False)
    tensors(command, *flags, "shares.csv")
    assert predictions(command, "t.xlsx") == pytest.approx(predictions(command, "shares.csv"))


def test_elapsed_times_are_seconds_and_times_of_day_are_dates(command):
    rows = [[i / 100, i / 8640, i / 100, np.sin(i / 9)] for i in np.arange(130) * 17 % 50 + 1]
    write_sheet("t.xlsx", [["took", "lap", "at", "y"], *rows], ["[h]:mm", "mm:ss", "h:mm"])
    assert ranges(command, "t.xlsx") == {"took": [864, 43200], "lap": [10, 500], "at": [0.01, 0.5]}


def test_a_totals_row_is_skipped_if_it_is_declared_and_else_known_by_its_sum(command):
    rows = [["abc"[i % 3], i * 7 % 23 + 0.25, i * 5 % 31 + 0.5] for i in range(60)]
    total = sum(row[2] for row in rows)
    columns = [{"header": "kind", "total_string": "Razem"}, {"header": "x"}]
    columns.append({"header": "y", "total_function": "sum", "total_value": total})
    with xlsxwriter.Workbook("declared.xlsx") as book:
        table = {"data": rows, "total_row": True, "columns": columns}
        book.add_worksheet().add_table(0, 0, 61, 2, table)
    assert checked(command, "declared.xlsx")["rows"] == 60
    assert checked(command, "declared.xlsx", "--set", "data.skip_footer=1")["rows"] == 60

    write_sheet("plain.xlsx", [["kind", "x", "y"], *rows, ["Razem", 11.1, round(total) + 0.4]])
    assert '"y" is the sum of the others' in checked(command, "plain.xlsx", code=3)
    write_sheet("doubling.xlsx", [["x", "y"], *([i * 7 % 5, 2.0**i] for i in range(30))])
    assert checked(command, "doubling.xlsx")["rows"] == 30


def test_formulas_that_were_never_calculated_are_refused(command):
    rows = [[i * 7 % 23, "=A2+1", i * 5 % 31 / 2] for i in range(40)]
    write_sheet("dates.xlsx", [["x", "due", "y"], *rows], ["0", "yyyy-mm-dd"])
    assert "no value is stored with the formula" in checked(command, "dates.xlsx", code=3)
    write_sheet("t.xlsx", [["x", "y"], *(row[::2] for row in rows)])
    tensors(command, "--data", "t.xlsx", "--target", "y")
    write_sheet("one.xlsx", [["x"], ["=2*3"]])
    assert "formula" in command("predict", "--weights", "m", "--data", "one.xlsx", code=3).stderr


def test_a_cell_beside_the_table_is_passed_over_but_not_a_row_that_slipped(command):
    rows = [["x", "y"], *([i * 7 % 23, i * 5 % 31 / 2] for i in range(400))]
    write_sheet("t.xlsx", [*rows, [1, 2, None, "a remark"]])
    assert checked(command, "t.xlsx")["rows"] == 401
    for last in ([1, 2, 3], [None, None, None, 1, 2]):
        write_sheet("t.xlsx", [*rows, last])
        assert "to the right of the table" in checked(command, "t.xlsx", code=3)


@pytest.mark.parametrize(
    ("table", "other"),
    [("t.txt", "README.md"), ("t.tsv", "datapackage.json"), ("licences.csv", "LICENSE")],
)
def test_a_document_beside_the_table_of_a_zip_is_passed_over(command, table, other):
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr(other, '{\n  "name": "plots"\n}\n')
        archive.writestr(table, "x\ty\n" + "".join(f"{i % 7}\t{i % 9}.5\n" for i in range(30)))
    assert checked(command, "t.zip")["rows"] == 30


def test_one_hot_labels_are_named_by_their_own_columns(command):
    x = np.random.default_rng(0).normal(size=(90, 5))
    np.save("x.npy", x)
    np.save("y.npy", np.eye(3)[np.arange(90) % 3])
    done = command("check", "--data", "x.npy", "--labels", "y.npy", "--json")
    assert json.loads(done.stdout)["classes"] == ["y_1", "y_2", "y_3"]


def test_a_categorical_of_integers_in_parquet_stays_one(command):
    shops = np.array([3, 7, 12, 40, 41])[np.arange(100) * 3 % 5]
    frame = pd.DataFrame({"shop": pd.Categorical(shops), "n": shops, "y": np.arange(100) % 9 / 2})
    frame.to_parquet("t.parquet")
    kinds = {one["name"]: one["kind"] for one in checked(command, "t.parquet")["columns"]}
    assert (kinds["shop"], kinds["n"]) == ("category", "number")


def test_what_is_not_read_is_named(command):
    np.save("pickled.npy", np.array([{"a": 1}, None]))
    Path("old.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("content.xml", "<a/>")
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("a.csv", "x,y\n")
        archive.writestr("b.csv", "x,y\n")
    with zipfile.ZipFile("huge.zip", "w") as archive:
        archive.writestr("a.csv", "x,y\n")
        archive.filelist[0].file_size = 2**33
    for name, cause in [
        ("pickled.npy", "pickle"),
        ("old.xls", ".xls"),
        ("t.ods", ".ods workbook"),
        ("two.zip", '"a.csv"'),
        ("huge.zip", "4"),
    ]:
        assert cause in command("check", "--data", name, "--target", "y", code=3).stderr


def test_outputs_have_the_format_of_their_name(command):
    write_csv("t.csv")
    tensors(command, "--data", "t.csv", "--target", "paid", "--ignore", "remark")
    readers = {
        "p.csv": pd.read_csv,
        "p.tsv.gz": lambda name: pd.read_csv(name, sep="\t"),
        "p.jsonl": lambda name: pd.read_json(name, lines=True),
        "p.parquet": pd.read_parquet,
    }
    for name in readers:
        command(
            "predict",
            "--weights",
            "m",
            "--data",
            "t.csv",
            "--keep",
            "town",
            "--probabilities",
            "--output",
            name,
        )
    expected, *others = (read(name) for name, read in readers.items())
    for frame in others:
        assert list(frame.columns) == list(expected.columns)
        assert frame.town.fillna("").tolist() == expected.town.fillna("").tolist()
        assert list(map(str, frame.prediction)) == list(map(str, expected.prediction))
        np.testing.assert_allclose(frame.iloc[:, -1], expected.iloc[:, -1])
