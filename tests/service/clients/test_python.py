"""`graphtalk.Client`, `graphtalk.AsyncClient` and `graphtalk chat --url`."""

import asyncio
import inspect
import io
import socket
from contextlib import ExitStack

import msgspec
import pytest

from graphtalk import AsyncClient, Client, GraphtalkError, Reply
from graphtalk.cli import main
from graphtalk.errors import ConflictError, InputError, NotFoundError
from graphtalk.kb import load_kb
from tests.service.clients.conftest import KEY
from tests.service.clients.relay import LOST, Relay
from tests.service.processes import new_id
from tests.service.talk import ASK, BOOK, CANCEL, PHONE, YES, menu
from tests.support import ROOT


class Awaited:
    """An AsyncClient that is called like a Client."""

    def __init__(self, runner, client):
        self._runner, self._client = runner, client

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._runner.run(getattr(self._client, name)(*args, **kwargs))


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that a client would have waited."""
    seconds = []

    async def pause(length):
        seconds.append(length)

    monkeypatch.setattr("graphtalk.client.clients.sleep", seconds.append)
    monkeypatch.setattr("graphtalk.client.clients.async_sleep", pause)
    return seconds


@pytest.fixture(params=["blocking", "async"])
def connect(request, pauses):
    with asyncio.Runner() as runner, ExitStack() as stack:

        def connected(url, **options):
            is_async = request.param == "async"
            client = Awaited(runner, AsyncClient(url, **options)) if is_async else Client(url, **options)
            stack.callback(client.close)
            return client

        yield connected


def test_an_answer_is_the_routes_own_in_types(connect, server, session):
    client, twin = connect(server.url), new_id()
    for text in (ASK, PHONE):
        answer = client.say(session, text, model="town", explain=True)
        assert isinstance(answer, Reply)
        assert msgspec.to_builtins(answer) == server.say(twin, text, explain=True) | {"session_id": session}
    assert [message.content for message in client.session(session).messages[2:]] == [PHONE, answer.response]
    assert client.delete_session(session) is None
    with pytest.raises(NotFoundError, match="no session"):
        client.delete_session(session)


def test_a_booking_whose_answer_is_lost_is_made_once(connect, server, session, about_to_book):
    last = about_to_book(server, session)
    with Relay(server, LOST, 503, LOST) as relay:
        client = connect(relay.url)
        [action] = client.say(session, last, metadata={"customer": 7}).actions
        assert relay.requests == 4
        assert server.said(session).count(last) == 1
        [logged] = [entry for entry in client.actions(limit=1000).actions if entry.session_id == session]
        assert (logged.id, logged.status, logged.metadata) == (action.id, "confirmed", {"customer": 7})
        relay.faults.append(LOST)
        client.delete_action(action.id)
    assert server.actions(session) == []


def test_a_key_of_the_callers_own_guards_across_clients(connect, server, session):
    first, again = (connect(server.url).say(session, ASK, idempotency_key="message 1") for _ in range(2))
    assert first == again
    with pytest.raises(ConflictError):
        connect(server.url).say(session, PHONE, idempotency_key="message 1")
    assert server.said(session) == [ASK]


def test_retries_back_off_heed_retry_after_and_end(connect, server, session, pauses):
    with Relay(server, 429, 502, 504, 503) as relay, pytest.raises(GraphtalkError, match="answered 503") as raised:
        connect(relay.url, retries=3).say(session, ASK)
    assert (raised.value.status, relay.requests) == (503, 4)
    assert pauses == [pytest.approx(1.1875, abs=0.0625), pytest.approx(0.375, abs=0.125), pytest.approx(0.75, abs=0.25)]


def test_a_refusal_is_raised_at_once_in_the_servers_words(connect, server, session, pauses):
    with pytest.raises(InputError, match="The text is blank"):
        connect(server.url).say(session, " ")
    with Relay(server, 200) as relay, pytest.raises(GraphtalkError, match="not as graphtalk does"):
        connect(relay.url).say(session, ASK)
    assert pauses == []


def test_a_server_that_is_down_is_named(connect, session):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(GraphtalkError, match=f"^http://{address}/? did not answer") as raised:
            connect(f"me:secret@{address}").say(session, ASK)
    assert raised.value.status == 503


def test_tables_are_uploaded_from_a_folder_or_from_rows(connect, server, session):
    client, name, town = connect(server.url), new_id(), ROOT / "benchmarks" / "towns" / "calloway-falls"
    assert client.put_kb(name, town).version == client.say(new_id(), ASK, kb=name).kb_version == load_kb(town).version
    server.http.delete(f"/kbs/{name}")
    client.put_session_kb(session, {"restaurant": [{"name": "Quillon Kitchen", "food": "Thai", "phone": 4711}]})
    assert "4711" in client.say(session, "What is the phone number of Quillon Kitchen?").response


def test_the_cells_that_a_folder_ignores_are_not_uploaded(connect, server, session, tmp_path):
    (tmp_path / "restaurant.csv").write_text("name,food,margin\nQuillon Kitchen,Thai,41%\n")
    (tmp_path / "graphtalk.toml").write_text('[tables.restaurant]\nignored = ["margin"]\n')
    connect(server.url).put_session_kb(session, tmp_path)
    tables = server.http.get(f"/sessions/{session}/kb").json()["tables"]
    assert tables == {"restaurant": [{"name": "Quillon Kitchen", "food": "Thai"}]}


def test_the_api_key_is_sent(connect, guarded, session):
    with pytest.raises(GraphtalkError, match="API key is missing") as raised:
        connect(guarded.url).say(session, ASK)
    assert raised.value.status == 401
    assert connect(guarded.url, api_key=f"{KEY}\n").say(session, ASK).turn == 1


def test_no_id_reaches_another_route(server):
    with Client(server.url) as client:
        for name in ("", "a/kb", "a?b", "../kbs/default"):
            with pytest.raises(InputError, match="cannot be an id"):
                client.delete_session(name)
        assert client.say("..", ASK).session_id == ".."


@pytest.mark.parametrize(
    "url", ["", "ftp://127.0.0.1", "http://", "127.0.0.1:port", "127.0.0.1:99999", "127.0.0.1?a=b"]
)
def test_a_bad_address_is_refused_before_anything_is_sent(url):
    with pytest.raises(InputError, match="not a server's address"):
        Client(url)


def test_both_clients_have_the_same_methods():
    def methods(kind):
        return {name: inspect.signature(method) for name, method in vars(kind).items() if not name.startswith("_")}

    assert methods(Client) == methods(AsyncClient)
    assert list(methods(Client)["say"].parameters)[:3] == ["self", "session_id", "text"]


def test_chat_talks_to_a_server_about_a_local_file(guarded, tmp_path, monkeypatch, capsys):
    (tmp_path / "restaurant.csv").write_text(menu("Quillon Kitchen"))
    lines = "a" * 2001 + "\n\nWhat is the phone number of Quillon Kitchen?\n"
    monkeypatch.delenv("GRAPHTALK_API_KEY", raising=False)
    monkeypatch.setattr("sys.stdin", io.StringIO(lines))
    command = ["chat", "--url", guarded.url, "--kb", str(tmp_path / "restaurant.csv")]
    assert main(command) == 2
    assert "API key is missing" in capsys.readouterr().err
    monkeypatch.setenv("GRAPHTALK_API_KEY", KEY)
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "at most 2,000" in printed.err
    assert "01632 960001" in printed.out


def test_proposals_and_each_type_of_action_reach_the_client(connect, desk, session):
    client = connect(desk.url)
    read_back = client.say(session, BOOK)
    [booked] = client.say(session, read_back.suggestions[0]).actions
    assert read_back.proposal.details == booked.details
    client.say(session, CANCEL)
    [cancelled] = client.say(session, YES).actions

    [logged] = client.actions(session_id=session).actions
    assert (logged.id, logged.superseded_by) == (cancelled.booking_id, cancelled.id)
    assert [action.id for action in client.actions(session_id=session, type="cancel").actions] == [cancelled.id]
