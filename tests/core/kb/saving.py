"""Saves a grid of cells in the ways that people do."""

import csv
import io

import openpyxl
from hypothesis import settings
from hypothesis import strategies as st

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=120)

habits = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "newline": st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "title": st.sampled_from([[], [["Our list"]], [["Export, May; final"], []], [[], ["Our list", "", ""]]]),
        "space": st.sampled_from(["", " ", "\xa0"]),
        "gap": st.sampled_from([[], [[]], [["", "", ""]]]),
    }
)


def delimited(grid, delimiter=",", encoding="utf-8", newline="\n", quoting=csv.QUOTE_MINIMAL, **layout):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(laid_out(grid, **layout))
    return text.getvalue().replace("\n", newline).encode(encoding)


def laid_out(grid, title=(), space="", gap=(), **_):
    spaced = [[f"{space}{cell}{space}" for cell in cells] for cells in grid]
    return [*title, *spaced[:2], *gap, *spaced[2:], *gap]


def workbook(**sheets):
    """A cell is a value, or a (value, number format) pair."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, grid in sheets.items():
        sheet = book.create_sheet(name)
        for row, cells in enumerate(grid, 1):
            for column, cell in enumerate(cells, 1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(row, column, value).number_format = number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
