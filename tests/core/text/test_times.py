from datetime import date, datetime

import pytest

from graphtalk.text.times import read_time

NOW = datetime(2027, 3, 10, 14, 20)


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "eight fifteen": "20:15",
        "half six": "18:30",
        "half past twelve": "12:30",
        "a quarter after nine": "21:15",
        "quarter till eight": "19:45",
        "twenty five to seven": "18:35",
        "ten to one": "12:50",
        "seven oh five": "19:05",
        "nineteen thirty": "19:30",
        "eighteen hundred hours": "18:00",
        "eightish": "20:00",
        "noonish": "12:00",
        "12 noon": "12:00",
        "12am": "00:00",
        "12.30pm": "12:30",
        "730pm": "19:30",
        "7;30pm": "19:30",
        "7,30 pm": "19:30",
        "6p": "18:00",
        "9:15a": "09:15",
        "nine a m": "09:00",
        "8 P.M.": "20:00",
        "20h": "20:00",
        "18.45 hrs": "18:45",
        "0815": "08:15",
        "8 o'clock in the morning": "08:00",
        "half 9 in the morning": "09:30",
        "ten at night": "22:00",
        "two in the morning": "02:00",
        "3 at night": "03:00",
        "4 in the evening": "16:00",
        "1 at night": "01:00",
        "lunch at 1": "13:00",
        "breakfast at 7.45": "07:45",
        "tomorrow morn at 8": "08:00",
        "quarter to midnight": "23:45",
        "in 20 mins": "14:40",
        "in half an hour": "14:50",
        "in an hour and a half": "15:50",
        "in three quarters of an hour": "15:05",
        "in quarter of an hour": "14:35",
        "in 1h30": "15:50",
        "two hours from now": "16:20",
    }.items(),
)
def test_a_time_is_read(text, expected):
    assert f"{read_time(text, earliest_hour=10, now=NOW).time:%H:%M}" == expected


@pytest.mark.parametrize(
    ("text", "doubt"),
    {
        "25:00": "impossible",
        "7:75": "impossible",
        "14am": "impossible",
        "evening": "vague",
        "7 or 8": "vague",
        "between 6 and 7pm": "vague",
        "after 8": "vague",
        "3pm CET": "vague",
    }.items(),
)
def test_a_time_that_cannot_be_booked_says_why(text, doubt):
    reading = read_time(text, now=NOW)
    assert (reading.time, reading.doubt) == (None, doubt)


def test_a_delay_that_passes_midnight_ends_on_the_next_day():
    assert read_time("in 11 hours", now=NOW).date == date(2027, 3, 11)
