from msgspec import structs

from graphtalk.seq2seq.booking import due
from graphtalk.seq2seq.memory import Memory
from tests.core.world import RESTAURANTS, hear, offered, request, town

DETAILS = "<is:people=4>", "<is:date=2027-01-08>", "<is:time=19:30>"


def then(state, table, *edits, catalog=None):
    """The next turn, by way of the stored form."""
    return request(hear("…", Memory.from_bytes(state.memory.to_bytes()), catalog), table, *edits)


def thai():
    state = request(hear("…"), "restaurant", "<is:food=thai>", "<is:area=old town>")
    assert offered(state) == "O'Malley's Little Kitchen"
    return state


def booked(status="confirmed"):
    state = then(thai(), "restaurant", *DETAILS)
    state.settle(structs.replace(due(state), status=status))
    return state


def test_constraints_add_up_change_and_drop():
    state = then(thai(), "restaurant", "<any:area>", "<is:pricerange=moderate>")
    assert [(lookup.where, lookup.matches) for lookup in state.lookups] == [
        ({"food": "thai", "pricerange": "moderate"}, 1)
    ]
    assert offered(state) == "Saffron Yard"


def test_another_turns_the_page_until_it_is_used_up():
    second = then(thai(), "restaurant", "<another>")
    assert offered(second) == "Café Zoë"
    third = then(second, "restaurant", "<another>")
    assert "exhausted" in third.events
    assert third.topic.focus.cells["name"] == "Café Zoë"


def test_a_name_outranks_constraints_until_the_next_one():
    named = then(thai(), "restaurant", "<is:name=The Junction>")
    assert (named.lookups[0].where, offered(named)) == ({"name": "the junction"}, "The Junction")
    assert then(named, "restaurant", "<is:pricerange=cheap>").lookups[0].where == {"pricerange": "cheap"}


def test_a_preference_gives_way_where_nothing_meets_it():
    assert request(hear("…"), "hotel", "<like:type=hotel>").lookups[0].where == {"type": "hotel"}
    assert request(hear("…"), "hotel", "<like:type=hotel>", "<yes:parking>").lookups[0].where == {"parking": "yes"}


def test_a_range_is_reported_with_its_limits():
    state = request(hear("…"), "train", "<min:leaveAt=09:00>", "<max:leaveAt=11:00>")
    assert (state.lookups[0].where, state.lookups[0].matches) == ({"leaveAt": {"min": "09:00", "max": "11:00"}}, 2)


def test_a_row_is_followed_by_its_contents_when_the_table_changes():
    changed = RESTAURANTS.replace("0102", "0999").replace("rating\n", "rating\nNew,Greek,north,cheap,1,5\n")
    focus = then(thai(), "restaurant", "<ask:phone>", catalog=town(changed)).topic.focus
    assert (focus.position, focus.cells["phone"]) == (2, "0999")


def test_a_row_that_has_left_the_table_is_no_longer_quoted():
    state = then(thai(), "restaurant", "<ask:phone>", catalog=town(RESTAURANTS.replace("O'Malley's", "Pat's")))
    assert state.topic.focus is None


def test_a_turn_leaves_the_earlier_memory_as_it_was():
    memory = thai().memory
    stored = memory.to_bytes()
    state = request(hear("…", memory), "restaurant", "<another>", "<ask:phone>", "<is:people=2>")
    offered(state)
    assert memory.to_bytes() == stored


def test_a_booking_waits_for_every_detail():
    partial = then(thai(), "restaurant", "<reserve>", *DETAILS[:2])
    assert due(partial) is None
    action = due(then(partial, "restaurant", DETAILS[2]))
    assert (action.row, action.item["phone"]) == (1, "0102")
    assert action.details == {"people": 4, "date": "2027-01-08", "time": "19:30"}


def test_a_row_that_was_not_offered_is_booked_only_on_the_users_express_word():
    assert due(request(hear("…"), "restaurant", "<is:food=thai>", *DETAILS)) is None
    assert due(request(hear("…"), "restaurant", "<is:food=thai>", "<reserve>", *DETAILS)).row == 1


def test_a_ride_is_not_booked_from_a_place_to_itself():
    begun = request(hear("…"), "taxi", "<is:departure=Grand Pier>", "<is:leaveAt=09:00>")
    state = then(begun, "taxi", "<is:destination=Grand Pier>")
    assert (due(state), [column.name for column in state.missing_details()]) == (None, ["departure"])


def test_a_time_that_contradicts_an_earlier_one_replaces_it():
    late = request(hear("…"), "train", "<min:leaveAt=10:00>")
    assert then(late, "train", "<max:arriveBy=09:00>").lookups[0].where == {"arriveBy": {"max": "09:00"}}
    assert then(late, "train", "<max:arriveBy=11:00>").lookups[0].matches == 1


def test_what_is_booked_or_may_be_is_not_booked_again():
    assert due(then(booked(), "restaurant", "<reserve>", *DETAILS)) is None
    assert due(then(booked("unknown"), "restaurant", "<reserve>")) is None
    assert due(then(booked("failed"), "restaurant", "<reserve>")) is not None


def test_a_changed_detail_makes_a_second_booking_only_once_that_is_agreed():
    changed = then(booked(), "restaurant", "<is:people=5>")
    assert due(changed) is None
    assert due(then(changed, "restaurant", "<reserve>")).details["people"] == 5
