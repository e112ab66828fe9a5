from datetime import date

import pytest

from graphtalk.text.dates import read_date, read_date_range, read_last_day, read_stay

WEDNESDAY = date(2027, 3, 10)


def day(text):
    return date.fromisoformat(text if len(text) == 10 else f"2027-{text}")


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "tomoz": "03-11",
        "2moro": "03-11",
        "day after tmrw": "03-12",
        "this Fri": "03-12",
        "this upcoming Saturday": "03-13",
        "Wednesday": "03-10",
        "next Wednesday": "03-17",
        "Friday week": "03-19",
        "a week today": "03-17",
        "a week this Saturday": "03-20",
        "a week from this coming Monday": "03-22",
        "a fortnight on Thursday": "03-25",
        "Tuesday after next": "03-23",
        "Thursday of next week": "03-18",
        "next week, Tuesday": "03-16",
        "firday": "03-12",
        "in two weeks on Friday": "03-26",
        "Saturday in a fortnight": "03-27",
        "3 weeks from now": "03-31",
        "in ten days' time": "03-20",
        "in 4 more days": "03-14",
        "in a month": "04-10",
        "the 1st": "04-01",
        "the twenty-third": "03-23",
        "the 2nd of next month": "04-02",
        "Sat 20th": "03-20",
        "Friday 19": "03-19",
        "June the twelfth": "06-12",
        "thirty first of May": "05-31",
        "3rd Apr": "04-03",
        "14May": "05-14",
        "Sept. 4th": "09-04",
        "12 Janurary": "2028-01-12",
        "next April 6th": "04-06",
        "Friday (March 19)": "03-19",
        "the last Friday in April": "04-30",
        "25/12": "12-25",
        "4/22": "04-22",
        "16.04.2027": "04-16",
        "16.4.": "04-16",
        "2027/05/06": "05-06",
        "Sat 1/5": "05-01",
        "22-Apr-27": "04-22",
        "2 Feb": "2028-02-02",
        "29 February": "2028-02-29",
        "May 5 next year": "2028-05-05",
        "5 May '28": "2028-05-05",
        "May fifth twenty twenty-eight": "2028-05-05",
        "the first of June two thousand and twenty eight": "2028-06-01",
        "New Year Day": "2028-01-01",
        "2027/Aug/01": "08-01",
        "Friday two weeks from now": "03-26",
        "Easter Monday": "03-29",
        "the day before Christmas Eve": "12-23",
        "the Saturday after Easter": "04-03",
        "the Friday before the 20th": "03-19",
    }.items(),
)
def test_a_day_is_read(text, expected):
    reading = read_date(text, WEDNESDAY)
    assert (reading.date, reading.doubt) == (day(expected), None)


@pytest.mark.parametrize(
    ("text", "doubt"),
    {
        "yesterday": "past",
        "last Friday": "past",
        "Monday this week": "past",
        "1 March 2027": "past",
        "April 31st": "impossible",
        "29 Feb 2027": "impossible",
        "13/13": "impossible",
        "Thursday 19 March": "weekday",
        "5/6": "order",
        "Monday in two weeks": "vague",
        "next weekend": "vague",
        "early April": "vague",
        "Friday or Saturday": "vague",
        "the 12th or 13th": "vague",
    }.items(),
)
def test_a_day_that_cannot_be_booked_says_why(text, doubt):
    assert read_date(text, WEDNESDAY).doubt == doubt


@pytest.mark.parametrize("text", ["", "window", "sundae", "Friday Street", "the 2nd floor", "9" * 300])
def test_other_words_are_no_day(text):
    assert read_date(text, WEDNESDAY) is None


def test_the_order_of_day_and_month_is_given_or_offered():
    assert read_date("5/6", WEDNESDAY, day_first=True).date == day("06-05")
    assert read_date("5/6", WEDNESDAY, day_first=False).date == day("05-06")
    assert read_date("5/6", WEDNESDAY).options == (day("06-05"), day("05-06"))


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Fri-Sun", "03-12", "03-14"),
        ("Saturday through Tuesday", "03-13", "03-16"),
        ("tonight until Friday", "03-10", "03-12"),
        ("the 30th to the 2nd", "03-30", "04-02"),
        ("3rd-7th June", "06-03", "06-07"),
        ("April 28 - May 2", "04-28", "05-02"),
        ("between the 14th and the 17th of May", "05-14", "05-17"),
        ("30 Dec to 2 Jan", "12-30", "2028-01-02"),
        ("20/4-23/4", "04-20", "04-23"),
        ("4/20 to 4/23/2028", "2028-04-20", "2028-04-23"),
    ],
)
def test_a_stay_is_read(text, first, last):
    assert read_stay(text, WEDNESDAY) == (day(first), day(last))


def test_a_last_day_counts_from_the_first_unless_it_counts_from_today():
    assert read_last_day("Friday", day("04-05"), WEDNESDAY).date == day("04-09")
    assert read_last_day("tomorrow", day("04-05"), WEDNESDAY).doubt == "past"


def test_a_period_has_both_its_ends():
    assert read_date_range("next week", WEDNESDAY) == (day("03-15"), day("03-21"))
    assert read_date_range("in February", WEDNESDAY) == (day("2028-02-01"), day("2028-02-29"))
