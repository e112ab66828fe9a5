"""The judge on the sentences that `desk` writes: each true one passes, and its false twin is caught."""

import pytest

from graphtalk.dialogue.reply import Action
from graphtalk_model.evaluation.closed_loop.acts import Message, Wishes
from tests.model.evaluation.closed_loop.village import message, new_judge

CHEAP = message(area="old town", pricerange="cheap")
NOWHERE = message(area="harbour", pricerange="expensive")
CROSSING = message("ferry", origin="Aldby", destination="Skerry", leaves="10:00")
RIDE = message("cab", details={"pickup": "Map Room"})


def kinds(said, response, actions=()):
    return [error.kind for error in new_judge().read(said, response, actions).errors]


@pytest.mark.parametrize(
    ("said", "response", "true", "false", "kind"),
    [
        (CHEAP, "I found {}: Lantern House.", "one cheap inn in the old town with parking", "one cheap inn", "count"),
        (
            NOWHERE,
            "Sorry, I found no expensive inns in the harbour. Leaving aside the area, there {}.",
            "is one",
            "are 2",
            "count",
        ),
        (CROSSING, "I found {} ferries to Skerry that leave at 10:00 or later.", "2", "3", "count"),
        (CROSSING, "I found {} ferries to Skerry that leave at 10:10 or earlier.", "2", "1", "count"),
        (CROSSING, "I found {} ferries from Aldby or Skerry.", "4", "5", "count"),
        (CROSSING, "I found one ferry that leaves at 17:00 or later: F14 (leaves at {}).", "17:40", "17:00", "value"),
        (CROSSING, "I can look for ferries from Aldby. Where are you going? It can be {}.", "Skerry", "Aldby", "value"),
        (CHEAP, "The postcode is AB1 1AA for Lantern House and {} for St. Elmo's Rest.", "AB1 2BB", "AB1 1AA", "value"),
        (CHEAP, "Sorry, I don't have anything about “{}” for inns.", "a sauna", "parking", "none"),
        (CROSSING, "I found {} ferries to Skerry that arrive after 09:05.", "2", "3", "count"),
        (CHEAP, "There are 2 cheap inns in the old town. That is out of {} in all.", "5", "6", "count"),
        (CHEAP, "I found 3 inns with parking, including The Heron. There are {} more.", "2", "3", "count"),
        (CHEAP, "There is also Lantern House. There {} more.", "is one", "are 2", "count"),
        (CHEAP, "Lantern House is not in the harbour, and {} parking.", "includes", "lacks", "flag"),
        (CHEAP, "Sorry, I don't have an inn called “{}”.", "The Heron sunds", "The Heron", "none"),
        (RIDE, "Net Loft is a museum. The phone number is {}.", "555 0202", "555 0201", "value"),
        (RIDE, "I found {} museums: Map Room and Net Loft.", "2", "3", "count"),
        (RIDE, "Shall I book a cab from Map Room on {} January?", "Tuesday 5", "Friday 5", "booking"),
        (CHEAP, "Sorry, I found no inns called The Heron in the {}.", "harbour", "old town", "none"),
    ],
)
def test_a_true_sentence_passes_and_its_false_twin_is_caught(said, response, true, false, kind):
    assert kinds(said, response.format(true)) == []
    assert kinds(said, response.format(false)) == [kind]


@pytest.mark.parametrize(("typed", "errors"), [("velvet", []), ("chaep", ["none"]), ("heron", ["none"])])
def test_a_search_for_the_users_own_words_finds_nothing_unless_they_are_like_a_cell(typed, errors):
    assert kinds(Message(f"a {typed} inn", Wishes("inn")), f"Sorry, I found no {typed} inns.") == errors


@pytest.mark.parametrize(("day", "errors"), [("Friday 8", []), ("Saturday 9", ["booking"])])
def test_the_day_of_a_journey_must_be_the_actions(day, errors):
    details = {"pickup": "Map Room", "date": "2027-01-08"}
    action = Action(table="cab", row=None, item=None, details=details, status="confirmed")
    assert kinds(RIDE, f"I've booked a cab from Map Room on {day} January.", [action]) == errors


@pytest.mark.parametrize(("other", "needs_an_ordinal"), [("The Heron (3 stars)", True), ("Lantern House", False)])
def test_a_choice_between_namesakes_is_noticed(other, needs_an_ordinal):
    question = f"Which do you mean: The Heron (4 stars) or {other}?"
    assert new_judge().read(CHEAP, question, ()).asks_which == needs_an_ordinal
