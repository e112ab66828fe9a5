import csv
import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphtalk_service.api import schemas
from tests.service.processes import new_id
from tests.service.talk import ASK, BOOKING, PHONE, problem
from tests.support import ROOT

JSON = {"Content-Type": "application/json"}


def test_a_conversation_gets_the_phone_number_of_the_row_it_asked_about(server, session):
    with (ROOT / "examples/town/restaurant.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    first, second = server.say(session, BOOKING[0]), server.say(session, PHONE)

    assert [(answer["session_id"], answer["turn"]) for answer in (first, second)] == [(session, 1), (session, 2)]
    [phone] = [entity for entity in second["entities"] if entity["column"] == "phone"]
    assert rows[phone["row"]]["name"] == "Olive & Ember"
    assert second["response"][phone["start"] : phone["end"]] == rows[phone["row"]]["phone"]
    assert set(second) == set(schemas.TurnResponse.model_fields) - {"explanation"}


def test_a_session_shows_its_transcript_and_graph_until_it_is_deleted(server, session):
    answer = server.say(session, BOOKING[0])
    shown = schemas.Session.model_validate_json(server.http.get(f"/sessions/{session}").content, extra="forbid")

    assert (shown.model, shown.kb, shown.turn) == ("town", "default", 1)
    assert [(m.role, m.content) for m in shown.messages] == [("user", BOOKING[0]), ("assistant", answer["response"])]
    assert "Olive & Ember" in [node.label for node in shown.graph.nodes]
    assert server.http.delete(f"/sessions/{session}").status_code == 204
    problem(server.http.get(f"/sessions/{session}"), 404)
    problem(server.http.delete(f"/sessions/{session}"), 404)
    again = server.say(session, PHONE)
    assert (again["turn"], again["response"]) == (1, server.say(new_id(), PHONE)["response"])


@pytest.mark.parametrize("body", [None, {}, {"model": "town", "kb": "default"}])
def test_a_created_session_is_empty(server, body):
    created = server.http.post("/sessions", json=body)
    assert created.status_code == 201
    shown = server.http.get(created.headers["location"]).json()
    assert (shown["session_id"], shown["messages"], shown["actions"]) == (created.json()["session_id"], [], [])


def test_a_session_keeps_the_model_that_it_began_with(replicas, session):
    first, second = replicas
    first.say(session, "hello", model="dstc2")
    second.say(session, ASK)
    assert "dstc2" in problem(second.turn(session, ASK, model="town"), 409)
    shown = first.http.get(f"/sessions/{session}").json()
    assert (shown["model"], shown["turn"]) == ("dstc2", 2)


def test_explain_adds_what_the_model_saw(server, session):
    explained = server.say(session, ASK, "key", explain=True)
    assert {"parse", "graph", "attention"} <= set(explained["explanation"])
    assert server.say(session, ASK, "key", explain=True) == explained


@pytest.mark.parametrize("text", ["🍜🍜", "zxqv blorf", "寿司", "a" * 2000, "a\x00b", "<b>{x}</b> %s \"'; --"])
def test_any_text_gets_an_answer_and_is_kept_as_typed(server, replicas, session, text):
    for running in (server, replicas[1]):
        assert running.say(session, text)["response"]
        assert running.said(session) == [text]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"text": ""}', 422, "blank"),
        ('{"text": " \\n\\u200b"}', 422, "blank"),
        (json.dumps({"text": "a" * 2001}), 422, "2,000"),
        (json.dumps({"text": "a" * 300_000}), 413, "256 KiB"),
        ('{"text": 5}', 422, "text"),
        ("{}", 422, "text"),
        ("", 422, "JSON object"),
        ("[]", 422, "JSON object"),
        ('{"text": "hi"', 422, "JSON"),
        (b'{"text": "\xff"}', 422, "JSON"),
        ("[" * 100_000, 422, "JSON"),
        ('{"text": "\\ud83d"}', 422, ""),
        ('{"text": "hi", "metadata": {"a": "\\ud83d"}}', 422, ""),
        ('{"text": "hi", "metadata": []}', 422, "metadata"),
        ('{"text": "hi", "modle": "town"}', 422, "modle"),
        ('{"text": "hi", "model": "nope"}', 404, "town"),
        ('{"text": "hi", "model": "town-sim"}', 404, "assistant"),
        ('{"text": "hi", "kb": "nope"}', 404, "PUT /kbs/nope"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refused_turn_names_its_cause_and_changes_nothing(server, session, body, status, cause):
    assert cause in problem(server.http.post(f"/sessions/{session}/turn", content=body, headers=JSON), status)
    problem(server.http.get(f"/sessions/{session}"), 404)


@pytest.mark.parametrize("media_type", ["application/x-www-form-urlencoded", "text/plain"])
def test_a_body_that_any_web_page_could_post_is_refused(server, session, media_type):
    sent = server.http.post(f"/sessions/{session}/turn", content='{"text": "hi"}', headers={"Content-Type": media_type})
    assert "Content-Type: application/json" in problem(sent, 422)


@pytest.mark.parametrize("name", ["a b", "é", "a" * 129, "{a}", "a%0A"])
def test_a_session_id_outside_the_alphabet_is_refused(server, name):
    assert "1 to 128" in problem(server.turn(name, "hello"), 422)


def test_a_session_id_may_use_the_whole_alphabet(replicas, session):
    name = f"+44.a_b:c@d-{session}".ljust(128, "Z")
    assert replicas[0].say(name, "hello")["session_id"] == name


def test_the_short_cut_and_the_ordinary_route_give_the_same_response(server, session):
    quick = server.turn(session, ASK, "clé".encode("latin-1"))
    headers = {"Content-Type": "application/vnd.api+json", "Idempotency-Key": "clé".encode("latin-1")}
    ordinary = server.http.post(f"/sessions/{session}/turn", content=json.dumps({"text": ASK}), headers=headers)
    assert (ordinary.content, set(ordinary.headers)) == (quick.content, set(quick.headers))
    in_pieces = server.http.post(f"/sessions/{session}/turn", content=iter([b'{"text": ', b'"hi"}']), headers=JSON)
    assert in_pieces.json()["turn"] == 2


def test_unknown_routes_and_methods_get_problem_documents(server):
    assert "/docs" in problem(server.http.get("/nowhere"), 404)
    problem(wrong := server.http.get("/sessions/a/turn"), 405)
    assert wrong.headers["allow"] == "POST"


@pytest.mark.parametrize(
    ("method", "path", "limit"),
    [("POST", "/sessions/a/turn", 2**18), ("PUT", "/sessions/a/kb", 2**21), ("PUT", "/kbs/a", 2**25)],
)
@pytest.mark.parametrize("declared", [True, False])
def test_a_body_over_its_limit_is_refused_before_it_ends(server, method, path, limit, declared):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    size = {"Content-Length": str(limit + 1)} if declared else {"Transfer-Encoding": "chunked"}
    connection.request(method, path, headers=JSON | size)
    if not declared:
        connection.send(b"%x\r\n%s\r\n" % (limit + 1, b" " * (limit + 1)))
    assert connection.getresponse().status == 413
    connection.close()


def test_a_repeated_key_gets_the_first_answer_even_after_later_turns(server, session):
    first = server.turn(session, ASK, "one", metadata={"a": 1, "b": 2})
    server.say(session, PHONE, "two")

    assert server.turn(session, ASK, "one", metadata={"b": 2, "a": 1}).content == first.content
    assert "Idempotency-Key" in problem(server.turn(session, PHONE, "one"), 409)
    assert "255" in problem(server.turn(session, PHONE, "k" * 256), 422)
    assert server.said(session) == [ASK, PHONE]
    assert server.say(new_id(), PHONE, "one")["turn"] == 1


def test_an_answer_does_not_depend_on_what_shares_its_batch(server):
    scripts = [[ASK, PHONE], [BOOKING[0], PHONE], ["hello", "a hotel with parking"], ["a train on Friday " * 9, "no"]]

    def play(script):
        session = new_id()
        return [(a["response"], a["entities"], a["lookups"]) for a in (server.say(session, text) for text in script)]

    alone = [play(script) for script in scripts]
    with ThreadPoolExecutor(24) as users:
        assert list(users.map(play, scripts * 6)) == alone * 6
