"""Keys, CORS, logs, and the flags that change answers."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import pytest

from tests.service.processes import Server, new_id, wait_until
from tests.service.talk import ASK, BOOK, YES, menu, problem

API, KB = {"Authorization": "Bearer api-s3cret"}, {"Authorization": "Bearer kb-s3cret"}
ORIGIN = "https://shop.example"
FALLBACK = "Let me fetch a colleague."
# One of these is always on another date than UTC, and stays so for an hour at least.
ZONE = "Etc/GMT+12" if datetime.now(ZoneInfo("UTC")).hour < 11 else "Etc/GMT-14"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, shared_redis):
    flags = ("--kb-key", "kb-s3cret", "--cors-origin", ORIGIN, "--fallback", FALLBACK, "--timezone", ZONE)
    flags += ("--store", f"{shared_redis.url}/1", "--session-ttl", 777)
    with Server(tmp_path_factory.mktemp("guarded"), *flags, env={"GRAPHTALK_API_KEY": "api-s3cret\n"}) as running:
        running.http.headers.update(API)
        yield running


@pytest.fixture(scope="module")
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, timeout=60, trust_env=False) as client:
        yield client


def test_the_key_guards_every_documented_route_but_the_probes(guarded, stranger):
    paths = guarded.http.get("/openapi.json").json()["paths"]
    requests = [(method, re.sub(r"{\w+}", "x", path)) for path in paths for method in paths[path]]
    requests += [("get", "/docs"), ("get", "/openapi.json"), ("get", "/nowhere"), ("post", "/healthz")]
    unguarded = {path for method, path in requests if stranger.request(method, path).status_code != 401}
    # Rasa's health route is a probe too, and the console's page is what asks for the key.
    assert unguarded - {"/webhooks/rest/", "/"} == {"/healthz", "/readyz"}


@pytest.mark.parametrize(
    "header",
    [b"", b"Bearer", b"Bearer api-s3cre", b"Basic api-s3cret", b"api-s3cret", b"Bearer \xe9", b"Bearer kb-s3cret"],
)
def test_a_wrong_key_gets_401_and_changes_nothing(guarded, stranger, session, header):
    url = f"/sessions/{session}/turn?token=api-s3cret"
    refused = stranger.post(url, json={"text": "hello"}, headers={"Authorization": header})
    assert "Authorization: Bearer" in problem(refused, 401)
    assert refused.headers["WWW-Authenticate"] == "Bearer"
    assert guarded.said(session) == []


def test_changing_a_shared_kb_takes_its_own_key(guarded, session):
    assert "KB key" in problem(guarded.put_csv("/kbs/menu", menu("Saffron Kite")), 401)
    assert guarded.put_csv("/kbs/menu", menu("Saffron Kite"), **KB).status_code == 200
    assert [guarded.http.get("/kbs/menu", headers=key).status_code for key in (API, KB)] == [200, 200]
    assert [guarded.http.delete("/kbs/menu", headers=key).status_code for key in (API, KB)] == [401, 204]
    assert guarded.put_csv(f"/sessions/{session}/kb", menu("Saffron Kite")).status_code == 200


def test_cors_is_off_unless_an_origin_is_named(server, stranger):
    def allowed(client, origin):
        asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
        preflight = client.options("/sessions/a/turn", headers={"Origin": origin, **asked})
        plain = client.get("/models", headers={"Origin": origin})
        return [response.headers.get("access-control-allow-origin") for response in (preflight, plain)]

    assert allowed(stranger, ORIGIN) == [ORIGIN, ORIGIN]
    assert allowed(stranger, "https://other.example") == allowed(server.http, ORIGIN) == [None, None]


def test_logs_are_json_with_request_ids_and_none_of_what_users_sent(guarded):
    session, identity = "+447700900123", new_id()
    guarded.say(session, BOOK)
    assert guarded.say(session, YES, metadata={"name": "Quenby"})["actions"]
    guarded.turn(session, "Quenby " * 400)
    guarded.http.get("/Quenby?q=Quenby", headers={"X-Request-Id": 'Quenby "'})
    sent = guarded.http.post(f"/sessions/{session}/turn", json={"text": "Quenby"}, headers={"X-Request-Id": identity})
    assert sent.headers["X-Request-Id"] == identity

    [line] = wait_until(lambda: [line for line in guarded.logged() if line.get("request_id") == identity], "the line")
    assert (line["method"], line["route"], line["status"]) == ("POST", "/sessions/{session_id}/turn", 200)
    log = guarded.log.read_text()
    assert len(guarded.logged()) == log.count("\n")
    assert not re.search("Quenby|Lantern|447700900123|s3cret", log + guarded.http.get("/metrics").text)


def test_the_fallback_is_the_operator_s_and_is_counted(guarded, session):
    before = guarded.metric("graphtalk_fallbacks_total")
    answer = guarded.say(session, "The senate passed the budget after a long debate.")
    assert (answer["fallback"], answer["response"]) == (True, FALLBACK)
    assert guarded.metric("graphtalk_fallbacks_total") == before + 1


def test_tomorrow_is_read_in_the_configured_zone(guarded, session):
    action = guarded.say(session, BOOK)["proposal"]
    assert action["details"]["date"] == str(datetime.now(ZoneInfo(ZONE)).date() + timedelta(days=1))


def test_a_session_is_given_the_configured_lifetime(guarded, shared_redis, session):
    guarded.say(session, ASK)
    with shared_redis.client.pipeline() as commands:
        _, lifetime, _ = commands.select(1).ttl(f"graphtalk:{{session:{session}}}").select(0).execute()
    assert 700 < lifetime <= 777
