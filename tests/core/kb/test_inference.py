from collections import Counter

import pytest

from graphtalk.kb.headers import read_header, row_labels
from graphtalk.kb.hours import Period, is_open, read_hours
from graphtalk.kb.inference import infer_column
from graphtalk.kb.quantities import read_quantity
from graphtalk.kb.schema import Kind


@pytest.mark.parametrize(
    ("header", "cells", "kind", "unit"),
    [
        ("Vintage", "2018|NV|2020|2021", Kind.QUANTITY, ""),
        ("Fee", "free|£4|£6.50|POA", Kind.QUANTITY, "£"),
        ("Disk", "512 GB|1 TB|256 GB", Kind.QUANTITY, "GB"),
        ("Floor", "Ground|2nd|11th", Kind.QUANTITY, ""),
        ("bag_g", "250|500", Kind.QUANTITY, "g"),
        ("Wins", "0|1|1", Kind.QUANTITY, ""),
        ("is_vegan", "0|1|1", Kind.FLAG, ""),
        ("Pets", "Y|N|Yes, small ones", Kind.FLAG, ""),
        ("Sex", "F|M", Kind.TEXT, ""),
        ("score", "34 - 3|2 - 1|9 - 17", Kind.TEXT, ""),
        ("score", "6 - 2, 6 - 3|6 - 3, 3 - 6, 6 - 2", Kind.TEXT, ""),
        ("Ratio", "1 / 20|1 / 16|20 / 3", Kind.TEXT, ""),
        ("Town", "Austin, Texas|Waco, Texas|Reno, Nevada", Kind.TEXT, ""),
        ("Cuisines", "Pizza, Italian|Thai|Italian", Kind.LIST, ""),
        ("Price", "$$|$|$$$$", Kind.SCALE, ""),
        ("Starts", "7pm|09:30", Kind.TIME, ""),
        ("date", "june 25 , 1992|5 april 1904|1995 - 06 - 06", Kind.DATE, ""),
        ("Day", "Thursday|Monday", Kind.HOURS, ""),
        ("Open", "24/7|Closed|Mon-Fri 9-5", Kind.HOURS, ""),
        ("Duration", "1:30|0:45|2:15", Kind.QUANTITY, "h"),
        ("Length", "3:42|4:08|2:59", Kind.QUANTITY, "min"),
        ("Result", "47:05|51:30.2", Kind.QUANTITY, "min"),
        ("Time", "1:30|9:45|12:15", Kind.TIME, ""),
        ("Lead time", "24 hours|48 hours", Kind.QUANTITY, "h"),
        ("Ext", "2133|4342", Kind.CONTACT, ""),
        ("Reach", "01632 960404|01632 960416", Kind.CONTACT, ""),
        ("Address", "61 Merchant Street|5 Merchant Street", Kind.CONTACT, ""),
    ],
)
def test_a_kind_comes_from_the_cells_and_the_header(header, cells, kind, unit):
    column = infer_column(header, Counter(cells.split("|")))
    assert (column.kind, column.unit) == (kind, unit)


@pytest.mark.parametrize(
    ("header", "levels"),
    [("Level", ("Beginner", "Intermediate", "Advanced")), ("EPC", ("D", "B", "A", "A+")), ("Size", ("S", "M", "XL"))],
)
def test_levels_run_from_low_to_high(header, levels):
    assert infer_column(header, Counter(reversed(levels))).levels == levels


@pytest.mark.parametrize(
    ("header", "label", "unit"),
    [
        ("Rent (pcm)", "rent", ""),
        ("Avg Rating", "average rating", ""),
        ("has_outdoor_seating", "outdoor seating", ""),
        ("pricerange", "price range", ""),
        ("RAM_GB", "RAM", "GB"),
        ("SpinRPM", "spin", "rpm"),
        ("Good w/ Kids", "good with kids", ""),
        ("£", "price", "£"),
        ("Made In", "made in", ""),
    ],
)
def test_a_header_gives_a_label_and_a_unit(header, label, unit):
    assert read_header(header)[:2] == (label, unit)


@pytest.mark.parametrize(
    ("header", "cells", "label", "unit"),
    [
        ("Adult", "£14|£9", "adult price", "£"),
        ("Deposit", "£14|£9", "deposit", "£"),
        ("Per Kg", "£29|£12", "price per kg", "£"),
        ("Peak £/hr", "58|36", "peak price per hour", "£"),
        ("Pint From", "£4|£5", "starting pint price", "£"),
        ("Max Players", "8|6", "maximum number of players", ""),
        ("Age Min", "3|5", "minimum age", ""),
        ("Pub (miles)", "0.2|3", "distance to the pub", "miles"),
        ("km_from_town", "12|3", "distance from town", "km"),
        ("Founded", "1962|2004", "year founded", ""),
        ("Order By", "14:00|18:00", "latest order time", ""),
        ("From", "Ash|Bray", "origin", ""),
        ("Cat", "Biscuit|Tom", "cat", ""),
        ("Cat.", "Black|Green", "category", ""),
        ("B&B Rate", "£68|£90", "B&B rate", "£"),
        ("dbs", "Y|N", "DBS", ""),
    ],
)
def test_a_label_is_completed_from_the_cells(header, cells, label, unit):
    column = infer_column(header, Counter(cells.split("|")))
    assert (column.label, column.unit) == (label, unit)


def test_rows_are_called_after_the_table_or_else_its_key():
    assert row_labels("Categories", None) == ("category", "categories")
    assert row_labels("Sheet1", "Dish Name") == ("dish", "dishes")


@pytest.mark.parametrize(
    ("cell", "quantity"),
    [("$1.2m", (1.2e6, "$")), ("4h 35m", (275, "min")), ('13.3"', (13.3, "in")), ("4.5/5", (4.5, "")), ("3 - 1", None)],
)
def test_quantities(cell, quantity):
    assert read_quantity(cell) == quantity


@pytest.mark.parametrize(
    ("cell", "periods"),
    [
        ("Fri 9-5", [(4, 9, 17)]),
        ("Fri 5-10pm", [(4, 17, 22)]),
        ("Sat-Mon 11am to midnight", [(5, 11, 24), (6, 11, 24), (0, 11, 24)]),
        ("Tue 12:00-14:00, 18:00-22:00; Sun 10:00-01:00", [(1, 12, 14), (1, 18, 22), (6, 10, 25)]),
        ("9am-1pm Mon, 2pm-6pm Wed", [(0, 9, 13), (2, 14, 18)]),
        ("Mon: closed, Tue 8:00-9:00", [(1, 8, 9)]),
        ("Mon-Wed 8:00-9:00 (closed Tue)", [(0, 8, 9), (2, 8, 9)]),
        ("Weekends", [(5, 0, 24), (6, 0, 24)]),
        ("Closed", []),
    ],
)
def test_opening_hours(cell, periods):
    assert read_hours(cell) == tuple(Period(day, start * 60, end * 60) for day, start, end in periods)


def test_a_late_night_runs_into_the_next_day():
    hours = read_hours("Sun 18:00-02:00")
    assert [is_open(hours, day, 60) for day in (6, 0)] == [False, True]
