import pytest

from graphtalk.text.numbers import read_number, read_ordinal


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "1,250": 1250,
        "40 000": 40_000,
        "2.5k": 2500,
        "forty-two": 42,
        "a hundred and five": 105,
        "twelve hundred": 1200,
        "half a million": 500_000,
        "two and a half": 2.5,
        "minus three": -3,
        "seven thirty": None,
        "k": None,
    }.items(),
)
def test_a_number_is_read(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    ("text", "index"),
    {"the third one": 2, "number 2": 1, "the last": -1, "second to last": -2, "the blue one": None}.items(),
)
def test_a_place_in_a_list_is_an_index(text, index):
    assert read_ordinal(text) == index
