"""Servers that are killed or told to stop."""

import contextlib
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.service.processes import PATIENCE, Server, new_id, wait_until
from tests.service.talk import ASK, PHONE, menu, problem

HOLD = {"hold": True}


@contextlib.contextmanager
def load(running, users=8):
    """Users who talk until the server goes. Gives what each session has had answered."""
    answered = {new_id(): [] for _ in range(users)}

    def talk(session):
        with contextlib.suppress(httpx.TransportError):
            while True:
                text = f"{ASK} ({len(answered[session])})"
                running.say(session, text, key=text)
                answered[session].append(text)

    assert running.http
    with ThreadPoolExecutor(users) as clients:
        talks = [clients.submit(talk, session) for session in answered]
        try:
            wait_until(lambda: min(map(len, answered.values())) >= 5 or any(t.done() for t in talks), "some turns")
            yield answered
        finally:
            running.kill()
    for finished in talks:
        finished.result()


def check_nothing_lost_or_doubled(survivor, answered):
    """The turn that was in flight may have been committed or not. Its retry leaves it there once."""
    for session, texts in answered.items():
        assert survivor.said(session)[: len(texts)] == texts
        in_flight = f"{ASK} ({len(texts)})"
        survivor.say(session, in_flight, key=in_flight)
        assert survivor.said(session) == [*texts, in_flight]


def refuses_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_kill_9_under_load_loses_no_answered_turn_in_sqlite(tmp_path):
    with Server(tmp_path, "--workers", 2) as doomed, load(doomed) as answered:
        doomed.kill()
    # With another model, which a session must outlive too.
    with Server(tmp_path, "--model", "dstc2", "--port", doomed.port) as restarted:
        check_nothing_lost_or_doubled(restarted, answered)


@pytest.fixture(scope="module")
def crash(tmp_path_factory, shared_redis, operator, about_to_book):
    """A replica is killed under load, while three of its bookings are with the operator."""
    flags = ("--store", shared_redis.url, "--action-url", operator.url, "--action-timeout", 4, "--store-timeout", 1.5)
    flags += ("--model", "town")
    keys = {"keyed": "key", "unkeyed": None, "changed": None}
    sessions = {case: new_id() for case in keys}
    with Server(tmp_path_factory.mktemp("crash"), *flags) as doomed, ThreadPoolExecutor(3) as clients:
        tables = doomed.http.get("/kbs/default").json()["tables"]
        doomed.http.put(f"/kbs/{sessions['changed']}", json=tables)
        doomed.say(sessions["changed"], "hello", kb=sessions["changed"])
        [text] = {about_to_book(doomed, session) for session in sessions.values()}
        with load(doomed) as answered:
            for case, session in sessions.items():
                clients.submit(doomed.turn, session, text, keys[case], metadata=HOLD)
            for session in sessions.values():
                operator.wait_for(session)
            doomed.kill()
    yield answered, sessions, text
    for session in sessions.values():
        operator.release(session)


def test_kill_9_under_load_loses_no_answered_turn_in_redis(replicas, crash):
    check_nothing_lost_or_doubled(replicas[0], crash[0])


def test_what_a_crash_left_is_counted_and_logged_once_though_nobody_asks(replicas, operator, crash):
    posted = [operator.posts[session][0]["id"] for session in crash[1].values()]

    def logged():
        return [line["action_id"] for on in replicas for line in on.logged() if line.get("status") == "unknown"]

    wait_until(lambda: set(posted) <= set(logged()), "the actions to be logged")
    assert [logged().count(action_id) for action_id in posted] == [1] * 3
    wait_until(lambda: replicas[0].metric("graphtalk_actions_in_doubt") >= 3, "the count")


@pytest.mark.parametrize(("case", "key"), [("keyed", "key"), ("unkeyed", None)])
def test_a_booking_whose_worker_died_is_unknown_and_is_not_posted_again(replicas, operator, crash, case, key):
    _, sessions, text = crash
    answer = replicas[1].say(sessions[case], text, key, metadata=HOLD)

    [posted], [action] = operator.posts[sessions[case]], answer["actions"]
    assert (action["id"], action["status"]) == (posted["id"], "unknown")
    assert [logged["status"] for logged in replicas[0].actions(sessions[case])] == ["unknown"]
    assert replicas[0].said(sessions[case]).count(text) == 1
    assert replicas[0].say(sessions[case], PHONE)["turn"] == answer["turn"] + 1


def test_an_interrupted_booking_that_the_new_tables_cannot_rebuild_is_reported(replicas, operator, crash):
    _, sessions, text = crash
    session = sessions["changed"]
    replicas[1].put_csv(f"/kbs/{session}", menu("Saffron Kite"))

    detail = problem(replicas[1].turn(session, text, metadata=HOLD), 409)
    [posted] = operator.posts[session]
    assert f"{posted['id']}, is unknown" in detail
    assert replicas[1].say(session, ASK)["actions"] == []


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_answers_what_has_begun_and_exits_cleanly(
    tmp_path, shared_redis, replicas, operator, about_to_book, session, workers
):
    flags = ("--store", shared_redis.url, "--action-url", operator.url, "--action-timeout", 60, "--workers", workers)
    flags += ("--model", "town")
    with Server(tmp_path, *flags) as stopping, ThreadPoolExecutor(1) as client, load(stopping) as answered:
        booking = client.submit(stopping.say, session, about_to_book(stopping, session), metadata=HOLD)
        operator.wait_for(session)
        stopping.process.terminate()
        wait_until(lambda: refuses_connections(stopping.port), "the port to close")
        assert stopping.process.poll() is None
        operator.release(session)

        assert booking.result()["actions"][0]["status"] == "confirmed"
        assert stopping.process.wait(PATIENCE) == 0
    assert {session: replicas[1].said(session) for session in answered} == answered
    assert list(tmp_path.glob("graphtalk-*")) == []


def test_a_killed_worker_is_replaced_and_workers_stop_with_a_killed_supervisor(tmp_path, session):
    with Server(tmp_path, "--workers", 2) as running:
        running.say(session, ASK)
        limit = running.metric("graphtalk_queue_limit")
        os.kill(next(line["pid"] for line in running.logged() if "url" in line), signal.SIGKILL)
        assert running.say(session, PHONE)["turn"] == 2
        wait_until(lambda: sum("url" in line for line in running.logged()) == 3, "a new worker")
        assert running.metric("graphtalk_queue_limit") == limit
        assert running.metric("graphtalk_turn_duration_seconds_count") == 2

        running.process.kill()
        wait_until(lambda: refuses_connections(running.port), "the port to be freed")
