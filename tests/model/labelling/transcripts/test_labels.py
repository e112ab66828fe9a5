import pytest

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts.bookings import booking_in, details_named, verdict
from graphtalk_model.labelling.transcripts.labelling import label
from graphtalk_model.labelling.transcripts.reading import Reader

COLUMNS = (
    Column("name"),
    Column("town", searched=True),
    Column("beds", "number", searched=True, labels=("beds", "bed")),
    Column("baths", "number", searched=True, labels=("baths", "bath")),
    Column("heated", "flag", searched=True, labels=("heated",)),
    Column("phone", labels=("phone",)),
    Column("rent", "number", searched=True, labels=("rent",)),
)
CABINS = TableSchema("cabins", "name", COLUMNS)
CABINS = TableSchema("cabins", "name", COLUMNS, details_named(["people", "date", "time"], CABINS))
CELLS = [
    ("Fern Hollow", "Oakby", "2", "1", "yes", "555-0101", "900"),
    ("Fern Hollow", "Oakby", "3", "2", "no", "555-0102", "1400"),
    ("Owl Roost", "Oakby", "2", "2", "no", "555-0103", "1100"),
]
NAMES = [column.name for column in COLUMNS]
KB = KnowledgeBase({"cabins": Table(NAMES, [dict(zip(NAMES, cells, strict=True)) for cells in CELLS])})
READER = Reader(Catalog(Schema((CABINS,)), KB), [])
OFFER = ("A cabin in Oakby", "Try Fern Hollow, with 2 beds.")


def chat(*texts):
    return READER.read(Transcript("1", [(("user", "assistant")[at % 2], text) for at, text in enumerate(texts)]))


def last_label(*texts):
    turn = label(chat(*texts))[(len(texts) - 1) // 2].turn
    return turn.move or " ".join(edit.token(with_value=True) for edit in turn.requests[0].edits)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("Two baths and 3 beds", "Fern Hollow has 3 beds."), "<is:baths=2> <is:beds=3>"),
        (("A cabin", "How many baths?", "Two, please", "Try Owl Roost."), "<is:baths=2>"),
        (("At least 2 beds, under $1,200", "Try Owl Roost."), "<min:beds=2> <max:rent=1200>"),
        (("An unheated one", "Try Owl Roost."), "<no:heated>"),
        (("One that is not heated", "Try Owl Roost."), "<no:heated>"),
        (("A heated one", "Try Owl Roost."), "unclear"),
        ((*OFFER, "Is it heated?", "Yes, it is heated."), "<ask:heated>"),
        ((*OFFER, "How do I ring them?", "Dial 555-0101."), "<ask:phone>"),
        ((*OFFER, "Hmm, no good", "Owl Roost, then."), "<another>"),
        ((*OFFER, "Book it for 4 at 7", "Which day, for 4 people at 7 pm?"), "<is:people=4> <is:time=19:00> <reserve>"),
        ((*OFFER, "Nice", "Shall I book it?", "Don't book it yet", "Anything else?"), "decline"),
        ((*OFFER, "That is all for today", "Bye."), "leave"),
    ],
)
def test_a_turn_is_labelled_from_its_words_and_the_reply(texts, expected):
    assert last_label(*texts) == expected


def test_a_repeated_name_is_resolved_on_the_cells_beside_it():
    [exchange] = chat("Any cabin", "Fern Hollow costs $1,400.")
    assert exchange.offered["phone"] == "555-0102"


@pytest.mark.parametrize(("answer", "is_booking"), [("Yes.", True), ("Yes, but at 5 pm.", False), ("No.", False)])
def test_a_booking_is_a_stated_time_that_the_user_accepts_unchanged(answer, is_booking):
    assert bool(booking_in(chat(*OFFER, "Book it", "Friday at 3 pm, then?", answer, "I see."), CABINS)) == is_booking


def test_words_of_success_outrank_an_apology():
    assert verdict(READER.message("It is booked. Sorry, I am unable to find the phone.")) == "confirmed"
    assert verdict(READER.message("Sorry, it could not be booked.")) == "refused"
