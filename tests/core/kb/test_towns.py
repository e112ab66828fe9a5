"""The two fictional towns keep the properties that the README's examples and the evaluation rely on."""

import re

import pytest

from graphtalk.kb import load_kb
from graphtalk.text.tokens import squash
from tests.support import ROOT, shared_data

SAMPLE = load_kb(ROOT / "examples/town")
HELD_OUT = load_kb(ROOT / "benchmarks/towns/calloway-falls")
COLUMNS = {
    "restaurant": "name,food,area,pricerange,phone,address,postcode,rating",
    "hotel": "name,type,area,pricerange,stars,parking,internet,phone,address,postcode",
    "attraction": "name,type,area,entrance fee,phone,address,postcode",
    "train": "trainID,departure,destination,day,leaveAt,arriveBy,price,duration",
}
NAMES = ("name", "trainID", "departure")


def cells(kb, *columns):
    return [row[column] for table in kb.tables.values() for row in table.rows for column in columns if column in row]


def keys(kb, *columns):
    return {squash(cell).removeprefix("the") for cell in cells(kb, *columns)}


@pytest.mark.parametrize("town", [SAMPLE, HELD_OUT])
def test_a_town_fills_every_column_that_the_shipped_models_know(town):
    assert {name: ",".join(table.columns) for name, table in town.tables.items()} == COLUMNS
    assert all(list(row) == table.columns for table in town.tables.values() for row in table.rows)


@pytest.mark.parametrize(("town", "fictional"), [(SAMPLE, r"01632 960\d{3}"), (HELD_OUT, r"\(\d{3}\) 555-01\d\d")])
def test_phone_numbers_are_reserved_for_fiction_and_tell_rows_apart(town, fictional):
    phones = cells(town, "phone")
    assert all(re.fullmatch(fictional, phone) for phone in phones)
    assert len(set(phones)) == len(phones) == 85


def test_lantern_house_is_the_better_of_two_cheap_thai_places_in_the_old_town():
    rows = SAMPLE.tables["restaurant"].rows
    found = [row for row in rows if (row["food"], row["area"], row["pricerange"]) == ("Thai", "old town", "cheap")]
    assert [(row["name"], row["rating"]) for row in found] == [("Lantern House", "4.6"), ("Basil & Lime", "4.0")]


def test_the_held_out_town_shares_no_name_area_or_cuisine_with_the_sample():
    assert not keys(SAMPLE, *NAMES, "area", "food") & keys(HELD_OUT, *NAMES, "area", "food")


@pytest.mark.parametrize("corpus", ["multiwoz/db", "dstc2/dialog-dstc2-kb.txt"])
def test_neither_town_shares_a_name_with_a_training_corpus(corpus):
    assert not (keys(SAMPLE, *NAMES) | keys(HELD_OUT, *NAMES)) & keys(load_kb(shared_data(corpus)), *NAMES)
