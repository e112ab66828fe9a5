"""The review list, feedback, and erasing a customer."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from graphtalk.cli import main
from graphtalk.client import Client
from graphtalk_service.sessions.likeness import group_alike
from tests.service.processes import Server, new_id, wait_until
from tests.service.talk import BOOK, YES, problem

OFF_TOPIC = "who won the football world cup in 1966?"
NOTHING = "a cheap French restaurant with a rating above 99"
PERSON = "I want to speak to a real person"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("review")


@pytest.fixture(scope="module")
def own(folder):
    with Server(folder, "--model", "desk", "--store", f"sqlite://{folder}/data/store.db") as running:
        yield running


def listed(server, session, **filters):
    groups = server.http.get("/review", params={"limit": 1000, **filters}).json()["groups"]
    entries = [entry for group in groups for entry in group["entries"] if entry["session_id"] == session]
    return sorted(entries, key=lambda entry: entry["turn"])


def rate(server, session, turn, helpful):
    return server.http.post(f"/sessions/{session}/feedback", json={"turn": turn, "helpful": helpful})


def test_alike_messages_are_grouped_through_typos_endings_and_order():
    texts = [
        "do you sell gift vouchers?",
        "is there any parking",
        "Gift voucher please",
        "where can I park?",
        "can i buy a gift vocher",
        "what is the wifi password",
        "???",
    ]
    assert [sorted(group) for group in group_alike(texts)] == [[0, 2, 4], [1, 3], [5], [6]]
    assert group_alike([]) == []


def test_only_the_turns_that_went_badly_are_listed_with_what_came_before(own, session):
    texts = ["a cheap thai place in the old town?", OFF_TOPIC, NOTHING, PERSON]
    answers = [own.say(session, text) for text in texts]
    entries = listed(own, session)
    assert [(entry["turn"], entry["text"], entry["reasons"]) for entry in entries] == [
        (2, OFF_TOPIC, ["fallback"]),
        (3, NOTHING, ["no_match"]),
        (4, PERSON, ["handoff"]),
    ]
    assert (entries[0]["kb"], entries[0]["response"]) == ("default", answers[1]["response"])
    assert entries[0]["earlier"] == [{"user": texts[0], "response": answers[0]["response"]}]
    assert [entry["turn"] for entry in listed(own, session, reason="no_match")] == [3]
    assert listed(own, session, kb="another") == []


def test_pages_hold_each_group_once_with_the_largest_first(own):
    for _ in range(12):
        own.say(new_id(), "please translate zeppelin into Swahili")
    own.say(new_id(), OFF_TOPIC)
    whole, paged, after = own.http.get("/review").json(), [], 0
    while after is not None:
        page = own.http.get("/review", params={"limit": 1, "after": after}).json()
        paged, after = paged + page["groups"], page["next"]
    assert paged == whole["groups"]
    assert len(paged) > 1
    assert (paged[0]["text"], paged[0]["count"]) == ("please translate zeppelin into Swahili", 12)


def test_a_thumbs_down_lists_a_turn_and_a_thumbs_up_takes_only_that_back(own, session):
    for text in ("hello", OFF_TOPIC, "thanks"):
        own.say(session, text)
    assert [rate(own, session, turn, False).status_code for turn in (1, 2, 2)] == [204] * 3
    assert [(e["text"], e["reasons"]) for e in listed(own, session)] == [
        ("hello", ["thumbs_down"]),
        (OFF_TOPIC, ["fallback", "thumbs_down"]),
    ]
    assert [rate(own, session, turn, True).status_code for turn in (1, 2)] == [204] * 2
    [left] = listed(own, session)
    assert left["reasons"] == ["fallback"]
    assert "no turn 4" in problem(rate(own, session, 4, False), 404)
    assert "no session" in problem(rate(own, new_id(), 1, False), 404)
    assert own.http.delete(f"/review/{left['id']}").status_code == 204
    assert "no review entry" in problem(own.http.delete(f"/review/{left['id']}"), 404)


def test_a_retry_is_listed_once_and_a_stateless_chat_with_its_history(own, session):
    for _ in range(2):
        own.say(session, OFF_TOPIC, key="k")
    assert len(listed(own, session)) == 1
    text = "tell me a joke about penguins"
    said = [("user", "hello"), ("assistant", "Hello!"), ("user", text)]
    messages = [{"role": role, "content": content} for role, content in said]
    own.http.post("/v1/chat/completions", json={"model": "desk", "messages": messages}).raise_for_status()
    [group] = [group for group in own.http.get("/review").json()["groups"] if group["text"] == text]
    assert group["entries"][0]["earlier"] == [{"user": "hello", "response": "Hello!"}]


def test_a_saved_test_replays_the_bookings_and_fails_until_the_turn_is_mended(own, session, tmp_path):
    for text in (BOOK, YES, "Change my booking to 8pm.", YES, OFF_TOPIC):
        own.say(session, text)
    [entry] = listed(own, session)
    saved = tmp_path / "saved.jsonl"
    saved.write_bytes(own.http.get(f"/review/{entry['id']}/test").content)
    case = json.loads(saved.read_text())
    assert [each["details"]["time"] for each in case["bookings_on_the_way"] + case["bookings"]] == ["19:00", "20:00"]
    with pytest.raises(SystemExit, match="1"):
        main(["test", str(saved)])

    saved.write_bytes(own.http.get(f"/review/{entry['id']}/test", params={"says": "England"}).content)
    (tmp_path / "mended.toml").write_text(f'[[faq]]\nquestion = "{OFF_TOPIC}"\nanswer = "England did."\n')
    assert main(["test", str(saved), "--config", str(tmp_path / "mended.toml")]) == 0


def test_erasing_leaves_no_trace_in_sqlites_files_and_spares_other_customers(own, folder):
    def stored():
        return b"".join(file.read_bytes() for file in (folder / "data").iterdir())

    gone, kept = new_id(), new_id()
    for session, mark in ((gone, "Quillfeather"), (kept, "Marrowbone")):
        own.say(session, BOOK)
        own.say(session, YES, key=new_id(), metadata={"customer": mark})
        own.say(session, f"{OFF_TOPIC} {mark}")
    assert own.http.delete(f"/sessions/{gone}").status_code == 204
    assert (len(own.actions(gone)), len(listed(own, gone))) == (1, 1)
    assert b"Quillfeather" in stored()

    with Client(own.url) as client:
        client.delete_session(gone, erase=True)
    assert b"Quillfeather" not in stored()
    assert gone.encode() not in stored()
    assert (len(own.said(kept)), len(own.actions(kept)), len(listed(own, kept))) == (3, 1, 1)
    assert "Nothing is stored" in problem(own.http.delete(f"/sessions/{gone}?erase=true"), 404)


def test_erasing_says_so_when_a_reader_keeps_sqlites_log_from_being_emptied(own, folder, session):
    own.say(session, "hello")
    reader = sqlite3.connect(folder / "data/store.db", isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM sessions").fetchone()
    assert "another program is reading" in problem(own.http.delete(f"/sessions/{session}?erase=true"), 503)
    reader.close()
    own.http.delete(f"/sessions/{session}?erase=true")
    assert all(session.encode() not in file.read_bytes() for file in (folder / "data").iterdir())


def test_erasing_waits_for_a_booking_that_another_replica_is_running(replicas, operator, about_to_book, session):
    first, second = replicas
    last = about_to_book(first, session)
    with ThreadPoolExecutor() as pool:
        booking = pool.submit(first.turn, session, last, metadata={"hold": True})
        operator.wait_for(session)
        erasing = pool.submit(second.http.delete, f"/sessions/{session}?erase=true")
        assert not wait([erasing], timeout=0.5).done
        operator.release(session)
        assert (booking.result().status_code, erasing.result().status_code) == (200, 204)
    assert (first.said(session), first.actions(session, type="all")) == ([], [])


def test_the_list_can_be_switched_off_and_its_entries_expire(tmp_path, session):
    flags = ("--model", "town", "--store", f"sqlite://{tmp_path}/store.db", "--review-ttl")
    with Server(tmp_path, *flags, 0) as off, Server(tmp_path, *flags, 3) as brief:
        assert off.say(session, OFF_TOPIC)["fallback"]
        assert rate(off, session, 1, False).status_code == 204
        assert "switched off" in problem(off.http.get("/review"), 404)
        assert listed(brief, session) == []
        brief.say(session, OFF_TOPIC)
        assert len(listed(brief, session)) == 1
        wait_until(lambda: not listed(brief, session), "the entry to expire")
