"""The life of a booking, by example."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from graphtalk.dialogue.commands import (
    Agree,
    Availability,
    Book,
    Cancel,
    Change,
    Chat,
    ChatKind,
    Check,
    Command,
    Current,
    Decline,
    Find,
    Hesitate,
    Named,
    Ordinal,
    Recall,
    Reset,
    Search,
    Tell,
    Unknown,
)
from graphtalk.dialogue.context import Phase
from graphtalk.query.filters import Compare, Op, Order
from tests.core.dialogue.booking_world import (
    DINNER,
    DINNER_DETAILS,
    NOW,
    TABLES,
    Talk,
    book,
    give,
    given,
    make_catalog,
    row,
)

STAY = book("Quay Rooms", people="2", date="10 April", nights="3 nights")
PHONE_OF_ANOTHER = Tell("restaurant", (row("Luna Rossa")[1],), ("phone",))
ITALIAN = Find("restaurant", Search(filters=(Compare("food", Op.IS, "Italian"),)))
CANCEL = Cancel("restaurant", Current())
ONLY_BOOK = frozenset({"book"})


def booked(*requests: Book, action_types: frozenset[str] | None = None) -> Talk:
    talk = Talk(action_types=action_types) if action_types else Talk()
    for request in requests:
        talk.say(request)
        talk.say(Agree())
    return talk


def test_a_request_is_read_back_and_booked_on_a_yes() -> None:
    talk = Talk()
    reply = talk.say(DINNER)
    assert reply.response == "Shall I book Saffron Door for 4 people on Friday 5 March at 19:00?"
    assert reply.proposal and (reply.proposal.row, reply.proposal.details) == (0, DINNER_DETAILS)
    assert reply.suggestions == ["Yes", "No"]
    assert not talk.actions
    reply = talk.say(Agree())
    assert "Your reference is REF1." in reply.response
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]
    assert talk.state.context().phase is Phase.BOOKED


def test_details_are_collected_in_any_order_and_before_the_request() -> None:
    talk = Talk()
    talk.say(ITALIAN, give(time="7pm"))
    talk.say(book("restaurant"))
    assert (talk.state.context().phase, talk.state.context().asked) == (Phase.COLLECTING, "people")
    talk.say(give(date="Friday"))
    assert talk.proposed(give(people="4")) == DINNER_DETAILS
    talk.say(Agree())
    assert talk.standing == [("Luna Rossa", DINNER_DETAILS)]


def test_the_row_may_come_last() -> None:
    talk = Talk()
    assert "Which restaurant" in talk.say(book("restaurant", people="4", date="Friday", time="7pm")).response
    assert talk.proposed(Tell("restaurant", (row("Pike & Pear")[1],))) == DINNER_DETAILS


@pytest.mark.parametrize("answer", [give(time="7pm"), book("restaurant", time="7pm")])
def test_a_side_question_about_another_row_moves_nothing(answer: Command) -> None:
    talk = Talk()
    talk.say(book("Saffron Door", people="4", date="Friday"))
    assert "960003" in talk.say(PHONE_OF_ANOTHER).response
    talk.say(answer)
    talk.say(Agree())
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


def test_a_side_question_is_followed_by_the_read_back_a_few_times() -> None:
    talk = Talk()
    talk.say(DINNER)
    assert [talk.proposed(PHONE_OF_ANOTHER) for _ in range(4)] == [DINNER_DETAILS] * 3 + [None]
    assert talk.proposed(Agree()) == DINNER_DETAILS
    assert not talk.actions


@pytest.mark.parametrize(
    "commands",
    [
        [Decline()],
        [Hesitate()],
        [Unknown()],
        [DINNER],
        [Chat(ChatKind.THANKS)],
        [Agree(), Hesitate()],
        [Agree(), give(date="Monday")],
        [give(time="soonish maybe"), Agree()],
        [Agree(), book("Luna Rossa")],
        [Agree(), ITALIAN],
        [Agree(), CANCEL],
        [Agree(), Check("restaurant", Current(), (Compare("area", Op.IS, "south"),))],
    ],
)
def test_only_a_clear_yes_books(commands: list[Command]) -> None:
    talk = Talk()
    talk.say(DINNER)
    talk.say(*commands)
    assert not talk.actions


@pytest.mark.parametrize("beside", [give(people="four"), book("restaurant"), Chat(ChatKind.THANKS)])
def test_a_yes_may_repeat_a_detail(beside: Command) -> None:
    talk = Talk()
    talk.say(DINNER)
    talk.say(Agree(), beside)
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


def test_a_yes_after_hesitating_is_read_back_first() -> None:
    talk = Talk()
    talk.say(DINNER)
    assert talk.proposed(Hesitate()) is None
    assert talk.proposed(Agree()) == DINNER_DETAILS
    assert not talk.actions


def test_a_no_keeps_the_details_for_a_correction_and_a_second_no_drops_them() -> None:
    talk = Talk()
    talk.say(DINNER)
    assert "haven't booked" in talk.say(Decline()).response
    assert talk.proposed(give(time="8")) == DINNER_DETAILS | {"time": "20:00"}
    talk.say(Decline())
    talk.say(Decline())
    assert talk.state.bookings.draft is None


def test_an_ok_after_a_no_does_not_bring_the_booking_back() -> None:
    talk = Talk()
    talk.say(DINNER)
    talk.say(Decline())
    assert [talk.proposed(Agree()), talk.proposed(Agree())] == [None, None]


def test_another_row_keeps_the_details() -> None:
    talk = Talk()
    talk.say(DINNER)
    talk.say(Decline(), book("Luna Rossa"))
    talk.say(Agree())
    assert talk.standing == [("Luna Rossa", DINNER_DETAILS)]


def test_a_yes_that_comes_after_the_time_has_passed_books_nothing() -> None:
    talk = Talk()
    talk.say(book("Saffron Door", people="2", date="today", time="noon"))
    talk.situation = replace(talk.situation, now=NOW + timedelta(hours=3))
    assert "passed" in talk.say(Agree()).response
    assert not talk.actions


def test_a_booking_follows_its_row_through_an_update_and_stops_if_the_row_goes() -> None:
    header, *rows = TABLES["restaurant"].splitlines()
    moved, gone = Talk(), Talk()
    for talk, kept in ((moved, rows[::-1]), (gone, rows[1:])):
        talk.say(DINNER)
        talk.catalog = make_catalog(TABLES | {"restaurant": "\n".join([header, *kept])})
    moved.say(Agree())
    assert [action.row for action in moved.actions] == [2]
    assert "no longer listed" in gone.say(Agree()).response
    assert not gone.actions


def test_without_confirmation_a_plain_request_books_at_once() -> None:
    talk = Talk(confirm=False)
    talk.say(book("Saffron Door", people="4", date="Friday"))
    talk.say(give(time="7pm"))
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]
    assert talk.proposed(give(time="8pm")) == DINNER_DETAILS | {"time": "20:00"}
    assert len(talk.actions) == 1


@pytest.mark.parametrize(
    "commands",
    [[Decline(), DINNER], [DINNER, Hesitate()], [ITALIAN, give(people="4", date="Friday", time="7pm")]],
)
def test_without_confirmation_nothing_but_a_plain_request_books(commands: list[Command]) -> None:
    talk = Talk(confirm=False)
    talk.say(*commands)
    talk.say(give(people="3"))
    assert not talk.actions


def test_two_requests_in_one_message_are_proposed_in_turn() -> None:
    talk = Talk()
    assert "Quay Rooms" in talk.say(STAY, DINNER).response
    assert talk.proposed(Agree()) == DINNER_DETAILS
    talk.say(Agree())
    assert [name for name, _ in talk.standing] == ["Quay Rooms", "Saffron Door"]


def test_a_no_to_the_first_of_two_goes_on_to_the_second() -> None:
    talk = Talk()
    talk.say(STAY, DINNER)
    assert talk.proposed(Decline()) == DINNER_DETAILS


def test_an_unfinished_booking_is_taken_up_after_the_one_that_interrupts_it() -> None:
    talk = Talk()
    talk.say(book("Saffron Door", people="4", date="Friday"))
    talk.say(STAY)
    talk.say(Agree())
    assert talk.proposed(give(time="7pm")) == DINNER_DETAILS


@pytest.mark.parametrize("again", [DINNER, book("restaurant"), Agree(), give(time="7pm")])
def test_what_is_booked_is_not_booked_twice(again: Command) -> None:
    talk = booked(DINNER)
    assert talk.proposed(again) is None
    talk.say(Agree())
    assert len(talk.actions) == 1


@pytest.mark.parametrize("request_", [give(time="8"), Change("restaurant", Current(), given(time="8"))])
def test_a_change_is_read_back_and_leaves_one_booking(request_: Command) -> None:
    talk = booked(DINNER)
    reply = talk.say(request_)
    assert "19:00" in reply.response and "20:00" in reply.response
    talk.say(Agree())
    assert (talk.actions[-1].type, talk.actions[-1].booking_id) == ("change", "id1")
    assert talk.standing == [("Saffron Door", DINNER_DETAILS | {"time": "20:00"})]


def test_a_change_that_does_not_say_what_asks() -> None:
    talk = booked(DINNER)
    assert "What would you like to change?" in talk.say(Change("restaurant", Current())).response
    assert talk.proposed(give(people="two more")) == DINNER_DETAILS | {"people": 6}


def test_a_change_may_move_the_booking_to_another_row() -> None:
    talk = booked(DINNER)
    talk.say(Change(*row("Luna Rossa")))
    talk.say(Agree())
    assert talk.standing == [("Luna Rossa", DINNER_DETAILS)]


@pytest.mark.parametrize("status", ["refused", "failed"])
@pytest.mark.parametrize("request_", [give(time="8"), CANCEL])
def test_a_change_or_cancellation_that_does_not_succeed_leaves_the_booking(request_: Command, status: str) -> None:
    talk = booked(DINNER)
    talk.say(request_)
    assert "You still have Saffron Door" in talk.say(Agree(), status=status).response
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


def test_a_cancellation_needs_a_yes() -> None:
    talk = booked(DINNER)
    assert talk.say(CANCEL).response.startswith("Shall I cancel Saffron Door")
    talk.say(Decline())
    assert talk.standing
    talk.say(CANCEL)
    talk.say(Agree(), CANCEL)
    assert not talk.standing
    assert "no bookings" in talk.say(Recall()).response


def test_cancelling_what_was_only_proposed_drops_it_and_spares_what_stands() -> None:
    talk = booked(DINNER)
    talk.say(book("Luna Rossa", people="2", date="Monday", time="1pm"))
    assert talk.proposed(CANCEL) is None
    talk.say(Agree())
    assert len(talk.actions) == 1


LUNCH = book("Luna Rossa", people="2", date="Monday", time="1pm")


@pytest.mark.parametrize(
    "commands",
    [
        [Cancel(*row("Luna Rossa"))],
        [Cancel("restaurant", Current(), ("1",))],
        [Cancel("hotel", Current(), ("Monday",))],
        [Cancel("restaurant", Current(), ("ref2",))],
        [CANCEL, Tell("restaurant", (Ordinal(1),))],
        [CANCEL, Tell("restaurant", (row("Luna Rossa")[1],))],
        [CANCEL, give(date="Monday")],
        [CANCEL, give(time="the later one")],
    ],
)
def test_one_of_several_bookings_is_picked_out(commands: list[Command]) -> None:
    talk = booked(DINNER, LUNCH, STAY)
    for command in commands:
        talk.say(command)
    talk.say(Agree())
    assert [name for name, _ in talk.standing] == ["Saffron Door", "Quay Rooms"]


def test_a_change_keeps_its_details_while_it_asks_which_booking() -> None:
    talk = booked(DINNER, LUNCH)
    assert "Which booking" in talk.say(Change("restaurant", Current(), given(people="5"))).response
    assert talk.proposed(Agree()) is None
    assert talk.proposed(Tell("restaurant", (Ordinal(0),))) == DINNER_DETAILS | {"people": 5}


def test_a_booking_that_was_not_made_here_is_handed_over() -> None:
    talk = booked(DINNER)
    reply = talk.say(Cancel(*row("Luna Rossa")))
    assert reply.handoff and reply.proposal is None


def test_bookings_are_recalled_and_outlive_a_reset() -> None:
    talk = booked(DINNER, STAY)
    talk.say(Reset())
    assert talk.say(Recall()).response == (
        "You have booked Saffron Door for 4 people on Friday 5 March at 19:00 (reference REF1) "
        "and Quay Rooms for 2 people for 3 nights from Saturday 10 April (reference REF2)."
    )


@pytest.mark.parametrize("request_", [give(time="8"), CANCEL, Availability(*row("Luna Rossa"), given(date="Friday"))])
def test_a_type_that_the_endpoint_does_not_take_is_handed_over(request_: Command) -> None:
    talk = booked(DINNER, action_types=ONLY_BOOK)
    reply = talk.say(request_)
    assert reply.handoff and "I can't" in reply.response
    talk.say(Agree())
    assert len(talk.actions) == 1


def test_availability_is_a_check_and_the_booking_that_follows_is_read_back() -> None:
    talk = Talk(confirm=False)
    assert talk.say(Availability(DINNER.table, DINNER.row, DINNER.details)).response.startswith("Yes")
    assert talk.proposed(Agree()) == DINNER_DETAILS
    assert [action.type for action in talk.actions] == ["check"]


def test_a_check_asks_only_for_the_day_and_can_be_asked_again() -> None:
    talk = Talk()
    talk.say(Availability(*row("Saffron Door")))
    assert talk.say(give(date="Friday"), status="refused").response.startswith("No")
    talk.say(give(date="Saturday"))
    assert [(action.type, action.details) for action in talk.actions] == [
        ("check", {"date": "2027-03-05"}),
        ("check", {"date": "2027-03-06"}),
    ]


def test_availability_during_a_booking_gives_details() -> None:
    talk = Talk()
    talk.say(book("Saffron Door", people="4"))
    assert talk.proposed(Availability("restaurant", Current(), given(date="Friday", time="7pm"))) == DINNER_DETAILS
    assert not talk.actions


@pytest.mark.parametrize(
    "choice",
    [
        Tell("restaurant", (Ordinal(0),)),
        Book("restaurant", Ordinal(0)),
        Find("restaurant", Search(relative=Order("time", descending=True))),
        give(time="the later one"),
        give(time="half eight"),
        give(date="Saturday"),
    ],
)
def test_an_alternative_is_picked_and_read_back(choice: Command) -> None:
    talk = Talk()
    talk.say(DINNER)
    offered = [{"date": "2027-03-06", "time": "20:30"}, {"time": "18:00"}, {"time": "teatime"}]
    reply = talk.say(Agree(), status="refused", alternatives=offered)
    assert reply.suggestions == ["On Saturday 6 March at 20:30", "On Friday 5 March at 18:00"]
    assert talk.proposed(choice) == {"people": 4, "date": "2027-03-06", "time": "20:30"}
    assert len(talk.actions) == 1


def test_a_yes_takes_a_lone_alternative_to_a_refused_change() -> None:
    talk = booked(DINNER)
    talk.say(give(time="8"))
    talk.say(Agree(), status="refused", alternatives=[{"time": "21:00"}])
    talk.say(Agree())
    talk.say(Agree())
    assert talk.standing == [("Saffron Door", DINNER_DETAILS | {"time": "21:00"})]


def test_a_refused_booking_is_not_sent_again_on_a_yes() -> None:
    talk = Talk()
    talk.say(DINNER)
    talk.say(Agree(), status="refused")
    assert [talk.proposed(Agree()), talk.proposed(Agree())] == [None, None]


def test_a_booking_that_may_have_gone_through_is_not_made_again() -> None:
    talk = Talk()
    talk.say(DINNER)
    assert talk.say(Agree(), status="unknown").handoff
    reply = talk.say(DINNER)
    assert reply.proposal is None and "may not have gone through" in reply.response


def test_a_table_that_is_not_bookable_and_a_name_that_it_lacks_book_nothing() -> None:
    talk = Talk(confirm=False)
    assert "can't take bookings for attractions" in talk.say(book("Salt Museum", people="2")).response
    talk.say(Book("restaurant", Named("Saffron Gate", (), (0,)), DINNER.details))
    assert not talk.actions
