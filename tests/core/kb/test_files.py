import gzip
import io
import subprocess
import sys
import zipfile
from datetime import date, datetime, time, timedelta

import pytest

from graphtalk.errors import InputError, TooLargeError
from graphtalk.kb import load_kb, parse_renames, read_kb
from graphtalk.kb.decoding import MAX_BYTES
from tests.core.kb.saving import workbook
from tests.support import shared_data


def rows(data, content_type="", **options):
    [table] = read_kb(data.encode() if isinstance(data, str) else data, content_type, **options).tables.values()
    return table.rows


def column(*cells):
    return [row.get("value") for row in rows("name;value\n" + "".join(f"x;{cell}\n" for cell in cells))]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["yes", "Y", "TRUE", "n", "False"], ["yes", "yes", "yes", "no", "no"]),
        (["Y", "N", "on request"], ["yes", "no", "on request"]),
        (["N", "S", "E"], ["N", "S", "E"]),
        (["01632 960001", "'01632960002", '="0163"'], ["01632 960001", "01632960002", "0163"]),
        (["?", "N/A", "#REF!", ""], [None] * 4),
        (["4,5", "3", "1.234,50", "2 800"], ["4.5", "3", "1234.50", "2800"]),
        (["2,800", "950"], ["2,800", "950"]),
        (["4.50", "1.234"], ["4.50", "1.234"]),
        (["Cafe\u0301\u200b  Zoë", "\x1b[32mFern\x1b[0m"], ["Café Zoë", "Fern"]),
    ],
)
def test_cells_are_cleaned_by_column(cells, expected):
    assert column(*cells) == expected


def test_a_decimal_comma_explains_the_points_in_other_numbers_but_not_in_phone_numbers():
    assert rows("rating;rent;phone\n4,5;2.800;612.345.678") == [
        {"rating": "4.5", "rent": "2800", "phone": "612.345.678"}
    ]


def test_repeated_rows_stay_separate():
    assert rows("name,city\nFern,Oslo\nFern,Oslo\n") == [{"name": "Fern", "city": "Oslo"}] * 2


def test_a_title_and_a_footer_are_left_out_with_a_note():
    kb = read_kb(b"Flats\nname,city,rent\nA,Oslo,1\nB,Oslo,2\nC,Oslo,3\nTotal,,6\n\nPrices may change\n", "text/csv")
    assert [row["name"] for row in kb.tables["table"].rows] == ["A", "B", "C"]
    assert [note.split('"')[1] for note in kb.notes] == ["Flats", "Total 6", "Prices may change"]


def test_a_last_row_that_is_only_a_name_or_is_called_total_is_kept():
    assert len(rows("name,city\nA,Oslo\nB,Oslo\nTotal,Oslo\nC,\n")) == 4


def test_a_column_of_row_numbers_with_no_header_does_not_hide_the_header():
    assert rows(",name,city\r\r\n0,Fern,Oslo\r\r\n") == [{"column 1": "0", "name": "Fern", "city": "Oslo"}]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1632960001, "00000 000000", "01632 960001"),
        (9065550142, "[<=9999999]###-####;(###) ###-####", "(906) 555-0142"),
        (4.0, "General", "4"),
        (0.1 + 0.2, "General", "0.3"),
        (2800, '"$"#,##0', "$2,800"),
        (9.5, "[$£-809]0.00", "£9.50"),
        (-3, "0.0;(0.0)", "(3.0)"),
        (0.256, "0%", "26%"),
        (time(9, 30), "hh:mm", "09:30"),
        (time(17, 5), "h:mm AM/PM", "5:05 PM"),
        (timedelta(hours=25, minutes=5), "[h]:mm", "25:05"),
        (date(2027, 1, 8), "d mmm yyyy", "8 Jan 2027"),
        (date(2027, 1, 8), "mm-dd-yy", "2027-01-08"),
        (datetime(2027, 1, 8, 19, 30), "dd/mm/yyyy hh:mm", "08/01/2027 19:30"),
        (True, "General", "yes"),
    ],
)
def test_a_spreadsheet_cell_reads_as_it_is_shown(value, number_format, shown):
    assert rows(workbook(Sheet1=[["name", "value"], ["x", (value, number_format)]]))[0]["value"] == shown


def test_tables_are_named_after_their_file_sheet_or_key(tmp_path):
    grid = [["name", "area"], ["Fern", "north"]]
    (tmp_path / "cafe_db.csv.gz").write_bytes(gzip.compress(b"name,area\nFern,north"))
    (tmp_path / "book.xlsx").write_bytes(workbook(hotel=grid, inn=grid))
    (tmp_path / "spa.xlsx").write_bytes(workbook(About=[["Exported"], ["today"]], Sheet2=grid))
    (tmp_path / "all.json").write_text('{"park": [{"name": "Fern", "area": "north"}], "version": 2}')
    (tmp_path / "README.txt").write_text("These are our tables")
    (tmp_path / "~$book.xlsx").write_text("lock")
    tables = {name: table.rows for name, table in load_kb(tmp_path).tables.items()}
    assert tables == {name: [{"name": "Fern", "area": "north"}] for name in ("cafe", "hotel", "inn", "spa", "park")}
    assert list(load_kb(tmp_path / "spa.xlsx").tables) == ["spa"]
    assert list(read_kb(workbook(hotel=grid), "", "inn").tables) == ["inn"]


def test_json_keeps_the_spelling_of_numbers_and_flattens_what_is_nested():
    found = rows(
        '[{"name": "Fern", "rating": 3.80, "price": {"single": 50}, "tags": ["a", "b"], "spa": true, "x": null}]'
    )
    assert found == [{"name": "Fern", "rating": "3.80", "price single": "50", "tags": "a, b", "spa": "yes"}]


@pytest.mark.parametrize(
    "text",
    [
        "1 fern R_food modern thai\n1 fern R_area north\n",
        "fern food modern thai\nfern area north\n",
        "subject,relation,object\nfern,food,modern thai\nfern,area,north\n",
    ],
)
def test_triples_make_one_row_for_each_subject(text):
    assert rows(text) == [{"name": "fern", "food": "modern thai", "area": "north"}]


def test_columns_are_renamed_whatever_their_case():
    assert rows("Name,Contact No\nFern,1", renames=parse_renames(["contact no=phone"])) == [
        {"Name": "Fern", "phone": "1"}
    ]


@pytest.mark.parametrize(
    ("pair", "message"),
    [("Contact", "is not YOUR_COLUMN=NEW_NAME"), ("Tel=phone", 'no "Tel" column'), ("Contact=name", "would both be")],
)
def test_a_wrong_rename_is_refused(pair, message):
    with pytest.raises(InputError, match=message):
        rows("Name,Contact\nFern,1", renames=parse_renames([pair]))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.xlsx", b"", "is empty"),
        ("a.csv", b"name,area\n", "has no rows"),
        ("a.csv", b"name,area\nA,north\nB,west\nC,north,east\n", 'line 4: "east" lies beyond'),
        ("a.csv", b'name,area\nA,north\n"B,west\nC,east\n', "line 3: a quote"),
        ("a.csv", b"name,Name\nA,B\n", '"Name" twice'),
        ("a.csv", b"\x89PNG\0\0\x81", "is not text"),
        ("a.jsonl", b'{"name": "A"}\n{"name": B}\n', "line 2: not valid JSON"),
        ("a.jsonl", b'{"name": "A"}\n3\n', "line 2: a row must be an object"),
        ("a.json", b'[{"name": "A", "name": "B"}]', "twice"),
        ("a.json", b'[{"name": "\\ud800"}]', "surrogate"),
        ("a.json", b"[" * 5000 + b"]" * 5000, "nested too deeply|holds no table"),
        ("a.triples", b"a R_b c\na R_d\n", "line 2"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as xlsx or CSV"),
        ("a.csv.gz", gzip.compress(b"name\nA", mtime=0)[:-6], "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message) as refusal:
        load_kb(tmp_path / name)
    assert name in str(refusal.value)


def test_a_form_upload_is_refused():
    with pytest.raises(InputError, match="multipart/form-data"):
        read_kb(b"--x", "multipart/form-data; boundary=x")


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(TooLargeError, match="128 MiB"):
        load_kb(tmp_path / "a.csv")


def test_a_small_file_that_unpacks_to_an_oversized_one_is_refused():
    file = io.BytesIO(workbook(Sheet1=[["name"], ["A"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(MAX_BYTES))
    for data in (file.getvalue(), gzip.compress(bytes(2**20)) * 129):
        with pytest.raises(TooLargeError, match="unpacked"):
            read_kb(data, "")


def test_the_multiwoz_databases_are_read_as_they_are():
    kb = load_kb(shared_data("multiwoz/db"))
    sizes = {name: len(table.rows) for name, table in kb.tables.items()}
    assert sizes == {"attraction": 79, "hospital": 66, "hotel": 33, "police": 1, "restaurant": 110, "train": 2828}
    assert "taxi_db.json holds no table" in kb.notes[0]


def test_importing_the_readers_loads_no_heavy_library():
    code = "import sys, graphtalk.kb; print({'openpyxl', 'bs4'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
