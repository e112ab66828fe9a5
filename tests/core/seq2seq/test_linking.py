import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphtalk.seq2seq.schema import Column
from graphtalk.seq2seq.values import resolve
from tests.core.world import FRIDAY, LEXICON, town

LINKER = town().linker


def links(text):
    return [unit.links for unit in LINKER.link(text, LEXICON, FRIDAY) if unit.links]


@pytest.mark.parametrize(
    ("text", "link_type", "value"),
    [
        ("cafe zoe", "restaurant.name", "Café Zoë"),
        ("OMALLEYS LITTLE KITCHEN", "restaurant.name", "O'Malley's Little Kitchen"),
        ("o’malley’s", "restaurant.name", "O'Malley's Little Kitchen"),
        ("sri-lankan", "restaurant.food", "Sri Lankan"),
        ("the center", "area", "centre"),
        ("inexpensive", "pricerange", "cheap"),
        ("not too expensive", "pricerange", "cheap"),
        ("moderately", "pricerange", "moderate"),
        ("guest houses", "hotel.type", "guesthouse"),
        ("expnesive", "pricerange", "expensive"),
        ("safron yard", "restaurant.name", "Saffron Yard"),
        ("greek", "restaurant.food", "greek"),
        ("at the Junction", "restaurant.name", "The Junction"),
    ],
)
def test_a_value_is_found_however_it_is_typed(text, link_type, value):
    assert links(text) == [{link_type: value}]


@pytest.mark.parametrize("text", ["Gull's Nest", "gulls nest", "gull’s nest"])
def test_a_word_of_a_name_is_not_mended_into_another(text):
    linker = town("name,food\nGull's Nest,Thai").linker
    assert [unit.links for unit in linker.link(text, LEXICON)] == [{"restaurant.name": "Gull's Nest"}]


@pytest.mark.parametrize("text", ["at the junction", "a little quiet please", "the phone number"])
def test_ordinary_words_are_not_taken_for_names(text):
    assert links(text) == []


@pytest.mark.parametrize(
    ("text", "earliest_hour", "time"),
    [
        ("9", 6, "09:00"),
        ("7", 10, "19:00"),
        ("7:30", 10, "19:30"),
        ("07:30", 10, "07:30"),
        ("7am", 10, "07:00"),
        ("5:30 pm", 0, "17:30"),
        ("5.30 p.m.", 0, "17:30"),
        ("12 am", 0, "00:00"),
        ("noon", 0, "12:00"),
        ("quarter to eight", 10, "19:45"),
        ("six in the evening", 0, "18:00"),
        ("1530", 0, "15:30"),
        ("75", 0, None),
    ],
)
def test_times(text, earliest_hour, time):
    [found] = links(text)
    assert resolve(Column("at", "time", earliest_hour=earliest_hour), "time", found, FRIDAY) == time


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("tonight", "2027-01-01"),
        ("tomorrow", "2027-01-02"),
        ("friday", "2027-01-01"),
        ("next friday", "2027-01-08"),
        ("tues", "2027-01-05"),
        ("Friday the 15th of January", "2027-01-15"),
        ("feb 3", "2027-02-03"),
        ("2027-03-09", "2027-03-09"),
    ],
)
def test_days_are_resolved_by_the_clock(text, day):
    [found] = links(text)
    assert resolve(Column("on", "date"), "date", found, FRIDAY) == day


@pytest.mark.parametrize(("text", "number"), [("two", "2"), ("2,800", "2800"), ("3.8", "3.8"), ("me and 3", "4")])
def test_numbers(text, number):
    assert links(text) == [{"number": number}]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from(["31", "feb", "pm", "-", "²", "٣", "9" * 40, "half past"])))
def test_any_text_is_split_into_units_that_do_not_overlap(parts):
    text = " ".join(parts)
    spans = [(unit.start, unit.end) for unit in LINKER.link(text, LEXICON, FRIDAY)]
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) for start, end in spans)
