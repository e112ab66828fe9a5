"""Sheets as people keep them. Each is read rightly, or gets a note or a refusal that names the cause."""

import io
import re

import openpyxl
import pytest
from openpyxl.chart import BarChart

from graphtalk.errors import InputError
from graphtalk.kb import read_kb
from tests.core.kb.costly import rewritten, with_strings
from tests.core.kb.saving import delimited, workbook

HEADER = ["name", "food", "area", "phone"]
ROWS = [
    ["Fig Tree", "Greek", "east", "01632 960101"],
    ["Green Door", "Thai", "east", "01632 960102"],
    ["Harbour Light", "Fish", "west", "01632 960103"],
    ["Iron Pan", "Polish", "west", "01632 960104"],
]


def read(data):
    kb = read_kb(data, "")
    [table] = kb.tables.values()
    return table.columns, [[row.get(column, "") for column in table.columns] for row in table.rows], "\n".join(kb.notes)


def edited(edit, grid=(HEADER, *ROWS)):
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(menu=grid))), io.BytesIO()
    edit(book["menu"])
    book.save(file)
    return file.getvalue()


@pytest.fixture(params=[delimited, lambda grid: workbook(menu=grid)], ids=["csv", "xlsx"])
def save(request):
    return request.param


@pytest.mark.parametrize(
    ("grid", "note"),
    [
        ([HEADER, *ROWS], "^$"),
        ([HEADER, *ROWS[:2], [name.upper() for name in HEADER], *ROWS[2:]], "^$"),
        ([["Guide"], HEADER, *ROWS[:2], [], ["Guide"], HEADER, *ROWS[2:]], 'line 6: "Guide" stands above a repeated'),
        ([HEADER, ["(in full)", "(cuisine)", "", "(landline)"], *ROWS], "line 2: .* second line of the header"),
        ([["Owner", "Pat", "Checked", "June"], [], HEADER, *ROWS], '"Owner Pat Checked June" was taken for a title'),
        ([["Guide"], ["Updated:", "June"], HEADER, *ROWS, [], ["* Ring first"]], "line 9: .* footer"),
        (
            [HEADER, *ROWS, [], ["Shut"], ["name", "since", "phone"], ["Old Mill", "2025", "01632 960109"]],
            'line 7: "Shut" was taken for the start of another table',
        ),
        (
            [HEADER, *ROWS, [], ["Supplier", "Item", "Cost"], ["Ames", "Flour", "12"], ["Bell", "Rice", "9"]],
            "line 7: .* another table",
        ),
    ],
)
def test_only_the_rows_are_read_and_the_rest_is_noted(save, grid, note):
    columns, rows, notes = read(save(grid))
    assert (columns, rows) == (HEADER, ROWS)
    assert re.search(note, notes)


def test_a_header_over_two_lines_is_joined(save):
    grid = [["Room", "Price", "", "View"], ["", "single", "double", ""], ["Attic", 50, 70, "sea"], ["Loft", 60, 85, ""]]
    columns, rows, notes = read(save(grid))
    assert columns == ["Room", "Price single", "Price double", "View"]
    assert rows == [["Attic", "50", "70", "sea"], ["Loft", "60", "85", ""]]
    assert "joined to the first" in notes


def test_a_header_with_a_name_twice_is_refused_and_not_taken_for_a_title(save):
    with pytest.raises(InputError, match='"phone" twice'):
        read(save([["", "phone", "", "phone"], *ROWS]))


@pytest.mark.parametrize(
    ("grid", "note"),
    [
        (ROWS, "looks like a row"),
        ([HEADER, *ROWS[:2], ["Further out"], *ROWS[2:]], 'line 4: read among the rows, though "Further out"'),
        ([["name", "food", "", "phone"], *ROWS], 'no name for "column 3"'),
    ],
)
def test_what_is_in_doubt_is_kept_with_a_note(save, grid, note):
    _, rows, notes = read(save(grid))
    assert len(rows) == len(grid) - 1
    assert note in notes


def test_empty_lines_between_rows_lose_nothing(save):
    assert read(save([HEADER, *ROWS[:2], [], [], *ROWS[2:]])) == (HEADER, ROWS, "")


def test_an_escaped_carriage_return_is_a_space_and_a_product_code_is_not_an_escape(save):
    grid = [["name", "address"], ["A_x1234_", "1 Mill Lane_x000D_\nEastwick"]]
    assert read(save(grid))[1] == [["A_x1234_", "1 Mill Lane Eastwick"]]


def test_shared_strings_are_read_as_excel_stores_them():
    data = with_strings(b"<si><t>Fig Tree</t></si><si><r><t>Greek_x000D_</t></r><r><t>grill</t></r></si>")
    row = b'<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row></sheetData>'
    assert read(rewritten(data, sheet1=lambda xml: xml.replace(b"</sheetData>", row)))[1][1] == [
        "Fig Tree",
        "Greek grill",
    ]


def test_a_merged_cell_fills_all_that_it_covers():
    def merge(sheet):
        sheet.merge_cells("C2:C3")
        sheet.merge_cells("C4:C5")

    assert read(edited(merge)) == (HEADER, ROWS, "")


def test_a_heading_merged_across_the_table_is_no_row():
    _, rows, notes = read(edited(lambda sheet: sheet.merge_cells("A4:D4"), [HEADER, *ROWS[:2], ["West"], *ROWS[2:]]))
    assert rows == ROWS
    assert 'line 4: "West" is merged across the table' in notes


def test_hidden_rows_and_columns_are_left_out_with_a_note():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True

    columns, rows, notes = read(edited(hide))
    assert columns == ["name", "food", "phone"]
    assert [row[0] for row in rows] == ["Fig Tree", "Harbour Light", "Iron Pan"]
    assert "line 3: hidden" in notes and "column C: hidden" in notes


def filter_rows(sheet):
    sheet.auto_filter.ref = "A1:D5"
    sheet.auto_filter.add_filter_column(2, ["east"])
    sheet.row_dimensions[4].hidden = sheet.row_dimensions[5].hidden = True


@pytest.mark.parametrize("fold", [filter_rows, lambda sheet: sheet.row_dimensions.group(4, 5, hidden=True)])
def test_rows_behind_a_filter_or_in_a_collapsed_group_are_read(fold):
    _, rows, notes = read(edited(fold))
    assert rows == ROWS
    assert "lines 4, 5: filtered out or in a collapsed group" in notes


def test_a_chart_and_a_hidden_sheet_are_passed_over():
    def add(sheet):
        sheet.parent.create_chartsheet("chart").add_chart(BarChart())
        sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"

    assert read(edited(add)) == (HEADER, ROWS, "")


def test_a_number_whose_style_is_missing_is_read_plain():
    data = workbook(menu=[["name", "price"], ["Soup", 4.5]])
    _, rows, notes = read(rewritten(data, sheet1=lambda xml: xml.replace(b'<c r="B2"', b'<c s="99" r="B2"')))
    assert rows == [["Soup", "4.5"]]
    assert "line 2: a number's style is missing" in notes
