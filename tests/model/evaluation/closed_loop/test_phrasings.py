import re
from random import Random

import pytest

from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.corpora.multiwoz_schema import RESTAURANT, TABLES
from graphtalk_model.evaluation.closed_loop.acts import Act
from graphtalk_model.evaluation.closed_loop.keyboard import type_out
from graphtalk_model.evaluation.closed_loop.mining import HeldOut, UserTurn, mine
from graphtalk_model.evaluation.closed_loop.phrasebook import Phrasebook
from graphtalk_model.evaluation.closed_loop.sources import held_out
from graphtalk_model.evaluation.closed_loop.world import World
from graphtalk_model.evaluation.closed_loop.written import write
from tests.model.evaluation.closed_loop.village import SCHEMA, WORLD
from tests.support import shared_data

KNOWN = UserTurn("", "inn", {"area": "harbour", "pricerange": "cheap"})


def mined(text, table="inn", values=None, **labels):
    return mine(HeldOut([[UserTurn(text, table, values or {}, **labels), KNOWN]]), SCHEMA)


@pytest.mark.parametrize(
    ("text", "values", "labels", "intent", "slots", "template"),
    [
        ("Any inn in the north?", {"area": "north"}, {"opens": True}, "find", {"area"}, "Any inn in the {area}?"),
        ("Yes, it must have parking.", {"parking": "yes"}, {}, "inform", {"parking"}, "it must have parking."),
        ("Try the north.", {"area": "north"}, {"changed": {"area"}}, "change", {"area"}, "Try the {area}."),
        ("Book it for two nights.", {"nights": "2"}, {}, "book", {"nights"}, "Book it for {nights} nights."),
        ("What is the postcode?", {}, {"requested": {"postcode"}}, "ask", {"postcode"}, "What is the postcode?"),
        ("One near the sight.", {"area": "north"}, {}, "inform", {"area@"}, "One near {area@}."),
        ("The area doesn't matter.", {}, {}, "any", {"area"}, "The area doesn't matter."),
    ],
)
def test_a_sentence_that_its_labels_account_for_becomes_a_template(text, values, labels, intent, slots, template):
    [found] = mined(text, values=values, **labels)
    assert (found.intent, found.slots, found.text) == (intent, slots, template)


@pytest.mark.parametrize(
    ("text", "table", "values"),
    [
        ("A cheap one in the north.", "inn", {"area": "north"}),
        ("In the north, for 4 of us.", "inn", {"area": "north"}),
        ("Not in the north.", "inn", {"area": "north"}),
        ("In the north, and what is the postcode?", "inn", {"area": "north"}),
        ("In the north, and a ferry.", "inn", {"area": "north"}),
        ("In the north of Aldby.", "inn", {"area": "north"}),
        ("I don't need parking.", "inn", {"parking": "yes"}),
        ("I am going to aldby.", "ferry", {"origin": "aldby"}),
        ("I must leave before 10:00.", "ferry", {"leaves": "10:00"}),
    ],
)
def test_a_sentence_that_means_more_or_other_than_its_labels_is_dropped(text, table, values):
    assert mined(text, table, values) == []


def test_slots_that_no_human_said_are_added_in_written_words_and_counted():
    phrasebook = Phrasebook(WORLD, mined("I need a cheap inn", values={"pricerange": "cheap"}, opens=True))
    text = phrasebook.say(Act("find", "inn", {"pricerange": "expensive", "parking": "yes"}), Random(0))
    assert re.fullmatch(r"I need an expensive inn\. I .* with parking.*", text)
    assert phrasebook.used == {"human": 1, "written": 1}


def test_typing_keeps_times_and_slips_in_one_word_at_most():
    text = "I'd like a cheap table, at 17:30 please."
    assert type_out(text, "lower_case", Random(0)) == "id like a cheap table at 17:30 please"
    typed = [type_out(text, "typos", Random(seed)).split() for seed in range(50)]
    assert {sum(a != b for a, b in zip(words, text.split(), strict=True)) for words in typed} == {0, 1}


@pytest.mark.parametrize(("folder", "tables", "least"), [("multiwoz", TABLES, 2000), ("dstc2", (RESTAURANT,), 1000)])
def test_a_corpus_gives_templates_with_no_value_left_in_them(folder, tables, least):
    schema = Schema(tables)
    templates = mine(held_out(World(schema, {}), None, shared_data(folder).parent, "dev"), schema)
    assert len(templates) > least
    assert {template.intent for template in templates} >= {"find", "inform", "change", "any", "ask", "bye"}
    assert [t.text for t in templates if re.search(r"(?i)\d|\b(north|cheap|italian|friday|cambridge)\b", t.text)] == []


def test_a_flag_whose_name_sounds_like_a_journey_is_still_worded_as_a_flag():
    table = TableSchema("shop", "name", (Column("name"), Column("pickup", "flag", searched=True)))
    assert "with pickup" in write("inform", table, {"pickup": "yes"}, Random(0))
