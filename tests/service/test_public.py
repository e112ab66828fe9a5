"""The routes that a website's visitors reach with no API key."""

import hashlib
import itertools
import re

import httpx
import pytest
import redis

from tests.service.processes import Server, new_id
from tests.service.talk import BOOK, YES, problem

SITE, ADMIN = "https://shop.example", "https://admin.example"
KEY = {"Authorization": "Bearer s3cret"}
SESSIONS, TURNS = 4, 12
TABLE = """name,food,area,pricerange,phone,Markup
Lantern House,Thai,north,cheap,01632 960001,Quenby one
Olive & Ember,French,south,expensive,01632 960002,Quenby two
"""
IGNORING = '[tables.restaurant]\nignored = ["Markup"]\n'

_http = httpx.Client(timeout=60, trust_env=False, headers={"Connection": "close"})
_addresses = (f"192.0.2.{number}" for number in itertools.count(1))


@pytest.fixture(scope="module")
def servers(tmp_path_factory, shared_redis):
    """On one Redis: desk with a key, behind a proxy on this machine; and town, with neither."""
    folder = tmp_path_factory.mktemp("public")
    flags = ("--public-origin", f"{SITE}:443/", "--public-sessions", SESSIONS, "--public-turns", TURNS)
    flags += ("--store", f"{shared_redis.url}/7", "--public-kb", "default", "--public-kb", "menu")
    proxied = ("--api-key", "s3cret", "--trusted-proxy", "127.0.0.1", "--cors-origin", ADMIN, "--public-kb", "extra")
    with Server(folder, *flags, *proxied) as first, Server(folder, *flags, "--model", "town") as second:
        first.http.headers.update(KEY)
        yield first, second


@pytest.fixture(autouse=True)
def forget_counts(shared_redis):
    """Every visitor to the server with no proxy is 127.0.0.1."""
    with redis.Redis(port=shared_redis.port, host="127.0.0.1", db=7) as client:
        for key in client.keys("graphtalk:*requests*"):
            client.delete(key)


class Visitor:
    def __init__(self, server, address=None):
        self.url, self.headers = server.url, {"Origin": SITE, "X-Forwarded-For": address or next(_addresses)}

    def request(self, method, path, headers=None, **options):
        headers = self.headers | (headers or {})
        return _http.request(method, self.url + path, headers=headers, **options)

    def begin(self, **body):
        created = self.request("POST", "/public/sessions", json=body or None)
        assert created.status_code == 201, created.text
        self.session, self.token = created.json()["session_id"], created.json()["token"]
        self.path, self.headers["Authorization"] = f"/public/sessions/{self.session}", f"Bearer {self.token}"
        return self

    def turn(self, text, headers=None, **fields):
        return self.request("POST", f"{self.path}/turn", headers, json={"text": text, **fields})

    def transcript(self):
        return self.request("GET", self.path)


def test_no_public_route_exists_without_an_origin(desk):
    assert [desk.http.get("/widget.js").status_code, desk.http.post("/public/sessions").status_code] == [404, 404]


def test_a_token_opens_its_session_on_any_replica_and_a_retry_is_answered_once(servers):
    first, second = servers
    visitor = Visitor(first).begin()
    read_back = visitor.turn(BOOK).json()
    assert read_back["proposal"]["item"] == {"name": "Lantern House"}
    assert visitor.transcript().json()["proposal"] == read_back["proposal"]
    booked = visitor.turn(YES, {"Idempotency-Key": "k"}).json()
    visitor.url = second.url
    assert visitor.turn(YES, {"Idempotency-Key": "k"}).json() == booked
    transcript = visitor.transcript()
    assert [message["content"] for message in transcript.json()["messages"][::2]] == [BOOK, YES]
    assert ("graph" in transcript.json(), transcript.headers["Cache-Control"]) == (False, "no-store")
    assert len(first.actions(visitor.session)) == 1
    assert visitor.token not in first.log.read_text()


def test_a_token_opens_nothing_else(servers, session):
    first, _ = servers
    visitor, other = Visitor(first).begin(), Visitor(first).begin()
    first.say(session, "hello")
    paths = first.http.get("/openapi.json").json()["paths"]
    requests = [(method, path) for path in paths for method in paths[path]]

    def opened(name, routes):
        answers = {
            (method, path): visitor.request(method, re.sub(r"{\w+}", name, path), json={}) for method, path in routes
        }
        return {path for (_, path), answer in answers.items() if answer.status_code != 401}

    private = [(method, path) for method, path in requests if not path.startswith("/public/")]
    assert opened(visitor.session, private) == {"/healthz", "/readyz", "/webhooks/rest/"}
    of_sessions = [(method, path) for method, path in requests if path.startswith("/public/sessions/")]
    assert len(opened(visitor.session, of_sessions)) == 3
    assert opened(other.session, of_sessions) == opened(session, of_sessions) == set()
    for header in ("", "Bearer s3cret", f"Bearer {visitor.session}"):
        assert "its own token" in problem(visitor.turn("hello", {"Authorization": header}), 401)


def test_only_the_route_that_is_counted_creates_a_session(servers):
    first, _ = servers
    visitor = Visitor(first).begin()
    assert visitor.session == f"public-{hashlib.sha256(visitor.token.encode()).hexdigest()[:32]}"
    first.http.delete(f"/sessions/{visitor.session}").raise_for_status()
    assert "expired" in problem(visitor.turn("hello"), 404)
    assert "expired" in problem(visitor.transcript(), 404)


@pytest.mark.parametrize("field", [{"explain": True}, {"model": "town"}, {"kb": "menu"}, {"metadata": {"name": "A"}}])
def test_a_visitor_sends_text_and_nothing_else(servers, field):
    visitor = Visitor(servers[0]).begin()
    assert next(iter(field)) in problem(visitor.turn("hello", **field), 422)
    assert "blank" in problem(visitor.turn(" "), 422)
    assert visitor.transcript().json()["turn"] == 0


def test_a_visitor_reaches_only_the_listed_kbs_and_the_default_model(servers):
    first, second = servers
    for name in ("staff", "extra"):
        first.put_csv(f"/kbs/{name}", TABLE).raise_for_status()
    visitor = Visitor(first)
    assert "--public-kb" in problem(visitor.request("POST", "/public/sessions", json={"kb": "staff"}), 404)
    assert "--public-kb" in problem(visitor.request("GET", "/public/openers?kb=staff"), 404)
    assert "model" in problem(visitor.request("POST", "/public/sessions", json={"model": "town"}), 422)
    assert "01632 960002" in visitor.begin(kb="extra").turn("What is the phone number of Olive & Ember?").text
    visitor.url = second.url  # which does not list it
    assert visitor.turn("hello").status_code == 404


@pytest.mark.parametrize("replica", [0, 1], ids=["desk", "town"])
def test_an_ignored_column_is_in_no_answer_even_of_a_booking_made_before(servers, replica):
    server = servers[replica]
    server.http.delete("/kbs/menu/config")
    server.put_csv("/kbs/menu", TABLE).raise_for_status()
    visitor = Visitor(server).begin(kb="menu")
    for text in (BOOK, YES):
        key = {"Idempotency-Key": new_id()}
        if (booked := visitor.turn(text, key)).json()["actions"]:
            break
    assert "Quenby" in str(server.actions(visitor.session))
    server.http.put("/kbs/menu/config", content=IGNORING).raise_for_status()
    answers = [booked, visitor.turn(text, key), visitor.transcript(), visitor.request("GET", "/public/openers?kb=menu")]
    asked = ["Tell me all about Olive & Ember.", "What is its markup?", "Please cancel my booking.", YES]
    answers += [visitor.turn(text) for text in asked]
    assert answers[2].json()["actions"][0]["item"] == {"name": "Lantern House"}
    for answer in answers:
        assert answer.status_code == 200
        assert not re.search("Markup|Quenby", answer.text)


def test_a_fault_in_the_tables_is_not_described_to_a_visitor(servers):
    first, second = servers
    first.http.delete("/kbs/menu/config")
    first.put_csv("/kbs/menu", TABLE).raise_for_status()
    visitor = Visitor(second).begin(kb="menu")
    first.put_csv("/kbs/menu", "Dish,Markup\nsoup,Quenby\n").raise_for_status()
    assert "Markup" in problem(second.http.post("/sessions", json={"kb": "menu"}), 422)
    for refused in (visitor.turn("hello"), visitor.request("POST", "/public/sessions", json={"kb": "menu"})):
        assert problem(refused, 503) == "The assistant is not ready. Try again later."


def test_cors_allows_the_site_on_the_public_routes_alone_and_in_their_errors(servers):
    visitor = Visitor(servers[0]).begin()

    def allowed(path, origin):
        asked = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        answers = [visitor.request(method, path, asked) for method in ("OPTIONS", "POST")]
        return [answer.headers.get("access-control-allow-origin") for answer in answers]

    assert allowed("/public/sessions/another/turn", SITE) == [SITE, SITE]
    assert allowed("/sessions", ADMIN) == [ADMIN, ADMIN]
    assert allowed("/sessions", SITE) == allowed("/public/sessions", ADMIN) == [None, None]
    assert "--public-origin" in problem(visitor.turn("hello", {"Origin": ADMIN}), 403)
    too_large = visitor.turn("a" * 2**18)
    assert (too_large.status_code, too_large.headers["access-control-allow-origin"]) == (413, SITE)


def test_a_clients_turns_are_limited_across_its_sessions_and_replicas(servers):
    first, second = servers
    visitors = [Visitor(first, "127.0.0.1").begin(), Visitor(second).begin()]
    assert {visitors[number % 2].turn("hello").status_code for number in range(TURNS)} == {200}
    for visitor in visitors:
        refused = visitor.turn("hello")
        assert f"{TURNS} of these" in problem(refused, 429)
        assert 1 <= int(refused.headers["Retry-After"]) <= 60
        assert "Retry-After" in refused.headers["access-control-expose-headers"]
        assert visitor.transcript().json()["turn"] == TURNS // 2
    assert Visitor(first).begin().turn("hello").status_code == 200


@pytest.mark.parametrize(
    ("replica", "addresses"),
    [
        (0, ["203.0.113.{}, 198.51.100.1"]),
        (0, ["2001:db8:0:1:{}::1"]),
        (0, ["198.51.100.2", "::ffff:198.51.100.2", "198.51.100.2:500{}"]),
        (1, ["203.0.113.{}"]),
    ],
    ids=["written before the proxy's", "one /64", "one address's forms", "no proxy is trusted"],
)
def test_a_client_cannot_pass_for_another(servers, replica, addresses):
    visitors = [Visitor(servers[replica], addresses[n % len(addresses)].format(n)) for n in range(SESSIONS + 1)]
    assert [visitor.request("POST", "/public/sessions").status_code for visitor in visitors] == [201] * SESSIONS + [429]
    Visitor(servers[0], "2001:db8:0:2::1").begin()


def test_with_no_key_the_other_routes_answer_only_on_localhost(servers):
    _, second = servers
    assert second.http.get("/kbs/default").status_code == 200
    for sign_of_a_proxy in ({"X-Forwarded-For": "127.0.0.1"}, {"Host": "chat.example"}, {"Via": "1.1 proxy"}):
        assert "--api-key" in problem(second.http.get("/kbs/default", headers=sign_of_a_proxy), 401)
        assert second.http.get("/readyz", headers=sign_of_a_proxy).status_code == 200
    assert "Pass --api-key" in second.log.read_text()


def test_the_script_is_small_and_is_revalidated(servers):
    visitor = Visitor(servers[0])
    script = visitor.request("GET", "/widget.js")
    assert len(script.content) < 24 * 1024
    assert visitor.request("GET", "/widget.js", {"If-None-Match": script.headers["ETag"]}).status_code == 304
