import random
import re
from datetime import date, datetime

import pytest

from graphtalk.text.dates import read_date, read_date_range, read_stay
from graphtalk.text.details import find_details
from graphtalk.text.party import read_nights, read_party
from graphtalk.text.times import read_time

WEDNESDAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    "marked",
    [
        "table for [people 5] [date tomorrow] at [time half seven]",
        "for [people 2] at [time 8] on [date the 14th]",
        "[date Sat] [time 7.30pm] [people 6 ppl]",
        "[people 4 people] [date Friday] [time 8pm]",
        "[date March 19] [time 7pm] for [people 3]",
        "[date 19 March] at [time 19:00], party of [people 8]",
        "[date Thursday 25/03] [time 11.00am]",
        "[date Tues the 16th] [time 7pm]",
        "[date Friday 19th] for [people 4] at [time eight fifteen]",
        "[date Monday in two weeks] at [time noon]",
        "[date the Saturday after Easter] at [time 1pm]",
        "for [people 2 adults and a 6 year old] [date tonight]",
        "[people 2 adults and 2 kids] aged 4 and 7",
        "[people me and my other half], [date a week on Sunday]",
        "[people two families of four] on [date Sunday]",
        "[people 4 not including me] at [time 6pm]",
        "a cab [time in three quarters of an hour]",
        "[nights 3 nights] from [date 2 April]",
        "check in [date Friday], check out [until Monday]",
        "arriving on [date the 20th] and leaving on [until the 23rd]",
        "in on [date Friday], out on [until Sunday]",
        "arrival [date 20 April], departure [until 23 April]",
        "a room [date 3rd-7th June] for [people 2]",
        "for [nights a week] from [date Saturday]",
        "it's mum's 60th, [people 9 of us]",
        "may I book for [date 3 May]",
        "[people 4 adults and 2 under 5s] on [date Sunday]",
        "[people 4 or 5 people] at [time 7:30 or 8]",
        "[date tmrw nite] [time 9ish] [people 4 ppl]",
        "[time in 2 hrs 15]",
        "wed like it on [date monday]",
        "[people 3 people] for [nights 1 night] from [date Monday]",
        "[nights one night] on [date Friday]",
        "for [nights a night] from [date the 20th]",
        "staying [nights 3 days] from [date Friday]",
        "[date the night before Easter]",
        "for [people 4] [date January 5th]",
        "we sat in the sun last time",
        "my name is April March",
        "ask for June at reception",
        "a table on the 1st floor",
        "we are at 12 Station Road",
        "call me on 07700 900123",
        "about £7.50 each",
        "room 214, 2 cots and 3 towels",
        "is it open 24/7",
        "a 4 star place rated 4.5/5",
        "half portions for the kids",
        "wait a second",
        "my son is 7",
        "[date Friday] after [time 6pm]",
        "my 6 year old loves pasta",
        "we have a 2 year old",
        "[date 9 may], [time 12 noon]",
        "[date 9 may] [time 12 midday]",
        "[date 4 june], 10 if possible",
        "[date 4 june, 2027]",
        "table for [people 2] on [date Friday], it's our 25th anniversary",
    ],
)
def test_the_details_of_a_message_are_found_and_nothing_else(marked):
    text = re.sub(r"\[\w+ |]", "", marked)
    found = [(span.kind, text[span.start : span.end]) for span in find_details(text, WEDNESDAY)]
    assert found == re.findall(r"\[(\w+) (.*?)]", marked)


def test_no_run_of_the_parsers_own_words_raises_or_overlaps():
    words = (
        "the a on at for in to of and from after before next last half past quarter week weeks day month year night "
        "nights pm am may feb friday sat tomorrow easter 0 1 2 12 29 31 99 2027 9999 0000 1st 31st 1/2 7:30 7.30 , - "
        "/ me my adults people couple hours minutes twenty hundred thousand aged old not including ² ٣ "
    )
    generator = random.Random(7)
    for _ in range(1500):
        text = " ".join(generator.choices(words.split(), k=generator.randint(1, 6)))
        read_party(text), read_nights(text), read_time(text, now=datetime(2027, 3, 10, 14, 20))
        read_date(text, WEDNESDAY), read_date_range(text, WEDNESDAY), read_stay(text, WEDNESDAY)
        edges = [edge for span in find_details(text, WEDNESDAY) for edge in span[:2]]
        assert edges == sorted(edges), text
