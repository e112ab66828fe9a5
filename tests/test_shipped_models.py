"""Conversations with the shipped assistants, on tables that they were not trained on."""

import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from msgspec import structs

from graphtalk import Assistant
from graphtalk.kb import KnowledgeBase, load_kb
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device, Graph
from graphtalk.seq2seq.cache import DecodingCache
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.responder import FALLBACK, Responder
from tests.core import world
from tests.support import ROOT

NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)
OTHER_TOWN = ROOT / "benchmarks/towns/calloway-falls"
TABLES = {"restaurant": world.RESTAURANTS, "hotel": world.HOTELS, "train": world.TRAINS}
BOOK = "Book Saffron Yard for 4 people next Friday at 7:30 pm"


def town(names=TABLES, **options):
    kb = KnowledgeBase({name: world.table(TABLES[name]) for name in names})
    return Assistant("town", kb, clock=lambda: NOW, **options)


@pytest.fixture(scope="module")
def assistant():
    return town()


def talk(assistant, *messages):
    conversation = assistant.conversation()
    return [conversation.say(message) for message in messages]


def cells(reply):
    return {entity.column: entity.text for entity in reply.entities if entity.source == "kb"}


@pytest.mark.parametrize(
    ("messages", "table", "where"),
    [
        (
            ["a cheap thai place in the old town?"],
            "restaurant",
            {"food": "thai", "area": "old town", "pricerange": "cheap"},
        ),
        (
            ["I need a restaurant", "inexpensive", "in the center"],
            "restaurant",
            {"area": "centre", "pricerange": "cheap"},
        ),
        (["sri lankan food please", "actually, make it Thai"], "restaurant", {"food": "thai"}),
        (["a thai restaurant in the centre", "any area"], "restaurant", {"food": "thai"}),
        (["tell me about alder lodge", "find a restaurant near the hotel"], "restaurant", {"area": "old town"}),
        (["LOOKING FOR AN EXPENSVE RESTAURANT"], "restaurant", {"pricerange": "expensive"}),
        (["somewhere to stay with parking"], "hotel", {"parking": "yes"}),
        (["a train from ashby to port isaac on monday", "after 9"], "train", {"leaveAt": {"min": "09:00"}}),
        (["monday train to port isaac from ashby, arriving by 5:30 pm"], "train", {"arriveBy": {"max": "17:30"}}),
    ],
)
def test_town_looks_up_what_was_asked_for(assistant, messages, table, where):
    journey = {"departure": "ashby", "destination": "port isaac", "day": "monday"} if table == "train" else {}
    [lookup] = talk(assistant, *messages)[-1].lookups
    assert (lookup.table, lookup.where) == (table, journey | where)


def test_town_offers_another_and_answers_several_questions_about_it(assistant):
    replies = talk(assistant, "thai food in the old town", "another one", "what's the phone number and price range?")
    assert [cells(reply)["name"] for reply in replies[:2]] == ["O'Malley's Little Kitchen", "Café Zoë"]
    assert cells(replies[2]) == {"name": "Café Zoë", "phone": "0101", "pricerange": "cheap"}


def test_town_tells_flags_as_they_are(assistant):
    response = talk(assistant, "Does Alder Lodge have parking and wifi?")[0].response
    assert "has parking" in response
    assert "does not have internet" in response


def test_town_quotes_no_row_where_nothing_matches_or_the_table_is_absent(assistant):
    [empty], [absent] = talk(assistant, "a greek restaurant"), talk(town(["restaurant"]), "I need a hotel")
    assert (empty.lookups[0].matches, cells(empty), empty.fallback) == (0, {}, False)
    assert (absent.lookups, cells(absent), absent.fallback) == ([], {}, False)
    assert "no information" in absent.response


def test_an_off_topic_message_gets_the_fallback_and_changes_nothing(assistant):
    conversation = assistant.conversation()
    conversation.say("thai food in the centre")
    before = conversation.memory
    reply = conversation.say("who won the football last night?")
    assert (reply.response, reply.fallback, conversation.memory) == (FALLBACK, True, before)
    assert reply.confidence < 0.5
    assert cells(conversation.say("phone number?"))["phone"] == "0104"


def test_town_asks_for_what_is_missing_and_books_once(assistant):
    replies = talk(assistant, "Saffron Yard please", "book it for 4 people", "tomorrow at 7", "yes, book it")
    assert [len(reply.actions) for reply in replies] == [0, 0, 1, 0]
    [action] = replies[2].actions
    assert (action.item["name"], action.details) == (
        "Saffron Yard",
        {"people": 4, "date": "2027-01-02", "time": "19:00"},
    )
    assert action.reference in replies[2].response


@pytest.mark.parametrize("status", ["refused", "failed", "unknown"])
def test_a_setback_is_told_with_the_operators_words(status):
    [reply] = talk(town(on_action=lambda action: structs.replace(action, status=status, message="Ring 12.")), BOOK)
    assert (reply.actions[0].status, reply.fallback) == (status, False)
    assert "Ring 12." in reply.response
    assert "booked" not in reply.response


@pytest.mark.parametrize("device", [Device("cpu"), Device("cpu", rehearsal=True)], ids=["plain", "bound"])
def test_an_answer_does_not_depend_on_its_batch(assistant, device):
    texts = ["thai food", "🙂", "a train from ashby " * 30, "does the grand pier have wifi", "hello", "sushi, please"]
    responder = Responder(Bundle.open("town"), device)
    drafts = [responder.start(text, Memory(), assistant.catalog, now=NOW) for text in texts]
    responder.advance(drafts)
    assert [draft.reply for draft in drafts] == [talk(assistant, text)[0] for text in texts]


def test_the_cache_saves_decoder_calls_and_changes_no_answer(monkeypatch):
    messages = ["a cheap restaurant", "thai", "the phone number?", "a hotel with parking", "its address", "thanks, bye"]
    practised, fresh, calls, run = town(), town(), [], Graph.run
    fresh.engine.responder.writer.cache = DecodingCache()
    monkeypatch.setattr(Graph, "run", lambda graph, *given, **named: calls.append(graph) or run(graph, *given, **named))
    replies = talk(practised, *messages)
    with_cache = len(calls)
    assert replies == talk(fresh, *messages)
    assert with_cache < 0.6 * (len(calls) - with_cache)


def test_an_explanation_has_a_weight_for_each_word_and_node(assistant):
    conversation = assistant.conversation()
    conversation.say("a thai restaurant")
    explanation = conversation.say("in the centre", explain=True).explanation
    first, nodes = explanation["attention"][0], {node["id"] for node in explanation["graph"]["nodes"]}
    assert explanation["parse"]["words"] == ["in", "the", "centre"]
    assert (len(first["query"]), len(first["history"])) == (3, len(explanation["history"]))
    assert sum(first["query"]) == pytest.approx(1, abs=0.01)
    assert set(first["kb"]) <= nodes


def test_dstc2_reaches_a_matching_restaurant_and_quotes_only_its_cells():
    assistant, rows = Assistant("dstc2", OTHER_TOWN), load_kb(OTHER_TOWN).tables["restaurant"].rows
    reached = 0
    for goal in random.Random(0).sample(rows, 20):
        wish = f"I'd like a {goal['pricerange']} {goal['food']} restaurant in {goal['area']}"
        replies = talk(assistant, wish, "What is the phone number?")
        quoted = [entity for reply in replies for entity in reply.entities if entity.row is not None]
        assert all(rows[entity.row][entity.column] == entity.text for entity in quoted)
        assert not any(mark in reply.response for reply in replies for mark in ("_", "<", "api_call"))
        phones = [rows[entity.row] for entity in quoted if entity.column == "phone"]
        reached += any(all(row[name] == goal[name] for name in ("food", "area", "pricerange")) for row in phones)
    assert reached >= 16


def test_chat_answers_each_line():
    command = [sys.executable, "-m", "graphtalk", "chat"]
    lines = "a cheap thai place in the old town\n\nthanks, bye\n"
    answers = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(answers) == 2
    assert "Lantern House" in answers[0]
