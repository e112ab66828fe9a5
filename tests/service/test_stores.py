"""One suite for every store."""

import asyncio
import contextlib
import sqlite3
import subprocess
import time

import pytest

from graphtalk.errors import InputError
from graphtalk_service import limits
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.stores import Change, open_store
from tests.service.processes import Redis, free_port, redis_cluster, wait_until
from tests.support import program

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module", params=["sqlite", "redis", "cluster", "unannounced cluster"])
def nodes(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stores")
    if request.param == "sqlite":
        yield []
    elif request.param == "redis":
        with Redis(folder) as node:
            yield [node]
    elif request.param == "cluster":
        with redis_cluster(folder) as cluster:
            yield cluster
    else:
        # Like a sharding proxy, it passes for one server and refuses a script with two hash tags.
        silent = ("--rename-command", "HELLO", "", "--rename-command", "INFO", "")
        with Redis(folder, "--cluster-enabled", "yes", "--cluster-port", free_port(), *silent) as node:
            node.client.execute_command("CLUSTER", "ADDSLOTS", *range(16384))
            wait_until(lambda: node.client.cluster("info")["cluster_state"] == "ok", "the cluster to form")
            yield [node]


@pytest.fixture
async def connect(nodes, tmp_path):
    """Opens another client of one empty store. On Redis, its user has no more rights than a hosted one gives."""
    for node in nodes:
        node.client.flushall()
        rights = ("~graphtalk:*", "+@all", "-@dangerous", "+cluster|slots")  # Redis 6 counts the last as dangerous
        node.client.execute_command("ACL", "SETUSER", "app", "on", ">secret", *rights)
    opened = []

    def connect(session_ttl=600):
        url = nodes[0].url.replace("//", "//app:secret@") if nodes else f"sqlite://{tmp_path}/store.db"
        opened.append(open_store(url, session_ttl=session_ttl, timeout=10))
        return opened[-1]

    yield connect
    for store in opened:
        await store.close()


@pytest.fixture
async def store(connect):
    return connect()


async def add_turn(store, session, turn, key=None, **rest):
    change = Change(b"state %d" % turn, turn, b"exchange %d" % turn, key, key and b"receipt %d" % turn, **rest)
    return await store.commit(session, await store.load(session), change)


async def test_a_commit_is_read_back_by_another_client_and_by_no_other_session(store, connect):
    await add_turn(store, "a", 1, "k", tables=b"\x00\xff")
    await add_turn(store, "a", 2)
    other = connect()

    found = await other.load("a", "k")
    assert (found.state, found.receipt) == (b"state 2", b"receipt 1")
    assert (await other.load("a", "unused")).receipt is (await other.load("a")).receipt is None
    assert await other.transcript("a") == (b"state 2", [b"exchange 1", b"exchange 2"])
    assert await other.session_tables("a") == b"\x00\xff"
    absent = await other.load("A", "k")
    assert (absent.revision, absent.state, absent.receipt) == ("", None, None)
    assert await other.transcript("A") is await other.session_tables("A") is None


async def test_a_ping_changes_nothing_that_is_stored(store, nodes):
    await store.ping()
    assert await store.kb_headers() == ("", {})
    assert not any(node.client.dbsize() for node in nodes)


async def test_a_commit_on_a_stale_read_writes_nothing(store):
    for turn in (1, 2):
        stale = await store.load("a")
        await add_turn(store, "a", turn)
        assert await store.commit("a", stale, Change(b"lost", turn, b"lost", "k", b"lost", b"lost")) is None
    assert await store.transcript("a") == (b"state 2", [b"exchange 1", b"exchange 2"])
    assert (await store.load("a", "k")).receipt is await store.session_tables("a") is None


async def test_of_many_racing_commits_exactly_one_wins(connect):
    clients = [connect() for _ in range(4)] * 5
    seen = [await client.load("a") for client in clients]
    changes = [Change(b"%d" % n, 1, b"%d" % n) for n in range(20)]
    results = await asyncio.gather(*map(lambda c, s, change: c.commit("a", s, change), clients, seen, changes))

    [winner] = [result for result in results if result]
    assert await clients[0].transcript("a") == (winner.state, [winner.state])
    assert await clients[1].commit("a", winner, Change(b"next"))


async def test_concurrent_reads_each_get_their_own_session(store):
    await asyncio.gather(*(add_turn(store, f"s{n}", n) for n in range(1, 200)))
    found = await asyncio.gather(*(store.load(f"s{n}") for n in range(1, 200)))
    assert [snapshot.state for snapshot in found] == [b"state %d" % n for n in range(1, 200)]


async def test_a_session_that_was_deleted_and_begun_again_is_another_session(store):
    before = await add_turn(store, "a", 1, "k", tables=b"tables")
    assert (await store.delete_session("a"), await store.delete_session("a")) == (True, False)
    assert await store.commit("a", before, Change(b"late")) is None
    await add_turn(store, "a", 1)

    assert await store.commit("a", before, Change(b"late")) is None
    assert (await store.load("a", "k")).receipt is await store.session_tables("a") is None


async def test_the_oldest_turn_leaves_with_its_receipt(store, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_TURNS", 3)
    for turn in range(1, 6):
        await add_turn(store, "a", turn, f"k{turn}")
    monkeypatch.undo()
    assert await store.transcript("a") == (b"state 5", [b"exchange 3", b"exchange 4", b"exchange 5"])
    assert [(await store.load("a", key)).receipt for key in ("k2", "k3")] == [None, b"receipt 3"]


async def test_a_session_expires_whole_unless_a_commit_renews_it(store, connect):
    brief = connect(session_ttl=1)
    await add_turn(brief, "renewed", 1)
    await add_turn(store, "renewed", 2)
    last = await add_turn(brief, "a", 1, "k", tables=b"tables")
    await brief.put_action("booking", b"kept")
    await asyncio.sleep(1.1)

    assert await store.transcript("a") is await store.session_tables("a") is None
    assert await store.commit("a", last, Change(b"late")) is None
    await add_turn(store, "a", 1)
    assert await store.transcript("a") == (b"state 1", [b"exchange 1"])
    assert (await store.load("a", "k")).receipt is await store.session_tables("a") is None
    assert (await store.load("renewed")).state == b"state 2"
    assert await store.get_action("booking") == b"kept"


async def test_every_change_of_a_kb_shows_in_the_epoch_that_a_turn_reads(store):
    epochs = [(await store.load("a")).kb_epoch]
    for header in (b"first", b"second"):
        assert await store.put_kb("menu", header, header + b" rows")
        epochs.append((await store.load("a")).kb_epoch)
    assert await store.kb_headers() == (epochs[-1], {"menu": b"second"})
    assert await store.get_kb("menu") == b"second rows"

    assert (await store.delete_kb("menu"), await store.delete_kb("menu")) == (True, False)
    epoch, headers = await store.kb_headers()
    assert (headers, await store.get_kb("menu")) == ({}, None)
    assert len({*epochs, epoch}) == 4


async def test_at_the_limit_a_kb_can_be_replaced_but_not_added(store, monkeypatch):
    monkeypatch.setattr(limits, "SHARED_KBS", 2)
    assert [await store.put_kb(name, b"h", b"t") for name in "abca"] == [True, True, False, True]


async def test_the_action_log_pages_in_order_through_updates_and_deletions(store):
    for name in "zyxw":
        await store.put_action(name, name.encode())
    await store.put_action("z", b"settled", b"z")
    page = await store.list_actions(0, 2)
    assert [entry for _, entry in page] == [b"settled", b"y"]
    [*_, (end, _)] = await store.list_actions(0, 10)

    assert [await store.delete_action(name) for name in "yww"] == [True, True, False]
    await store.put_action("v", b"v")
    assert [entry for _, entry in await store.list_actions(page[-1][0], 10)] == [b"x", b"v"]
    assert [entry for _, entry in await store.list_actions(end, 10)] == [b"v"]
    assert await store.get_action("y") is None


async def test_an_action_is_written_only_over_what_was_seen_and_is_open_while_it_is_due(store):
    assert [await store.put_action(name, b"pending", None, due) for name, due in (("a", 10.5), ("b", 20))] == [True] * 2
    assert [await store.put_action("a", b"other", seen) for seen in (None, b"stale")] == [False] * 2
    assert not await store.put_action("absent", b"other", b"pending")
    assert [await store.open_actions(now) for now in (10, 15)] == [(0, []), (0, ["a"])]

    await store.put_action("a", b"unknown", b"pending", 0.0)
    assert await store.open_actions(25) == (1, ["b"])
    await store.put_action("b", b"confirmed", b"pending")
    await store.delete_action("a")
    assert await store.open_actions(25) == (0, [])


async def test_the_log_is_read_a_few_large_entries_at_a_time(store):
    for name in "abc":
        await store.put_action(name, name.encode() * (limits.ACTION_READ_BYTES // 2))
    assert [entry[:1] for _, entry in await store.list_actions(0, 1000)] == [b"a", b"b"]


async def test_a_kb_is_restored_only_if_it_was_neither_replaced_nor_deleted(store):
    assert [await store.put_kb("a", b"h", tables, if_lost=True) for tables in (b"1", b"2")] == [True, False]
    assert await store.delete_kb("a", noted=True)
    assert not await store.is_kb_lost("a")
    assert not await store.put_kb("a", b"h", b"3", if_lost=True)
    await store.put_kb("a", b"h", b"4")
    await store.delete_kb("a")
    assert await store.is_kb_lost("a")


async def test_a_tag_finds_its_latest_action_until_that_is_deleted(store):
    for name, tag in ("ax", "bx", "cy"):
        await store.put_action(name, name.encode())
        await store.tag_action(name, tag)
    await store.tag_action("absent", "z")
    await store.put_action("c", b"settled", b"c")
    await store.delete_action("a")
    assert await store.tagged_actions(["x", "y", "z"]) == {"x": b"b", "y": b"settled"}

    await store.delete_action("b")
    await store.put_action("b", b"another")
    assert await store.tagged_actions(["x"]) == {}


async def test_a_write_that_a_hung_redis_runs_late_changes_nothing(tmp_path):
    with Redis(tmp_path) as node:
        store = open_store(node.url, session_ttl=600, timeout=1)
        seen = await add_turn(store, "a", 1)
        scripts = node.client.info("commandstats")["cmdstat_evalsha"]["calls"]
        with node.frozen(), pytest.raises(StoreUnavailableError, match="in time"):
            await store.commit("a", seen, Change(b"late", 2, b"late"))
        wait_until(lambda: node.client.info("commandstats")["cmdstat_evalsha"]["calls"] > scripts, "the late write")

        assert await store.transcript("a") == (b"state 1", [b"exchange 1"])
        await store.close()


async def test_a_full_redis_refuses_a_turn_whole(tmp_path):
    with Redis(tmp_path) as node:
        store = open_store(node.url, session_ttl=600, timeout=10)
        await add_turn(store, "a", 1)
        node.client.config_set("maxmemory", 1)
        with pytest.raises(StoreUnavailableError, match="OutOfMemory"):
            await add_turn(store, "a", 2)
        assert await store.transcript("a") == (b"state 1", [b"exchange 1"])
        assert await store.delete_session("a")
        await store.close()


async def test_a_redis_password_is_used_and_never_shown(tmp_path, caplog):
    with Redis(tmp_path, "--requirepass", "p@ss/word") as node:
        right, wrong = (
            open_store(f"redis://:{password}@127.0.0.1:{node.port}/3", session_ttl=600, timeout=10)
            for password in ("p%40ss%2Fword", "mistaken")
        )
        assert await add_turn(right, "a", 1)
        with pytest.raises(StoreUnavailableError, match="Authentication") as refusal:
            await wrong.ping()
        assert "mistaken" not in f"{refusal.value} {caplog.text} {wrong.description}"
        await asyncio.gather(right.close(), wrong.close())


async def test_rediss_checks_the_server_s_certificate(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    command = [program("openssl", "apt-get install openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    command += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ("--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate, "--tls-auth-clients", "no")
    with Redis(tmp_path, *tls):
        trusting, wary = (
            open_store(f"rediss://127.0.0.1:{port}{query}", session_ttl=600, timeout=10)
            for query in (f"?ssl_ca_certs={certificate}", "")
        )
        assert await add_turn(trusting, "a", 1, tables=b"tables")
        with pytest.raises(StoreUnavailableError):
            await wary.ping()
        await asyncio.gather(trusting.close(), wary.close())


async def test_sqlite_clears_expired_sessions_as_new_ones_come(tmp_path, monkeypatch):
    store = open_store(f"sqlite://{tmp_path}/store.db", session_ttl=600, timeout=10)
    for n in range(8):
        await add_turn(store, f"old{n}", 1, tables=b"tables")
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    for n in range(2):
        await add_turn(store, f"new{n}", 1)
    await store.close()

    with contextlib.closing(sqlite3.connect(tmp_path / "store.db")) as db:
        counts = [db.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in ("sessions", "turns", "session_kbs")]
    assert counts == [2, 2, 0]


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("CREATE TABLE orders (id)", "another program's database"),
        (f"CREATE TABLE t (id); PRAGMA application_id = {0x67746C6B}; PRAGMA user_version = 2", "Upgrade graphtalk"),
    ],
)
def test_sqlite_leaves_a_foreign_or_newer_file_alone(tmp_path, script, complaint):
    with contextlib.closing(sqlite3.connect(path := tmp_path / "store.db")) as db:
        db.executescript(script)
    before = path.read_bytes()
    with pytest.raises(InputError, match=complaint):
        open_store(f"sqlite://{path}", session_ttl=600, timeout=10)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "url",
    [
        "127.0.0.1:1",
        "postgres://u:secret@127.0.0.1:1",
        "sqlite://relative",
        "sqlite:///",
        "redis://:secret@127.0.0.1:port",
        "redis://:secret@127.0.0.1:1?colour=red",
        "redis+sentinel://:secret@127.0.0.1:1",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="redis://") as refusal:
        open_store(url, session_ttl=600, timeout=10)
    assert "secret" not in str(refusal.value)


async def test_a_configuration_is_replaced_only_by_whoever_saw_the_last_and_changes_the_epoch(store):
    assert await store.put_config("shop", b"", None)
    first = (await store.kb_headers())[0], await store.config_digests()
    assert not await store.put_config("shop", b"late", None)
    assert await store.get_config("shop") == b""
    assert await store.put_config("shop", b"confirm = true", b"")
    assert (await store.load("a")).kb_epoch != first[0]
    assert (await store.config_digests())["shop"] != first[1]["shop"]
    assert await store.put_config("shop", None, b"confirm = true")
    assert (await store.get_config("shop"), await store.config_digests()) == (None, {})


async def test_review_entries_are_bounded_expire_and_go_by_prefix(store, monkeypatch):
    monkeypatch.setattr(limits, "REVIEW_ENTRIES", 4)
    now = time.time()
    for number, name in enumerate(["a1", "a2", "b1", "b2", "ab"]):
        await store.put_review(name, name.encode(), now + 100 + number)
    assert sorted(await store.list_reviews()) == [b"a2", b"ab", b"b1", b"b2"]
    await store.put_review("b1", b"expired", now - 1)
    assert (await store.get_review("b1"), await store.get_review("b2")) == (None, b"b2")
    await store.sweep_reviews()
    assert not await store.delete_reviews("b1")
    assert await store.delete_reviews("a")
    assert await store.list_reviews() == [b"b2"]


async def test_requests_are_counted_across_clients_until_their_window_ends(connect):
    first, second = connect(), connect()
    counted = [await each.count_request("kim", 60) for each in (first, second, first)]
    assert [count for count, _ in counted] == [1, 2, 3]
    assert all(0 < left <= 60 for _, left in counted)
    assert (await first.count_request("lee", 1))[0] == 1
    await asyncio.sleep(1.05)
    assert (await second.count_request("lee", 1))[0] == 1
