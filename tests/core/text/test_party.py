import pytest

from graphtalk.text.party import read_nights, read_party


@pytest.mark.parametrize(
    ("text", "size"),
    {
        "the four of us": 4,
        "party of eleven": 11,
        "6pax": 6,
        "x4": 4,
        "just the two of us": 2,
        "me and the missus": 2,
        "me and my other half": 2,
        "me + 1": 2,
        "me and my plus one": 2,
        "myself and five colleagues": 6,
        "me, my wife and our 3 kids": 5,
        "my parents and I": 3,
        "3 adults, 2 children and a baby": 6,
        "two grown-ups and one little one": 3,
        "2 adults + 1 child (age 5)": 3,
        "2 adults and 2 kids aged 4 and 7": 4,
        "2 adults and a 6 year old": 3,
        "4 adults and 2 under 5s": 6,
        "three couples": 6,
        "two families of four": 8,
        "8 including 2 children": 8,
        "5 including me": 5,
        "4 plus me": 5,
        "4 not including me": 5,
        "2 people and a dog": 2,
        "2 adults, 2 kids (5 and 7)": 4,
        "4 adults (plus a baby)": 5,
        "me and my kids": None,
        "4 or 5": None,
        "a few of us": None,
        "2.5": None,
    }.items(),
)
def test_a_party_is_counted_unless_its_size_is_open(text, size):
    assert read_party(text) == size


@pytest.mark.parametrize(
    ("text", "nights"),
    {
        "a fortnight": 14,
        "just the one night": 1,
        "a 3-night stay": 3,
        "a week and 3 days": 10,
        "4 days 3 nights": 3,
        "a couple of nights": 2,
        "a few nights": None,
    }.items(),
)
def test_a_stay_is_counted_in_nights(text, nights):
    assert read_nights(text) == nights
