import pytest

from graphtalk.seq2seq.linking import Linker
from graphtalk.simulator.delexicalizer import Context, Delexicalizer
from graphtalk.simulator.vocabulary import ASSISTANT, USER


@pytest.fixture(scope="module")
def read(simulator, small_town):
    linker = Linker(simulator.schema, small_town.tables, every_column=True)
    return Delexicalizer(small_town, linker, simulator.lexicon).read


@pytest.mark.parametrize(
    ("role", "topic", "text", "expected"),
    [
        (
            USER,
            None,
            "A 4-star hotel for 4 people, four nights",
            "a [hotel.stars] - star hotel for [hotel.people] people , [hotel.nights] nights",
        ),
        (
            USER,
            "hotel",
            "A train to Aldermere from Wrenmouth on Friday",
            "a train to [train.destination] from [train.departure] on [train.day]",
        ),
        (
            USER,
            "train",
            "Arrive by 5 pm, leaving after 09:00",
            "arrive by [train.arriveBy] , leaving after [train.leaveAt]",
        ),
        (USER, "hotel", "A taxi from Birch Lodge to the Anchor", "a taxi from [taxi.departure] to [taxi.destination]"),
        (USER, "hotel", "Find me one today, on Friday", "find me one today , on [hotel.date]"),
        (
            ASSISTANT,
            "hotel",
            "I have 2 guesthouses, cheaply priced",
            "i have [hotel.#count] [hotel.type] -s , [hotel.pricerange] -ly priced",
        ),
        (
            ASSISTANT,
            "hotel",
            "Call 01632 960002. Reference 7HQK2M9X",
            "call [hotel.phone] . reference [hotel.#reference]",
        ),
        (ASSISTANT, "train", "It is £9.50 and takes 38 minutes", "it is [train.price] and takes [train.duration]"),
        (ASSISTANT, "train", "9.50 quid, for 38 min", "[train.price] , for [train.duration]"),
        (ASSISTANT, "train", "The total is 9.5 GBP", "the total is [?amount]"),
        (ASSISTANT, "hotel", "It is held for 15 minutes", "it is held for [?number] minutes"),
    ],
)
def test_placeholders_keep_their_meaning(read, role, topic, text, expected):
    assert " ".join(read(role, text, Context(["hotel", "train", "taxi"], topic=topic)).tokens) == expected


def test_a_bare_number_answers_the_question_before_it(read):
    context = Context(["hotel"], topic="hotel")
    read(ASSISTANT, "For how many nights?", context)
    assert read(USER, "3 please", context) == (("[hotel.nights]", "please"), {("hotel", "nights"): "3"})
