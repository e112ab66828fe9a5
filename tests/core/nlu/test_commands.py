"""From the decoder's decisions to commands. The decisions are given, so no model is needed."""

import re
from datetime import datetime

import pytest

from graphtalk.dialogue import commands as c
from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.constraints import constrain
from graphtalk.nlu.decoding import Decision, Mention
from graphtalk.nlu.grounding import Grounder
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk.nlu.sharing import find_sharing, searched_table
from graphtalk.nlu.topics import split_topics
from graphtalk.nlu.writing import table_naming, write_commands
from graphtalk.query.filters import AnyOf, Compare, Not, Op, Order
from graphtalk.text.tokens import tokenize

TABLES = {
    "tents": """Tent|Colour|Price|Uses|Porch
        Ridge Walker|Green|£120|Hiking, Festivals|yes
        Dome Four|Blue|£240|Family|no
        Solo Peak|Green|£310|Hiking|no""",
    "stoves": "Stove|Fuel\nEmber|Gas\nFlint|Paraffin\nSpark|Gas",
    "hotel": "name|type|stars\nMill House|hotel|3\nQuay Rooms|guesthouse|4\nHigh Elms|guesthouse|3",
    "train": """trainID|departure|destination|day|leaveAt
        T1|Oster|Lyde|Monday|09:00
        T2|Lyde|Oster|Friday|10:00""",
}
SHOWN = Context(phase=Phase.SHOWN, table="tents")
PROPOSED = Context(phase=Phase.PROPOSED, table="tents")
GREEN, HIKING, FAMILY = (
    Compare(*it) for it in (("Colour", Op.IS, "Green"), ("Uses", Op.IS, "Hiking"), ("Uses", Op.IS, "Family"))
)


def table(text):
    header, *rows = (line.strip().split("|") for line in text.splitlines())
    return Table(header, [dict(zip(header, row, strict=True)) for row in rows])


CATALOG = Catalog(KnowledgeBase({name: table(text) for name, text in TABLES.items()}))


def commands(intent, marked, context=SHOWN, *, chosen="tents", asked=(), marks=None, chance=0.99):
    """`marked` has each span as [words|role column]."""
    text, mentions = "", []
    for at, part in enumerate(re.split(r"\[(.*?)\]", marked)):
        said, _, label = part.partition("|")
        if at % 2:
            role, _, column = label.partition(" ")
            mentions.append(Mention(len(text), len(text) + len(said), Role(role), column or None))
        text += said
    tokens = tokenize(text)
    links = CATALOG.linker.link([token.word for token in tokens])
    grounder = Grounder(text, tokens, links, CATALOG, datetime(2027, 1, 4), lambda *_: None)
    name = table_naming(mentions, grounder, chosen)
    intent = Intent(intent)
    decision = Decision(
        intent, {intent: chance}, False, name, tuple(mentions), asked, None, marks or {}, frozenset(), 0
    )
    decision = constrain(decision, CATALOG.tables[name].schema, text, tokens, links, context)
    return write_commands(decision, grounder, context)


@pytest.mark.parametrize(
    ("marked", "filters"),
    [
        ("not [gren|not Colour], under [200 quid|below Price]", (Not(GREEN), Compare("Price", Op.BELOW, 200))),
        ("[green|is Colour] or [blue|is Colour]", (AnyOf((GREEN, Compare("Colour", Op.IS, "Blue"))),)),
        ("for [hiking|is Uses] and the [family|is Uses]", (HIKING, FAMILY)),
        ("[hiking|is Uses] and [family|is Uses], either will do", (AnyOf((HIKING, FAMILY)),)),
        ("[green|is Uses]", (GREEN,)),
        ("green?", (GREEN,)),
        ("not [hiking|not Uses] or [family|is Uses]", (Not(HIKING), Not(FAMILY))),
        ("[bottle|is Colour] [green|is Colour]", (GREEN,)),
        ("[non porch|is Colour]", (Compare("Porch", Op.IS, "no"),)),
        ("[purple|is Colour]", (Compare("Colour", Op.IS, "purple"),)),
    ],
)
def test_spans_become_filters_on_parsed_values(marked, filters):
    assert commands("find", marked) == [c.Find("tents", c.Search(filters=filters))]


def test_marks_and_wishes_that_no_column_holds_are_all_kept():
    [find] = commands(
        "find", "cheapest with a porch and a [skylight|is]", marks={"Price": Mark.LOWEST, "Porch": Mark.YES}
    )
    assert find.search == c.Search(
        filters=(Compare("Porch", Op.IS, "yes"),), order=Order("Price", False), unheld=("skylight",)
    )


@pytest.mark.parametrize("name", ["[Ridge Runner|row]", "[Ridge|row] Runner"])
def test_a_name_that_the_table_lacks_is_not_replaced_by_a_like_one(name):
    [tell] = commands("tell", f"price of the {name}", asked=("Price",))
    assert tell.rows == (c.Named("Ridge Runner", (), (0,)),)


def test_with_no_row_in_hand_capitalised_words_are_a_name():
    [tell] = commands("tell", "what does the Storm Haven cost", Context(), asked=("Price",))
    assert tell.rows == (c.Named("Storm Haven", ()),)


def test_a_name_that_the_network_missed_is_not_passed_over_for_the_row_in_hand():
    [tell] = commands("tell", "and dome four costs?", asked=("Price",))
    assert tell.rows == (c.Named("dome four", (1,)),)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [("about the [Flint|row]", "stoves"), ("any [paraffin|is]?", "stoves"), ("a [paraffin|is] tent", "tents")],
)
def test_a_name_or_a_value_may_overrule_the_choice_of_table(marked, expected):
    assert commands("find", marked)[0].table == expected


def test_from_and_to_place_their_stations_and_a_date_gives_the_day():
    marked = "to [Lyde|is departure] from [Oster|is departure] on [Monday|date]"
    find, give = commands("find", marked, chosen="train")
    assert {(it.column, it.value) for it in find.search.filters} == {
        ("destination", "Lyde"),
        ("departure", "Oster"),
        ("day", "Monday"),
    }
    assert give == c.Give((c.Given("date", "Monday"),))


def test_a_comparison_with_one_row_is_a_search_and_with_two_a_contrast():
    [find] = commands("find", "cheaper than [Dome Four|row]", marks={"Price": Mark.LOWER})
    assert (find.search.relative, find.search.anchor.rows) == (Order("Price", False), (1,))
    for marked, yes_no in (
        ("is [Dome Four|row] cheaper than [Solo Peak|row]", True),
        ("is [Dome Four|row] or [Solo Peak|row] cheaper", False),
    ):
        [contrast] = commands("compare", marked, marks={"Price": Mark.LOWEST})
        assert (contrast.order, contrast.yes_no) == (Order("Price", False), yes_no)


def test_a_bare_number_is_the_only_number_that_the_booking_takes():
    assert commands("give", "make it [4|time]", chosen="train") == [c.Give((c.Given("people", "4"),))]


def test_asking_for_room_is_no_request_to_book():
    assert isinstance(commands("book", "Is [T1|row] available?", chosen="train")[0], c.Availability)
    assert isinstance(commands("book", "Is [T1|row] available? If so, book it", chosen="train")[0], c.Book)


def test_the_last_train_is_the_latest_to_leave():
    [find] = commands("find", "the last train to [Lyde|is destination]", chosen="train")
    assert find.search.order == Order("leaveAt", True)


@pytest.mark.parametrize(("marked", "dates"), [("we'd like to be [sat|date] outside", []), ("on [sat|date]", ["sat"])])
def test_a_word_that_only_looks_like_a_date_fills_nothing(marked, dates):
    [book] = commands("book", f"book [Dome Four|row] for [2 people|people], {marked}")
    assert [given.text for given in book.details if given.detail == "date"] == dates


def test_an_ordinal_is_no_name_and_one_more_is_not_one():
    assert commands("tell", "the [second|row] tent")[0].rows == (c.Ordinal(1),)
    assert commands("change", "add [one|people] more")[0].details == (c.Given("people", "one more"),)


def test_a_search_for_another_with_no_new_condition_asks_for_more():
    assert commands("find", "find me a different one") == [c.More()]
    assert commands("find", "another in [green|is Colour]") == [c.Find("tents", c.Search(filters=(GREEN,)))]


def test_a_doubtful_yes_or_one_with_a_detail_is_no_consent():
    assert commands("agree", "go on then", PROPOSED) == [c.Agree()]
    assert commands("agree", "could do", PROPOSED, chance=0.6) == [c.Hesitate()]
    assert commands("agree", "yes, [Friday|date]", PROPOSED) == [c.Give((c.Given("date", "Friday"),))]


@pytest.mark.parametrize(
    "parts",
    [
        ["Yes, that one.", "I also need a stove."],
        ["a green tent", "a gas stove"],
        ["Yes, that one.", "I also need a guesthouse."],
        ["I need a tent. It should also be green."],
        ["A green tent please. Is the stove included too?"],
        ["I'm going camping. I need a stove."],
    ],
)
def test_a_message_is_split_only_where_it_turns_to_another_table(parts):
    text = (" " if parts[0].endswith(".") else " and ").join(parts)
    assert split_topics(text, CATALOG, SHOWN) == parts


def test_a_number_of_nights_is_no_condition():
    find, give = commands("find", "[4|is stars] stars, for [3|is stars] nights", chosen="hotel")
    assert (len(find.search.filters), give) == (1, c.Give((c.Given("nights", "3 nights"),)))


@pytest.mark.parametrize(
    ("text", "filters"),
    [("an actual hotel", (Compare("type", Op.IS, "hotel"),)), ("a hotel", ()), ("any hotel type will do", ())],
)
def test_the_tables_own_name_is_a_type_only_where_the_message_insists(text, filters):
    assert commands("find", text, chosen="hotel") == [c.Find("hotel", c.Search(filters=filters))]


@pytest.mark.parametrize(("name", "rows"), [("Quay Rooms guesthouse", (1,)), ("Quay Rooms Annexe", ())])
def test_a_name_may_be_followed_by_the_rows_own_type(name, rows):
    assert commands("book", f"book [{name}|row]", chosen="hotel")[0].row.rows == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a guesthouse near the tent", "hotel"), ("what is near the tent?", "stoves"), ("others near the tent", "tents")],
)
def test_the_table_that_is_pointed_at_is_not_the_one_searched(text, expected):
    decision = Decision(Intent.FIND, {}, False, "tents", (), (), None, {}, frozenset(), 0, next_table="stoves")
    assert searched_table(text, decision, find_sharing(text, CATALOG), CATALOG) == expected


def test_whether_it_has_something_is_a_question_about_the_row_in_hand():
    (check,) = commands("find", "tell me the price and whether it has a porch", marks={"Porch": Mark.YES})
    assert check == c.Check("tents", c.Current(), (Compare("Porch", Op.IS, "yes"),))


def test_a_timetables_day_is_read_from_a_span_that_runs_past_it():
    (find,) = commands("find", "leaving [friday after|is leaveAt] lunch", chosen="train")
    assert find.search == c.Search(filters=(Compare("day", Op.IS, "Friday"),))


@pytest.mark.parametrize(
    ("marked", "details"),
    [
        ("[Bob Ray 07700900123|name]", {"name": "Bob Ray", "phone": "07700900123"}),
        ("[Bob Ray, tel. +44 7700 900123|name]", {"name": "Bob Ray", "phone": "+44 7700 900123"}),
        ("[(202) 555-0143 - Bob|name]", {"phone": "(202) 555-0143", "name": "Bob"}),
        ("at [11 07700 900123|time]", {"time": "11", "phone": "07700 900123"}),
        ("[Bob|name] bob.ray@mail.example.", {"name": "Bob", "email": "bob.ray@mail.example"}),
        ("[Bob Ray bob@ray.example|email]", {"email": "bob@ray.example"}),
        ("[0033 612 34 56 7|phone]", {"phone": "0033 612 34 56 7"}),
        ("[05-01-2027|date] [0930|time]", {"date": "05-01-2027", "time": "0930"}),
        ("[ring my wife on 07700900123|note]", {"note": "ring my wife on 07700900123"}),
    ],
)
def test_a_phone_number_or_an_email_address_is_plain_from_its_spelling(marked, details):
    [command] = commands("give", marked, Context(phase=Phase.COLLECTING, table="hotel"), chosen="hotel")
    assert {given.detail: given.text for given in command.details} == details


@pytest.mark.parametrize(
    ("marked", "detail"),
    [
        ("no, [five|time], my brother is coming", "people"),
        ("make it [8|time] please", "people"),
        ("we should be there around [8|time]", "time"),
        ("can we check in from [2|time]?", "time"),
        ("[8pm|time]", "time"),
    ],
)
def test_a_stay_has_no_time_so_a_bare_number_is_its_party(marked, detail):
    [command] = commands("give", marked, Context(phase=Phase.PROPOSED, table="hotel"), chosen="hotel")
    assert [given.detail for given in command.details] == [detail]
