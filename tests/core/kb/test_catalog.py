from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.spellings import stem
from graphtalk.text.tokens import words
from tests.core.kb.making import BIKES, catalog

SHOP = catalog(bikes=BIKES)
HOTEL = "name|type|area|Price Range|stars|parking|internet|phone|address|postcode\nElm|hotel|north|cheap|3|yes|no|1|2|3"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (BIKES, "Model"),
        ("id|dept|full_name\n1|IT|Ann Lee\n2|HR|Bo Chan", "full_name"),
        ("From|Ref|Fare\nLeeds|X1|£3\nLeeds|X2|£4\nYork|X3|£4", "Ref"),
        ("Only\n7", "Only"),
        ("Size|Name", "Name"),
    ],
)
def test_the_key_is_what_a_person_would_call_the_row(text, key):
    assert catalog(things=text).tables["things"].schema.key == key


def test_an_index_reads_its_cells():
    bikes = SHOP.tables["bikes"]
    assert (bikes.schema.rank_by, bikes.name(1)) == ("Avg Rating", "Zip Three")
    assert [bikes.number(row, "Price") for row in range(5)] == [649, 1150, None, 2400, 0]
    assert [bikes.flag(row, "Electric") for row in (0, 1, 4)] == [False, True, None]
    assert set(bikes.values("Extras")[:2]) == {"lights", "rack"}
    saturday_night = datetime(2027, 1, 9, 1, 0)
    assert [bikes.is_open(row, "Shop Hours", saturday_night) for row in (1, 2, 4)] == [False, True, None]
    assert SHOP.notes == ['bikes: Price has 1 value that cannot be read as a number, such as "POA".']


def test_a_stored_row_is_found_by_its_contents_or_else_its_key():
    index = catalog('[tables.t]\nkey = "Name"', t="Name|Day|Fee\nYoga|Mon|5\nYoga|Tue|6\nTango|Tue|7").tables["t"]
    assert index.locate({"Name": "Yoga", "Day": "Tue", "Fee": "6"}) == 1
    assert index.locate({"Name": "Tango", "Day": "Fri", "Fee": "9"}) == 2
    assert index.locate({"Name": "Salsa", "Day": "Tue", "Fee": "7"}) is None


def test_a_table_of_questions_and_answers_is_a_faq():
    found = catalog(help="Question|Answer\nDo you deliver?|Yes.\nUnanswered?|")
    assert (found.tables, found.faqs) == ({}, [("help", 0, "Do you deliver?", "Yes.", "Question", "Answer")])


@pytest.mark.parametrize("name", ["Hotels", "inns"])
def test_a_table_like_towns_keeps_its_names_and_books(name):
    tables = catalog(**{name: HOTEL}).tables
    assert list(tables) == ["hotel", "taxi"]
    assert tables["hotel"].rows[0]["pricerange"] == "cheap"
    assert [detail.name for detail in tables["hotel"].schema.details] == ["people", "date", "nights"]
    assert [column.needed for column in tables["taxi"].schema.columns] == ["departure", "destination", "time", "time"]


def test_a_timetable_of_classes_is_no_table_of_trains():
    assert list(catalog(timetable="Class|Day\nYoga|Monday").tables) == ["timetable"]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("two tandems", {(1, 2, "Type", "Tandem", "exact")}),
        ("the trailking", {(1, 2, "Model", "Trail King", "exact")}),
        ("from new zeeland", {(1, 3, "Country", "New Zealand", "typo")}),
        ("any folding one", {(1, 2, "Type", "Folding bike", "partial")}),
        ("under 1,150 at 6pm", {(1, 2, "Price", "£1,150", "exact"), (3, 5, "Test Ride", "18:00", "exact")}),
        ("y or n", set()),
    ],
)
def test_links(text, links):
    assert {(link.start, link.end, *link[3:]) for link in SHOP.linker.link(words(text))} == links


def test_a_common_word_gets_few_links():
    many = catalog(shops="Name\n" + "\n".join(f"Corner Shop {number}" for number in range(500)))
    assert len(many.linker.link(["corner"])) == 3


@pytest.mark.parametrize(
    ("text", "rows", "similar"),
    [
        ("signalman", [3], []),
        ("the cafe racer bike", [4], []),
        ("Goldan Teak", [2], []),
        ("Vant Zip Three", [1], []),
        ("b2", [1], []),
        ("Orlo Zip Three", [], [1]),
        ("Golden Dragon", [], [2]),
        ("the bike", [], []),
    ],
)
def test_a_name_that_is_only_alike_names_no_row(text, rows, similar):
    assert SHOP.linker.rows_named("bikes", text) == (rows, similar)


_CELLS = st.text("0123456789:-/.,£$ aAmpMonY+²٣", min_size=1, max_size=9).map(str.strip).filter(bool)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.text(max_size=6), min_size=1, max_size=3, unique=True), st.lists(st.lists(_CELLS), max_size=4))
def test_any_table_is_understood(headers, lines):
    rows = [dict(zip(headers, line, strict=False)) for line in lines]
    found = Catalog(KnowledgeBase({"t": Table(headers, rows)}))
    for index in found.tables.values():
        assert index.schema.key in headers
        assert all(rows[index.locate(row)] == row for row in rows)


@pytest.mark.parametrize("word", ["pie", "toy", "day", "axe", "zoe", "city", "box", "tomato"])
def test_a_word_and_its_plural_share_a_stem(word):
    assert stem({"city": "cities", "box": "boxes", "tomato": "tomatoes"}.get(word, f"{word}s")) == stem(word)
