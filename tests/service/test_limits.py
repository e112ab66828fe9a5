"""Requests that are cheap to send, and would be dear to serve."""

import asyncio
import contextlib
import http.client
import json
import socket

import pytest

from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Simulator
from graphtalk.simulator.simulator import Options
from graphtalk_service import limits, simulations
from graphtalk_service.api.uploads import Uploads
from graphtalk_service.errors import OverloadError, SlowBodyError
from graphtalk_service.simulations import Simulations
from tests.service.processes import PATIENCE, new_id, wait_until
from tests.service.talk import menu, problem
from tests.service.test_simulate import GOALS

KIB = 2**10


def connect(server, sent):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)
    connection.sendall(sent)
    return connection


def response_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


@pytest.mark.parametrize(
    "unfinished",
    [
        b"GET /" + b"a" * 65 * KIB,
        b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 65 * KIB,
        b"GET /healthz HTTP/1.1\r\n" + b"A: b\r\n" * 11 * KIB,
    ],
    ids=["url", "one header", "many headers"],
)
def test_headers_over_the_limit_are_refused_before_they_end(server, unfinished):
    with connect(server, unfinished) as connection:
        status, document = response_on(connection)
    assert (status, "64 KiB" in document["detail"]) == (431, True)


def test_the_limit_is_for_each_request_and_leaves_out_its_body(server, session):
    body = json.dumps({"text": "hello", "metadata": {"a": "b" * 200 * KIB}})
    head = f"POST /sessions/{session}/turn HTTP/1.1\r\nContent-Type: application/json\r\nCookie: {'a' * 60 * KIB}\r\n"
    with connect(server, b"") as connection:
        for turn in (1, 2):
            connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            assert response_on(connection)[1]["turn"] == turn
    problem(server.http.get("/healthz", headers={"Cookie": "a" * 1000 * KIB}), 431)


def test_endless_trailers_close_the_connection(server):
    sent = b"POST /sessions HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: " + b"b" * 130 * KIB
    with contextlib.suppress(ConnectionError), connect(server, sent) as connection:
        assert connection.recv(1) == b""


def test_stalled_uploads_keep_no_other_out(server):
    stalled = b"PUT /kbs/stalled HTTP/1.1\r\nContent-Length: 30000000\r\nExpect: 100-continue\r\n\r\n"
    with contextlib.ExitStack() as stack:
        for _ in range(2 * limits.CONCURRENT_SHARED_UPLOADS):
            assert b"100 Continue" in stack.enter_context(connect(server, stalled)).recv(100)
        assert server.put_csv(f"/kbs/{new_id()}", menu("Saffron Kite")).status_code == 200


def test_uploads_share_a_budget_of_bytes_which_a_stalled_one_gives_back(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_PAUSE_SECONDS", 0.05)
    uploads = Uploads(places=2, largest=5)

    async def upload(body, *, stall=False):
        async def stream():
            yield body
            if stall:
                await asyncio.Event().wait()

        async with uploads.receive(stream()) as received:
            return received

    async def main():
        first = await asyncio.gather(upload(b"123456", stall=True), upload(b"12345"), return_exceptions=True)
        return list(map(type, first)), await upload(b"1234567890")

    assert asyncio.run(main()) == ([SlowBodyError, OverloadError], b"1234567890")


def test_a_simulation_ends_when_its_client_leaves(server):
    identity, body = new_id(), json.dumps({"goals": GOALS, "n": 200})
    head = f"POST /simulate HTTP/1.1\r\nContent-Type: application/json\r\nX-Request-Id: {identity}\r\n"
    with connect(server, f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()):
        assert server.http.post("/simulate", json={"goals": GOALS, "max_messages": 2}).status_code == 200
    [line] = wait_until(lambda: [line for line in server.logged() if line.get("request_id") == identity], "its end")
    assert line["status"] == 400


@pytest.fixture(scope="module")
def simulator():
    return Simulator(Bundle.open("town-sim"), Device("cpu"))


def simulate(runner, simulator, n, **options):
    return runner.run(simulator, simulator.check(GOALS), n, simulator.catalog(), Options(**options), 1)


def test_a_cancelled_simulation_stops_at_its_next_message(simulator, monkeypatch):
    runner, listen, heard = Simulations(), simulator.network.listen, []

    async def main():
        loop = asyncio.get_running_loop()
        task = asyncio.create_task(simulate(runner, simulator, 200))

        async def cancel():
            task.cancel()
            await asyncio.wait([task])

        def listen_and_cancel(*arguments):
            heard.append(arguments)
            asyncio.run_coroutine_threadsafe(cancel(), loop).result()
            return listen(*arguments)

        monkeypatch.setattr(simulator.network, "listen", listen_and_cancel)
        await asyncio.wait([task])
        await asyncio.to_thread(runner.close)

    asyncio.run(main())
    assert len(heard) == 1


def test_batches_change_no_dialogue_and_a_dear_request_is_refused_after_the_first(simulator, monkeypatch):
    monkeypatch.setattr(simulations, "_BATCH_SECONDS", 0)
    whole = simulator.simulate([simulator.check(GOALS)] * 6, simulator.catalog(), Options(max_messages=2), seed=1)
    assert asyncio.run(simulate(Simulations(), simulator, 6, max_messages=2)) == whole
    with pytest.raises(InputError, match=r"Ask for \d+ at a time"):
        asyncio.run(simulate(Simulations(), simulator, 10**9, max_messages=2))
