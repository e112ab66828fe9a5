import pytest

from graphtalk.dialogue.commands import Check, Count, Find, Named, Ordinal, Search, Tell
from graphtalk.kb.schema import Column, Kind
from graphtalk.nlg.labels import flag_predicate
from graphtalk.nlg.plain import describe
from graphtalk.query.filters import AnyOf, Not, Op, Order
from tests.core.dialogue.shop import Talk, catalog_of, find, where

CLASSES = """Class|Level|Starts|Taught By|Languages|Places Left
Wheel|Beginner|10:00|Ann Lee|English, French|1
Glaze|Advanced|19:00|Bo Chan|English|4
Kiln|Beginner|14:00|Ann Lee|German, English|0"""


@pytest.mark.parametrize(
    ("label", "yes", "no"),
    [
        ("parking", "has parking", "has no parking"),
        ("balcony", "has a balcony", "has no balcony"),
        ("furnished", "is furnished", "is not furnished"),
        ("dogs allowed", "allows dogs", "does not allow dogs"),
        ("breakfast included", "includes breakfast", "does not include breakfast"),
        ("in stock", "is in stock", "is not in stock"),
        ("gluten free", "is gluten free", "is not gluten free"),
        ("takes cards", "takes cards", "does not take cards"),
    ],
)
def test_a_flag_is_said_as_a_predicate(label, yes, no):
    column = Column(name=label, kind=Kind.FLAG, label=label)
    assert [" ".join(flag_predicate(column, holds)) for holds in (True, False)] == [yes, no]


@pytest.mark.parametrize(
    ("condition", "phrase"),
    [
        (where("Level", "Beginner"), "2 Beginner classes"),
        (where("Starts", "12:00", Op.ABOVE), "2 classes that start after 12:00"),
        (where("Starts", "09:00..15:00"), "2 classes that start between 09:00 and 15:00"),
        (where("Taught By", "Bo Chan"), "1 class that is taught by Bo Chan"),
        (Not(where("Languages", "French")), "2 classes whose languages do not include French"),
        (where("Places Left", 1, Op.MIN), "2 classes with at least 1 place left"),
        (AnyOf((where("Level", "Beginner"), where("Level", "Advanced"))), "3 Beginner or Advanced classes"),
    ],
)
def test_a_condition_is_said_by_the_form_of_its_label(condition, phrase):
    assert Talk(catalog_of(classes=CLASSES)).say(Count("classes", Search(filters=(condition,)))).endswith(f" {phrase}.")


def test_several_cells_make_sentences():
    talk = Talk(catalog_of(classes=CLASSES))
    reply = talk.say(Tell("classes", (Named("wheel", (0,)),), ("Starts", "Places Left", "Languages")))
    assert reply == "Wheel starts at 10:00 and has 1 place left. The languages are English, French."


def test_only_a_common_noun_gets_an_article():
    assert " in the north" in Talk().say(find(where("Area", "north")))
    assert " in Soho" in Talk().say(find(where("Area", "Soho")))


def test_suggestions_follow_from_the_reply():
    assert Talk().reply(find()).suggestions[-1] == "Show me more"
    assert Talk().reply(find(where("Area", "north"), where("Beds", 6))).suggestions[0] == "Yes, please"


def test_a_command_is_described_in_plain_words():
    search = Search(filters=(Not(where("Area", "Soho")), where("Price", 0.0, Op.ABOVE)), order=Order("Beds", True))
    assert describe(Find("cabins", search, ("Phone",))) == (
        "find cabins where not (Area is Soho) and Price is above 0, highest Beds first, telling Phone"
    )
    check = Check("cabins", Ordinal(1), (where("Sauna", "yes"),))
    assert describe(check) == "check whether Sauna is yes for row 2 of those shown in cabins"
