import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphtalk.dialogue.reply import Action
from graphtalk_service.api import schemas
from graphtalk_service.sessions.action_endpoint import ActionEndpoint
from tests.service.processes import new_id
from tests.service.talk import BOOK, PHONE, problem


def test_by_default_a_booking_is_confirmed_into_a_log_that_outlives_the_session(server, about_to_book, session):
    answer = server.say(session, about_to_book(server, session), metadata={"customer": 2**70})
    [action] = answer["actions"]
    assert (action["status"], action["item"]["name"]) == ("confirmed", "Olive & Ember")
    assert (action["details"]["people"], action["details"]["time"]) == (4, "19:30")
    assert action["reference"] in answer["response"]
    assert server.http.get(f"/sessions/{session}").json()["actions"] == [action]

    server.http.delete(f"/sessions/{session}")
    [logged] = server.actions(session)
    schemas.LoggedAction.model_validate(logged, extra="forbid")
    added = {"metadata": {"customer": 2**70}, "created_at": logged["created_at"], "superseded_by": None}
    assert logged == action | added
    assert server.http.delete(f"/actions/{action['id']}").status_code == 204
    assert server.actions(session) == []
    problem(server.http.delete(f"/actions/{action['id']}"), 404)


def test_the_log_is_paged_oldest_first(server, about_to_book):
    sessions = [new_id() for _ in range(3)]
    for session in sessions:
        server.say(session, about_to_book(server, session))
    seen, after = [], 0
    while after is not None:
        page = server.http.get("/actions", params={"after": after, "limit": 2}).json()
        assert 1 <= len(page["actions"]) <= 2
        seen += [action["session_id"] for action in page["actions"]]
        after = page["next"]
    assert seen[-3:] == sessions
    problem(server.http.get("/actions", params={"limit": 1001}), 422)


def test_a_page_of_large_entries_ends_early_and_the_next_goes_on(replicas):
    running, name = replicas[1], new_id()
    made = [running.say(f"{name}-{n}", BOOK, metadata={name: "x" * 250_000})["actions"][0]["id"] for n in range(20)]
    seen, after = [], 0
    while after is not None:
        page = running.http.get("/actions", params={"after": after, "limit": 1000})
        assert len(page.content) < 4.5 * 2**20
        seen += [action["id"] for action in page.json()["actions"] if name in action["metadata"]]
        after = page.json()["next"]
    assert seen == made


def test_the_operator_gets_the_action_with_its_key_token_and_metadata(replicas, operator, about_to_book, session):
    first, second = replicas
    answer = first.say(session, about_to_book(first, session), metadata={"customer": "Zoë"})

    [posted], [action] = operator.posts[session], answer["actions"]
    headers = posted.pop("headers")
    assert (headers["Idempotency-Key"], headers["Authorization"]) == (action["id"], "Bearer t0ken")
    del action["booking_id"], action["alternatives"]
    assert posted == action | {"status": "pending", "reference": None, "metadata": {"customer": "Zoë"}}
    assert "OP-4711" in answer["response"]
    assert [logged["reference"] for logged in second.actions(session)] == ["OP-4711"]


def test_each_outcome_is_logged_and_told_in_its_own_words(replicas, about_to_book):
    running, responses = replicas[1], {}
    for status, wishes in {
        "confirmed": {"answer": {"status": "confirmed"}},
        "refused": {"answer": {"status": "refused", "message": "The kitchen closes at 19:00."}},
        "failed": {"code": 500, "answer": "oops"},
        "unknown": {"drop": True},
    }.items():
        session = new_id()
        answer = running.say(session, about_to_book(running, session), metadata=wishes)
        [action] = answer["actions"]
        assert [action["status"]] == [logged["status"] for logged in running.actions(session)] == [status]
        assert bool(action["reference"]) == (status == "confirmed")
        assert running.metric("graphtalk_actions_total", status=status) >= 1
        responses[status] = answer["response"]
    assert "The kitchen closes at 19:00." in responses["refused"]
    assert responses["failed"] != responses["unknown"]


def test_retries_that_race_across_workers_book_once(replicas, operator, about_to_book, session):
    text = about_to_book(replicas[0], session)
    before = replicas[0].said(session)
    with ThreadPoolExecutor(12) as clients:
        tries = [clients.submit(on.say, session, text, "key", metadata={"hold": True}) for on in replicas * 6]
        operator.wait_for(session)
        assert [action["status"] for action in replicas[1].actions(session)] == ["pending"]
        operator.release(session)
    answers = [attempt.result() for attempt in tries]

    assert answers == [answers[0]] * 12
    assert len(operator.posts[session]) == len(replicas[0].actions(session)) == 1
    assert replicas[0].said(session) == [*before, text]


def test_another_turn_waits_for_a_running_booking(replicas, operator, about_to_book, session):
    first, second = replicas
    text = about_to_book(first, session)
    with ThreadPoolExecutor(2) as clients:
        booking = clients.submit(first.say, session, text, metadata={"hold": True})
        operator.wait_for(session)
        question = clients.submit(second.say, session, PHONE)
        assert second.say(new_id(), "hello")["turn"] == 1
        operator.release(session)
    assert question.result()["turn"] == booking.result()["turn"] + 1


def test_deleting_a_session_during_its_booking_keeps_the_booking_only(replicas, operator, about_to_book, session):
    first, second = replicas
    text = about_to_book(first, session)
    with ThreadPoolExecutor(1) as client:
        booking = client.submit(first.turn, session, text, metadata={"hold": True})
        posted = operator.wait_for(session)
        assert second.http.delete(f"/sessions/{session}").status_code == 204
        operator.release(session)

    assert f"{posted['id']}, is confirmed" in problem(booking.result(), 409)
    assert [action["status"] for action in second.actions(session)] == ["confirmed"]
    problem(second.http.get(f"/sessions/{session}"), 404)


def post(url, session, wishes, timeout=60):
    async def main():
        endpoint = ActionEndpoint(url, None, timeout)
        action = Action(id="1", session_id=session, table="taxi", row=None, item=None, details={})
        try:
            return await endpoint.post(action, json.dumps(wishes).encode())
        finally:
            await endpoint.close()

    return asyncio.run(main())


@pytest.mark.parametrize(
    ("code", "answer", "status"),
    [
        (201, {"status": "confirmed", "extra": 1}, "confirmed"),
        (409, {"status": "refused"}, "refused"),
        (401, "", "failed"),
        (302, "", "failed"),
        (503, "busy", "failed"),
        (504, "", "unknown"),
        (500, {"status": "confirmed"}, "unknown"),
        (200, "<html>", "unknown"),
        (200, {"status": "maybe"}, "unknown"),
        (200, {"status": "confirmed", "message": "a" * 300_000}, "unknown"),
        (200, '{"status": "refused", "message": "\\ud83d"}', "unknown"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_a_clear_answer_is_taken_for_a_verdict(operator, session, code, answer, status):
    assert post(operator.url, session, {"code": code, "answer": answer}).status == status


def test_an_operator_may_add_facts_and_give_numbers(operator, session):
    answer = {"status": "confirmed", "reference": 17, "facts": {"car": "blue Škoda", "phone": 7700900123, "x": None}}
    outcome = post(operator.url, session, {"answer": answer})
    assert (outcome.reference, outcome.facts) == ("17", {"car": "blue Škoda", "phone": "7700900123"})


@pytest.mark.parametrize(
    ("added", "facts"),
    [
        ({"facts": {"paid": True, "driver": {"name": "Zoë"}}}, {"paid": "yes"}),
        ({"facts": []}, {}),
        ({"facts": "none", "reference": False, "message": {"en": "Welcome"}}, {}),
    ],
)
def test_a_verdict_stands_whatever_the_form_of_what_is_added(operator, session, added, facts):
    outcome = post(operator.url, session, {"answer": {"status": "confirmed"} | added})
    assert (outcome.status, outcome.facts, outcome.reference, outcome.message) == ("confirmed", facts, None, None)


@pytest.mark.parametrize(
    ("offered", "read"),
    [
        ([{"time": "18:00", "people": 4}, {}], [{"time": "18:00", "people": 4}]),
        ("18:00", []),
        ([{"people": 2**70}], []),
    ],
)
def test_a_refusal_stands_whether_or_not_its_alternatives_can_be_read(operator, session, offered, read):
    outcome = post(operator.url, session, {"answer": {"status": "refused", "alternatives": offered}})
    assert (outcome.status, outcome.alternatives) == ("refused", read)


def test_a_timeout_is_unknown_and_a_refused_connection_has_failed(operator, session):
    assert post(operator.url, session, {"hold": True}, timeout=1).status == "unknown"
    operator.release(session)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert post(f"http://127.0.0.1:{closed.getsockname()[1]}", session, {}).status == "failed"
