import pytest

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.seq2seq.catalog import Catalog
from tests.core.world import SCHEMA, table, town


def names(table_name, *conditions):
    index = town().tables[table_name]
    return [index.rows[position][index.schema.key] for position in index.find(conditions)]


def test_matches_come_best_rated_first():
    assert names("restaurant", ("food", "is", "THAI")) == ["O'Malley's Little Kitchen", "Café Zoë", "Saffron Yard"]


def test_a_limit_in_time_puts_the_nearest_row_first():
    journey = ("departure", "is", "Ashby"), ("day", "is", "monday")
    assert names("train", *journey, ("leaveAt", "min", "08:06")) == ["T2", "T3"]
    assert names("train", *journey, ("arriveBy", "max", "11:00")) == ["T2", "T1"]


def test_numbers_and_flags_are_searched():
    assert names("hotel", ("stars", "min", "4")) == ["Grand Pier"]
    assert names("hotel", ("parking", "is", "yes"), ("stars", "is", "3")) == ["Alder Lodge"]
    assert names("hotel", ("parking", "is", "yes"), ("internet", "is", "yes")) == []


def test_headers_are_matched_in_any_spelling_and_a_lone_table_by_its_columns():
    menu = table("Name,Cuisine,Price Range,Post code,Owner\nZest,Thai,cheap,Z1,Ann")
    index = Catalog(SCHEMA, KnowledgeBase({"menu": menu})).tables["restaurant"]
    assert index.rows == [{"name": "Zest", "food": "Thai", "pricerange": "cheap", "postcode": "Z1"}]


def test_a_table_with_no_name_column_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r'no "name" column \(it has Venue, food\).*--map Venue=name'):
        Catalog(SCHEMA, KnowledgeBase({"restaurant": table("Venue,food\nZest,Thai")}))


def test_tables_that_the_model_does_not_know_are_refused():
    with pytest.raises(InputError, match=r"it has cars, vans.*restaurant, hotel"):
        Catalog(SCHEMA, KnowledgeBase({"cars": table("a\n1"), "vans": table("a\n1")}))
