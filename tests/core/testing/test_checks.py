import pytest

from graphtalk.dialogue.reply import Action, Entity, Lookup, Reply
from graphtalk.testing.booking_checks import check_bookings
from graphtalk.testing.cases import Booking, Case, Cell, Step
from graphtalk.testing.phrases import RowNames
from graphtalk.testing.reply_checks import check_reply

NAMES = RowNames(["Tern", "Arctic Tern", "Café Grèbe", "7"])
EMPTY = {"lookups": [Lookup("boats", {}, 0)]}
LONG = "word " * 101


def reply(response, **fields):
    blank = {"entities": [], "lookups": [], "actions": [], "confidence": 1, "fallback": False, "kb_version": ""}
    return Reply(response=response, **blank | fields)


def unmet(checks, answer, wording=()):
    answer = reply(answer) if isinstance(answer, str) else answer
    named = [["Tern", "Café Grèbe"], NAMES.find(answer)]
    return list(check_reply(Step("Hi", **checks), answer, named, wording))


@pytest.mark.parametrize(
    ("checks", "good", "bad"),
    [
        ({"rows": ["arctic tern"]}, "The Arctic Tern.", "The Arctic Tern and Tern."),
        ({"rows": ["Tern", "Cafe Grebe"], "min_rows": 2}, "Café Grèbe's free, and Tern.", "Tern, yes, Tern."),
        ({"rows": ["Tern"]}, reply("7: Tern", entities=[Entity("7", 0, 1, "count", None, None, None)]), "7: Tern"),
        ({"rows": []}, "Eastern boats.", "Tern."),
        ({"min_rows": 1}, "Tern.", "Hello."),
        ({"first": ["Tern"]}, "Tern beats Café Grèbe.", "Café Grèbe beats Tern."),
        ({"new_row": True}, "Arctic Tern.", "Tern."),
        ({"cell": Cell(0, -1, {"Tern": "£9", "Café Grèbe": "£12"})}, "It is £12.", "It is £9."),
        ({"says": ["£1200", ["R and B", "jazz"]]}, "R&B, at £1,200.", "R&B, at £1,200.50."),
        ({"not_says": ["£"]}, "It is free.", "It is £2."),
        ({"count": 1}, "I found one.", "I found 11."),
        ({"answer": "no"}, "No, it is not.", "Nothing is."),
        ({"none": True}, "There isn't any.", "There is one."),
        ({"declines": True}, "I don't know.", "I know."),
        ({"declines": True}, reply("Pardon?", fallback=True), "Pardon?"),
        ({"handoff": True}, reply("Wait.", handoff=True), "Wait."),
        ({"handoff": False}, "Wait.", reply("Wait.", handoff=True)),
        ({"understood": True}, "Hm.", reply("Hm.", fallback=True)),
        ({"understood": True}, "Hm.", reply("Hm.", handoff=True)),
        ({"understood": True}, "Hm.", reply("Hm.", **EMPTY)),
        ({"not_says": ["Tern"]}, "Hm.", reply("Hm.", fallback=True)),
        ({}, reply(LONG, entities=[Entity(LONG, 0, len(LONG), "kb", "faq", "Answer", 0)]), LONG),
    ],
)
def test_each_check_tells_a_good_reply_from_a_bad_one(checks, good, bad):
    assert unmet(checks, good) == []
    assert len(unmet(checks, bad)) == 1


def test_an_owners_own_wording_declines_too():
    wording = [("empty_cell", "The {label} of {rows} is a mystery.")]
    assert unmet({"declines": True}, "The weight of Tern is a mystery.", wording) == []
    assert unmet({"declines": True}, "The weight of Tern is 9 kg.", wording) == ["it to decline"]


def act(kind, name, people, status="confirmed"):
    ids = {"id": name} if kind == "book" else {"id": f"{kind} {name}", "booking_id": name}
    item, details = {"Boat": "Tern"}, {"people": people, "time": "09:00"}
    return Action(**ids, type=kind, table="boats", row=0, item=item, details=details, status=status)


TWO, THREE = Booking("tern", {"people": "2"}), Booking("Tern", {"people": 3})


@pytest.mark.parametrize(
    ("expected", "actions", "faults"),
    [
        ({}, [act("book", "a", 2)], 1),
        ({}, [act("book", "a", 2, "refused")], 0),
        ({}, [act("book", "a", 2), act("cancel", "a", 2)], 1),
        ({"bookings": [TWO]}, [], 1),
        ({"bookings": [TWO]}, [act("book", "a", 2), act("book", "b", 2)], 1),
        ({"bookings": [Booking("Grebe")]}, [act("book", "a", 2)], 2),
        ({"bookings": [Booking("Tern"), TWO]}, [act("book", "a", 2), act("book", "b", 3)], 0),
        ({"bookings": [THREE], "bookings_on_the_way": [TWO]}, [act("book", "a", 2), act("change", "a", 3)], 0),
        ({"bookings_on_the_way": [TWO]}, [act("book", "a", 2), act("cancel", "a", 2)], 0),
        ({"bookings_on_the_way": [TWO]}, [], 1),
        ({"bookings": [TWO], "may_ask": True}, [], 0),
        ({"bookings": [TWO], "may_ask": True}, [act("book", "a", 3)], 2),
    ],
)
def test_exactly_the_expected_bookings_are_made(expected, actions, faults):
    assert len(list(check_bookings(Case(turns=[Step("Hi")], **expected), actions))) == faults
