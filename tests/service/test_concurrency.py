"""Many requests at once, through several workers and replicas."""

import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.service.processes import PATIENCE, new_id, wait_until
from tests.service.talk import ASK, PHONE


def race(servers, session, count):
    """Send numbered turns at once, and check that the session is those turns, each once, in the order answered."""
    texts = [f"{ASK} ({number})" for number in range(count)]
    with ThreadPoolExecutor(count) as clients:
        answers = list(clients.map(lambda n: servers[n % len(servers)].say(session, texts[n]), range(count)))
    assert sorted(answer["turn"] for answer in answers) == list(range(1, count + 1))
    ordered = sorted(zip(answers, texts, strict=True), key=lambda pair: pair[0]["turn"])
    messages = servers[0].http.get(f"/sessions/{session}").json()["messages"]
    assert [m["content"] for m in messages] == [part for a, text in ordered for part in (text, a["response"])]
    return ordered


def test_concurrent_turns_give_the_conversation_that_their_order_would(replicas, session):
    ordered = race(replicas, session, 30)
    alone = new_id()
    assert [replicas[1].say(alone, text)["response"] for _, text in ordered] == [a["response"] for a, _ in ordered]


def test_concurrent_turns_on_sqlite_are_each_applied_once(server, session):
    race([server], session, 20)


def test_a_client_that_hangs_up_leaves_its_turn_whole_for_the_retry(replicas, operator, about_to_book, session):
    first, second = replicas
    text = about_to_book(first, session)
    body = json.dumps({"text": text, "metadata": {"hold": True}})
    connection = http.client.HTTPConnection("127.0.0.1", first.port)
    headers = {"Content-Type": "application/json", "Idempotency-Key": "key"}
    connection.request("POST", f"/sessions/{session}/turn", body, headers)
    operator.wait_for(session)
    connection.close()
    operator.release(session)

    wait_until(lambda: text in second.said(session), "the turn to be committed")
    answer = second.say(session, text, "key", metadata={"hold": True})
    assert (answer["actions"][0]["reference"], len(operator.posts[session])) == ("OP-4711", 1)
    assert second.say(session, PHONE)["turn"] == answer["turn"] + 1


def test_half_a_body_changes_nothing_and_is_no_server_error(server, session):
    for method, route in (("POST", "turn"), ("PUT", "kb")):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            head = f"{method} /sessions/{session}/{route} HTTP/1.1\r\nHost: x\r\nX-Request-Id: {session}\r\n"
            connection.sendall(f'{head}Content-Type: application/json\r\nContent-Length: 99\r\n\r\n{{"text"'.encode())

    def statuses():
        return [line.get("status") for line in server.logged() if line.get("request_id") == session]

    wait_until(lambda: len(statuses()) >= 2, "both requests to be logged")
    assert set(statuses()) <= {400, 422}
    assert server.said(session) == []


def test_at_ten_times_the_queue_s_limit_the_excess_is_refused_and_changes_nothing(replicas, shared_redis):
    running = replicas[1]
    limit = int(running.metric("graphtalk_queue_limit"))
    refusals = running.metric("graphtalk_refusals_total", reason="overload")
    resident = psutil.Process(running.process.pid).memory_info().rss
    sessions = [new_id() for _ in range(limit)]

    def send(session):
        connection = http.client.HTTPConnection("127.0.0.1", running.port, timeout=PATIENCE)
        connection.request("POST", f"/sessions/{session}/turn", '{"text": "hi"}', {"Content-Type": "application/json"})
        return connection

    # While Redis stands still no turn can finish, so the refusals below did not wait for one.
    with shared_redis.frozen():
        admitted = list(map(send, sessions))
        wait_until(lambda: running.metric("graphtalk_queue_depth") == limit, "the queue to fill")
        for _ in range(9):
            for connection in [send("refused") for _ in range(limit)]:
                response = connection.getresponse()
                assert (response.status, response.getheader("Retry-After")) == (429, "1")
                connection.close()
        assert running.http.get("/healthz").status_code == 200

    assert [connection.getresponse().status for connection in admitted] == [200] * limit
    for connection in admitted:
        connection.close()
    assert running.said("refused") == []
    assert running.metric("graphtalk_refusals_total", reason="overload") == refusals + 9 * limit
    assert running.metric("graphtalk_queue_depth") == 0
    assert psutil.Process(running.process.pid).memory_info().rss < resident + 100 * 2**20
