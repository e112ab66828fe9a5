from datetime import datetime

import pytest

from graphtalk.query.conditions import read_condition, show_value
from graphtalk.query.execution import run
from graphtalk.query.filters import Compare, Op
from tests.core.kb.making import BIKES, catalog

SHOP = catalog(bikes=BIKES)
INDEX = SHOP.tables["bikes"]
TUESDAY = datetime(2027, 1, 5, 14, 0)


def read(column, op, text, index=INDEX):
    return read_condition(index, column, Op(op), text, TUESDAY, SHOP.config)


@pytest.mark.parametrize(
    ("column", "op", "text", "rows"),
    [
        ("Type", "is", "tandems", [4]),
        ("Type", "is", "moutain", [0]),
        ("Type", "is", "road or cargo", [2, 3]),
        ("Type", "contains", "bike", [0, 1, 2, 3]),
        ("Country", "is", "french", [0]),
        ("Country", "is", "italian", [1]),
        ("Country", "is", "New Zeal", [2]),
        ("Country", "is", "NZ", [2]),
        ("Extras", "is", "a light", [0, 3]),
        ("Extras", "is", "Lights, rack", [0]),
        ("Extras", "is", "bell, rack", [0, 1, 3]),
        ("Extras", "filled", "", [0, 1, 3]),
        ("Electric", "is", "electric", [1, 3]),
        ("Electric", "is", "non-electric", [0, 2]),
        ("Price", "below", "700 quid", [0, 4]),
        ("Price", "is", "over 1.5k", [3]),
        ("Price", "is", "between 600 and 1200", [0, 1]),
        ("Price", "about", "a grand", [1]),
        ("Price", "is", "free", [4]),
        ("Price", "is", "POA", [2]),
        ("Weight (kg)", "max", "20 pounds", [2]),
        ("Range", "is", "an hour and a half", [2]),
        ("Range", "below", "60 minutes", [0]),
        ("Tier", "is", "cheap", [0]),
        ("Tier", "is", "posh", [2, 3]),
        ("Tier", "max", "moderately priced", [0, 1]),
        ("Tier", "is", "not too expensive", [0, 1]),
        ("Grade", "is", "B or better", [1, 2]),
        ("Grade", "is", "G", []),
        ("Test Ride", "is", "7", [2]),
        ("Test Ride", "is", "10", [3]),
        ("Test Ride", "is", "evenings", [1, 2]),
        ("Test Ride", "above", "6", [2]),
        ("Ready From", "is", "February", [0]),
        ("Ready From", "below", "February", [1, 3]),
        ("Ready From", "above", "Febuary", [2]),
        ("Ready From", "is", "now", [1, 3]),
        ("Ready From", "is", "03/01/2027", [1, 3]),
        ("Ready From", "is", "1 March", [0, 1, 3]),
        ("Shop Hours", "is", "thursdays", [0, 2]),
        ("Shop Hours", "is", "the weekend", [1, 2]),
        ("Shop Hours", "is", "tomorrow morning", [0]),
        ("Shop Hours", "is", "Saturday at 1pm", [1]),
        ("Shop Hours", "above", "midnight", [2]),
        ("Shop Hours", "is", "every day", [2]),
        ("Shop Hours", "is", "now", [0]),
    ],
)
def test_everyday_words_find_their_rows(column, op, text, rows):
    assert sorted(run(INDEX, [read(column, op, text)])) == rows


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("Country", "Austria"),
        ("Model", "Golden Dragon"),
        ("Price", "blue"),
        ("Weight (kg)", "3 hours"),
        ("Tier", "spicy"),
        ("Ready From", "whenever"),
        ("Shop Hours", "whenever"),
        ("Colour", "red"),
    ],
)
def test_words_that_spell_no_value_give_no_filter(column, text):
    assert read(column, "is", text) is None


def test_signs_are_a_scale_of_prices():
    index = catalog(bars="Name|Price\nAlba|$\nBrio|$$\nCru|$$$\nDuke|$$$$").tables["bars"]
    found = {word: list(run(index, [read("Price", "is", word, index)])) for word in ("cheap", "mid-range", "posh")}
    assert found == {"cheap": [0], "mid-range": [1], "posh": [2, 3]}


@pytest.mark.parametrize(
    ("cells", "text", "rows"),
    [
        ("3-5;5-8;12+", "6 years old", [1]),
        ("3-5;5-8;12+", "40", [2]),
        ("£5-£10;£10-£20", "over 15", [1]),
        ("1989;1994;2005", "the nineties", [1]),
        ("3 nights;7 nights;14 nights", "a fortnight", [2]),
        ("S, M;M, L;XL", "large", [1]),
        ("Free;No;Paid", "yes", [0, 2]),
    ],
)
def test_other_shapes_of_cell(cells, text, rows):
    lines = (f"Row {number}|{cell}" for number, cell in enumerate(cells.split(";")))
    index = catalog(t="\n".join(["Name|Value", *lines])).tables["t"]
    assert run(index, [read("Value", "is", text, index)]) == rows


@pytest.mark.parametrize(("text", "rows"), [("under 2 hours", [0, 1]), ("90 minutes", [0]), ("over 1:30", [2])])
def test_a_length_of_time_may_be_written_like_a_clock(text, rows):
    index = catalog(walks="Name|Duration\nAlba|1:30\nBrio|0:45\nCru|2:15").tables["walks"]
    assert run(index, [read("Duration", "is", text, index)]) == rows


def test_the_small_hours_are_late_among_closing_times():
    index = catalog(bars="Name|Closes\nAlba|22:00\nBrio|01:00\nCru|23:30").tables["bars"]
    assert run(index, [read("Closes", "above", "11", index)]) == [1, 2]


def test_a_month_is_in_the_past_where_the_dates_are():
    index = catalog(games="Team|Date\nAjax|3 May 1999\nBari|9 June 1999").tables["games"]
    assert read("Date", "is", "June", index) == Compare("Date", Op.IS, "1999-06-01..1999-06-30")


@pytest.mark.parametrize(
    ("column", "text", "shown"),
    [
        ("Price", "1.5k", "£1,500"),
        ("Price", "9.5", "£9.50"),
        ("Weight (kg)", "1500 g", "1.5 kg"),
        ("Test Ride", "half past 7 pm", "19:30"),
        ("Ready From", "Friday", "8 January 2027"),
        ("Ready From", "March", "March 2027"),
    ],
)
def test_a_value_is_shown_in_the_columns_terms(column, text, shown):
    assert show_value(INDEX, read(column, "is", text)) == shown
