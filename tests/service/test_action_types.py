"""Changes, cancellations and checks, from the user's words to the endpoint and the log."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.processes import Server
from tests.service.talk import BOOK, CANCEL, CHANGE, YES, problem

CHECK = "Does Lantern House have availability for 4 people tomorrow at 7pm?"


@pytest.fixture(scope="module")
def endpoints(tmp_path_factory, shared_redis, operator):
    """Two replicas on one Redis. The first posts every type of action, and the second has been told of none."""
    folder = tmp_path_factory.mktemp("endpoints")
    flags = ("--store", shared_redis.url, "--action-url", operator.url, "--action-timeout", 30)
    with (
        Server(folder, *flags, env={"GRAPHTALK_ACTION_TYPES": "book, change,cancel,check"}) as every,
        Server(folder, *flags) as books_only,
    ):
        yield every, books_only


def agree(server, session, text, **fields):
    """The action that a yes to the read-back of `text` runs."""
    proposed = server.say(session, text)
    assert (proposed["actions"], bool(proposed["proposal"]), bool(proposed["suggestions"])) == ([], True, True)
    answer = server.say(session, YES, **fields)
    [action] = answer["actions"]
    assert (action["type"], action["details"]) == (proposed["proposal"]["type"], proposed["proposal"]["details"])
    return action


def test_with_no_endpoint_a_booking_is_changed_and_cancelled_in_the_log(desk, session):
    booked, changed, cancelled = (agree(desk, session, text) for text in (BOOK, CHANGE, CANCEL))

    assert changed["details"] == booked["details"] | {"time": "20:00"}
    assert changed["booking_id"] == cancelled["booking_id"] == booked["id"]
    logged = [(each["type"], each["status"], each["superseded_by"]) for each in desk.actions(session, type="all")]
    assert logged == [
        ("book", "confirmed", cancelled["id"]),
        ("change", "confirmed", cancelled["id"]),
        ("cancel", "confirmed", None),
    ]
    assert [action["id"] for action in desk.actions(session)] == [booked["id"]]
    assert [action["id"] for action in desk.actions(session, type="change", limit=1)] == [changed["id"]]
    assert desk.actions(session, status="refused") == []
    problem(desk.http.get("/actions", params={"type": "refund"}), 422)


def test_an_endpoint_that_was_told_of_no_type_gets_only_bookings(endpoints, operator, session):
    server = endpoints[1]
    agree(server, session, BOOK)
    for text in (CHANGE, CANCEL):
        answer = server.say(session, text)
        assert (answer["handoff"], answer["proposal"], server.say(session, YES)["actions"]) == (True, None, [])
    assert [posted["type"] for posted in operator.posts[session]] == ["book"]


def test_a_cancellation_that_is_retried_is_posted_once(endpoints, operator, session):
    server = endpoints[0]
    booked = agree(server, session, BOOK)
    server.say(session, CANCEL)
    with ThreadPoolExecutor(6) as clients:
        answers = list(clients.map(lambda _: server.say(session, YES, "key"), range(6)))

    assert answers == [answers[0]] * 6
    _, posted = operator.posts[session]
    assert (posted["type"], posted["booking_id"]) == ("cancel", booked["id"])
    assert posted["headers"]["Idempotency-Key"] == posted["id"] != booked["id"]
    assert server.actions(session)[0]["superseded_by"] == posted["id"]


@pytest.mark.parametrize(
    ("wishes", "status"),
    [({"answer": {"status": "refused"}}, "refused"), ({"code": 500, "answer": ""}, "failed"), ({"drop": 1}, "unknown")],
)
def test_a_change_that_is_not_confirmed_supersedes_nothing(endpoints, session, wishes, status):
    server = endpoints[0]
    agree(server, session, BOOK)
    assert agree(server, session, CHANGE, metadata=wishes)["status"] == status
    assert [action["superseded_by"] for action in server.actions(session)] == [None]


def test_a_check_books_nothing_and_its_alternatives_are_offered(endpoints, operator, session):
    server, offered = endpoints[0], [{"time": "18:00"}, {"time": "21:00"}]
    answer = server.say(session, CHECK, metadata={"answer": {"status": "refused", "alternatives": offered}})

    [action] = answer["actions"]
    assert (action["type"], action["alternatives"]) == ("check", offered)
    assert len(answer["suggestions"]) >= 2
    assert ([posted["type"] for posted in operator.posts[session]], server.actions(session)) == (["check"], [])
