import pytest

from graphtalk.dialogue.commands import Check, Count, Find, Named, Ordinal, Search, Tell
from graphtalk.kb.schema import Column, Kind
from graphtalk.nlg.flags import flag_predicate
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
        ("sold out", "is sold out", "is not sold out"),
        ("no kids", "does not allow kids", "allows kids"),
        ("sees children", "sees children", "does not see children"),
        ("permit required", "requires a permit", "does not require a permit"),
        ("members free", "is free for members", "is not free for members"),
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


@pytest.mark.parametrize(
    ("table", "text", "reply"),
    [
        ("wines", "Wine|Country\nTor|France\nAsh|Chile", "Tor is from France."),
        ("chalets", "Chalet|Country\nTor|France\nAsh|Chile", "Tor is in France."),
        ("homes", "Home|YrBuilt\nTor|1998\nAsh|2004", "Tor was built in 1998."),
        ("classes", "Class|Weeks|Starts\nTor|8|10:00\nAsh|6|11:00", "Tor lasts 8 weeks."),
        ("plans", "Plan|Mins\nTor|300\nAsh|500", "Tor has 300 minutes."),
        ("bars", "Bar|has_seating_outdoors\nTor|True\nAsh|False", "Yes, Tor has seating outdoors."),
        ("staff", "Name|Job Title\nTor|Developer\nAsh|Head of HR", "Tor is a Developer."),
        ("clubs", "Club|Meets\nTor|Tuesday\nAsh|Friday", "Tor meets on Tuesday."),
        ("buses", "Bus|From|To\nTor|Ely|Diss\nAsh|Diss|Ely", "Tor leaves from Ely."),
        ("oils", "Oil|Use On\nTor|wood\nAsh|steel", "The “use on” entry for Tor is wood."),
    ],
)
def test_a_cell_is_told_as_its_label_and_its_table_suggest(table, text, reply):
    column = text.split("\n")[0].split("|")[1]
    assert Talk(catalog_of(**{table: text})).say(Tell(table, (Named("tor", (0,)),), (column,))) == reply


def test_a_description_names_its_row_once():
    talk = Talk()
    assert talk.say(Tell("cabins", (talk.named("Luigi's"),))) == (
        "Luigi's is a cabin in Lakeside with 2 beds, has no sauna, and allows dogs. "
        "The price is £95, the weight is 980 kg, the opening hours are Mon-Fri 9:00-17:00 "
        "and the phone number is 01632 960006."
    )


def test_conditions_of_different_forms_are_joined_as_clauses():
    reply = Talk().say(find(where("Sauna", "yes"), where("Dogs Allowed", "yes")))
    assert reply == "I found one cabin that has a sauna and allows dogs: Cedar (£60)."


def test_only_a_common_noun_gets_an_article():
    assert " in the north" in Talk().say(find(where("Area", "north")))
    assert " in Soho" in Talk().say(find(where("Area", "Soho")))


def test_conditions_on_one_column_are_said_once():
    def count(*filters):
        return Talk(catalog_of(classes=CLASSES)).say(Count("classes", Search(filters=filters)))

    english, french, german = (where("Languages", name) for name in ("English", "French", "German"))
    assert count(english, french) == "There is 1 class whose languages include English and French."
    assert count(Not(french), Not(german)) == "There is 1 class whose languages do not include French or German."


def test_a_number_that_the_table_writes_as_a_word_is_said_so():
    flats = catalog_of(flats="Flat|Beds|Floor\nTor|Studio|Ground\nAsh|2|1st\nElm|3|2nd\nOak|1|3rd")
    assert Talk(flats).say(find(where("Beds", 0.0), where("Floor", 0.0), table="flats")) == (
        "I found one Studio flat whose floor is Ground: Tor."
    )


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


def test_what_is_booked_lasts_its_minutes_and_a_name_is_said_once():
    spa = "Treatment|Minutes\nWrap|60\nFacial|45"
    talk = Talk(catalog_of('[tables.treatments]\nbooking = ["date"]', treatments=spa))
    assert talk.say(Tell("treatments", (Named("wrap", (0,)),), ("Minutes",))) == "Wrap lasts 60 minutes."
    assert "Wrap is longer: 60 minutes." in talk.say(Find("treatments", Search(order=Order("Minutes", True))))
    assert talk.say(Find("treatments", Search(filters=(where("Treatment", "Facial"),)))).count("Facial") == 1
