"""What is expected here is what rasa/core/channels/rest.py does in Rasa 3.6."""

import hashlib
import json

import pytest

from tests.service.clients.conftest import FRIEND, KEY
from tests.service.processes import new_id
from tests.service.talk import ASK, BOOK, PHONE, menu

WEBHOOK = "/webhooks/rest/webhook"


def post(server, sender, message, params=None, **fields):
    return server.http.post(WEBHOOK, json={"sender": sender, "message": message, **fields}, params=params)


def failure(response, status):
    assert response.status_code == status, response.text
    body = response.json()
    assert set(body) == {"version", "status", "message", "reason", "details", "help", "code"}
    assert (body["status"], body["code"]) == ("failure", status)
    return body["message"]


def test_a_sender_gets_the_answers_of_the_session_route(server, session):
    twin = new_id()
    for text in (ASK, PHONE):
        expected = [{"recipient_id": session, "text": server.say(twin, text)["response"]}]
        assert post(server, session, f" {text}\n", input_channel="web").json() == expected
    assert server.said(session) == [ASK, PHONE]


@pytest.mark.parametrize("sender", ["team/a b?c#", "Zoë 🙂", "x" * 5000, "a\nb\0"])
def test_a_sender_that_is_no_session_id_has_a_session_under_its_digest(server, sender):
    assert post(server, sender, "hello").json()[0]["recipient_id"] == sender
    assert server.said(f"rasa:{hashlib.sha256(sender.encode()).hexdigest()}") == ["hello"]


@pytest.mark.parametrize(("sender", "recipient"), [(4711, "4711"), (0, "0"), (None, "default"), ("", "default")])
def test_a_number_or_no_sender_is_named_as_rasa_names_it(server, sender, recipient):
    assert post(server, sender, "hello").json()[0]["recipient_id"] == recipient
    assert server.said(recipient)[-1] == "hello"


def test_a_stream_is_a_line_of_json_for_each_message(server, session):
    expected = post(server, session, ASK).json()
    assert post(server, session, "/restart", {"stream": "true"}).text == ""
    streamed = post(server, session, ASK, {"stream": "True"})
    assert streamed.headers["content-type"].startswith("text/event-stream")
    assert streamed.text.endswith("\n")
    assert [json.loads(line) for line in streamed.text.splitlines()] == expected
    assert isinstance(post(server, session, ASK, {"stream": "1"}).json(), list)


@pytest.mark.parametrize("command", ["/restart", " /session_start ", '/restart{"why": "done"}'])
def test_a_restart_forgets_the_conversation_and_says_nothing(server, session, command):
    assert post(server, session, command).json() == []
    post(server, session, ASK)
    assert post(server, session, command).json() == []
    post(server, session, PHONE)
    assert server.said(session) == [PHONE]


def test_a_widgets_opening_payload_is_a_greeting_and_others_are_text(server, session):
    for message in ("/get_started", "/restart my search", 4):
        post(server, session, message)
    assert server.said(session) == ["hello", "/restart my search", "4"]


@pytest.mark.parametrize("message", [None, "", " \n", "\u200b"])
def test_no_message_gets_no_messages(server, session, message):
    assert post(server, session, message).json() == []
    assert server.said(session) == []


def test_a_sender_may_have_tables_of_its_own(server, session):
    server.put_csv(f"/sessions/{session}/kb", menu("Quillon Kitchen")).raise_for_status()
    assert "01632 960001" in post(server, session, "What is the phone number of Quillon Kitchen?").json()[0]["text"]


@pytest.mark.parametrize(("given", "kept"), [({"customer": 7}, {"customer": 7}), ("vip", {"value": "vip"})])
def test_metadata_goes_with_a_booking_that_a_retry_does_not_repeat(server, session, about_to_book, given, kept):
    body = {"sender": session, "message": about_to_book(server, session), "metadata": given}
    first, again = (server.http.post(WEBHOOK, json=body, headers={"Idempotency-Key": "k"}).json() for _ in range(2))
    [action] = server.actions(session)
    assert first == again
    assert action["reference"] in first[0]["text"]
    assert action["metadata"] == kept


def test_json_is_read_under_any_content_type_unless_a_foreign_page_sends_it(server, guarded, session):
    body = json.dumps({"sender": session, "message": "hello"})
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert server.http.post(f"{WEBHOOK}/", content=body, headers=form).status_code == 200
    assert "--cors-origin" in failure(server.http.post(WEBHOOK, content=body, headers=form | {"Origin": FRIEND}), 422)
    assert server.said(session) == ["hello"]
    allowed = guarded.http.post(WEBHOOK, content=body, headers=form | {"Origin": FRIEND}, params={"token": KEY})
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, FRIEND)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "Send JSON"),
        (b"[]", 422, "Send JSON"),
        (b'{"message": ["hi"]}', 422, "Send JSON"),
        (b'{"sender": "\\ud800", "message": "hi"}', 422, "UTF-8"),
        (b'{"message": "%s"}' % (b"a" * 2001), 422, "2,000"),
        (b'{"message": "%s"}' % (b"a" * 2**18), 413, "256 KiB"),
    ],
    ids=range(6),
)
def test_an_error_has_rasas_form(server, body, status, cause):
    assert cause in failure(server.http.post(WEBHOOK, content=body), status)


def test_the_key_may_be_a_token_parameter_and_health_needs_none(guarded, session):
    assert [guarded.http.get(path).json() for path in ("/webhooks/rest/", "/webhooks/rest")] == [{"status": "ok"}] * 2
    for params in (None, {"token": "wrong"}):
        assert "API key" in failure(post(guarded, session, "hello", params), 401)
    assert post(guarded, session, "hello", {"token": KEY}).status_code == 200
    assert "sesame" not in guarded.log.read_text()


def test_a_read_back_has_buttons_and_the_first_one_books(desk, session):
    *_, read_back = post(desk, session, BOOK).json()
    assert read_back["custom"]["proposal"]["item"]["name"] == "Lantern House"
    *_, outcome = post(desk, session, read_back["buttons"][0]["payload"]).json()
    [action] = outcome["custom"]["actions"]
    assert action["reference"] in outcome["text"]


@pytest.mark.parametrize(
    ("text", "flag"),
    [("I want to speak to a human.", "handoff"), ("The senate passed the budget after a long debate.", "fallback")],
)
def test_a_fallback_or_a_hand_over_is_passed_on_beside_the_text(desk, session, text, flag):
    [message] = post(desk, session, text).json()
    assert message["text"] == desk.say(new_id(), text)["response"]
    assert message["custom"] == {"fallback": False, "handoff": False, "proposal": None, "actions": [], flag: True}
