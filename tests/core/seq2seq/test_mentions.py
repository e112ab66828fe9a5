from datetime import date

import pytest

from graphtalk.seq2seq.mentions import find_mentions
from graphtalk.text.tokens import tokenize, words

TUESDAY = date(2027, 1, 5)


def mentions(text):
    return find_mentions(text, tokenize(text), words(text), TUESDAY)


@pytest.mark.parametrize(
    ("text", "link_type", "value"),
    [
        ("9th", "date", "2027-01-09"),
        ("2nd", "date", "2027-02-02"),
        ("31st of this month", "date", "2027-01-31"),
        ("9th of next month", "date", "2027-02-09"),
        ("Wednesday next week", "date", "2027-01-13"),
        ("Monday next week", "date", "2027-01-11"),
        ("afternoon 3:45", "time", "15:45"),
        ("morning 11", "time", "11:00"),
        ("8 in the night", "time", "20:00"),
        ('11 o"clock in the morning', "time", "11:00"),
    ],
)
def test_a_day_or_time_is_read_whole(text, link_type, value):
    [(start, mention)] = mentions(text).items()
    assert (start + mention.length, mention.links[link_type]) == (len(words(text)), value)


@pytest.mark.parametrize("text", ["2nd floor", "1st one", "40th", "3rd of those", "evening 2 rooms"])
def test_a_number_that_counts_something_is_no_day_or_time(text):
    assert not any(mention.links.keys() & {"date", "time"} for mention in mentions(text).values())
