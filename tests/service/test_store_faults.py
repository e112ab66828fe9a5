"""A store that is demoted, read-only, full, slow or set to evict."""

import asyncio
import contextlib
import logging
import resource

import pytest

from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.stores import Change, open_store
from tests.service.processes import Redis, Server, free_port, new_id, redis_cluster, wait_until
from tests.service.talk import ASK, PHONE, problem
from tests.service.test_stores import add_turn

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with redis_cluster(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes


@contextlib.asynccontextmanager
async def opened(url, timeout=10):
    store = open_store(url, session_ttl=600, timeout=timeout)
    try:
        yield store
    finally:
        await store.close()


@contextlib.asynccontextmanager
async def one_address(targets):
    """A URL that leads each new connection to the last of `targets`, and leaves the open ones where they are."""

    async def copy(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data)

    async def forward(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", targets[-1].port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(forward, "127.0.0.1", 0) as proxy:
        yield f"redis://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"


def messages(caplog, level):
    return [record.getMessage() for record in caplog.records if record.levelname == level]


FIRST_REQUESTS = {
    "turn": lambda store: add_turn(store, "b", 1),
    "upload": lambda store: store.put_kb("other", b"header", b"rows"),
    "probe": lambda store: store.ping(),
}


@pytest.mark.parametrize("stale_reads", ["yes", "no"])
@pytest.mark.parametrize("first", FIRST_REQUESTS)
async def test_a_failover_behind_one_address_fails_no_request(tmp_path, first, stale_reads):
    with Redis(tmp_path, "--replica-serve-stale-data", stale_reads) as old, Redis(tmp_path) as new:
        targets = [old]
        async with one_address(targets) as url, opened(url) as store:
            await add_turn(store, "a", 1)
            await store.put_kb("menu", b"header", b"old rows")
            targets.append(new)
            # It never catches up, so a read that still goes to it shows.
            old.client.replicaof("127.0.0.1", free_port())
            new.client.hset("graphtalk:{kbs}:tables", "menu", b"new rows")

            await FIRST_REQUESTS[first](store)
            assert await store.get_kb("menu") == b"new rows"
            assert all(await asyncio.gather(*(add_turn(store, f"s{n}", 1) for n in range(20))))
            assert len(new.client.keys("graphtalk:{session:s*")) == 20


@pytest.mark.parametrize(
    ("fault", "cure", "cause", "detail"),
    [
        ("REPLICAOF 127.0.0.1 {unused}", "REPLICAOF NO ONE", "is read-only", "read only replica"),
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0", "is full", "maxmemory"),
        ("CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0", "is unavailable", "good replicas"),
        ("ACL SETUSER default -@write", "ACL SETUSER default +@write", "is unavailable", "can't run this command"),
    ],
)
async def test_a_redis_that_takes_no_writes_fails_the_ping_and_is_logged_once(
    tmp_path, caplog, fault, cure, cause, detail
):
    with Redis(tmp_path) as node:
        async with opened(node.url) as store:
            await add_turn(store, "a", 1)
            node.client.execute_command(*fault.format(unused=free_port()).split())
            for _ in range(3):
                for request in FIRST_REQUESTS.values():
                    with pytest.raises(StoreUnavailableError, match=cause):
                        await request(store)
                assert await store.transcript("a") == (b"state 1", [b"exchange 1"])
            [logged] = messages(caplog, "ERROR")
            assert detail in logged
            assert not messages(caplog, "WARNING")

            node.client.execute_command(*cure.split())
            await store.ping()
            assert messages(caplog, "WARNING") == ["Redis works again."]


async def test_a_write_is_not_refused_before_its_own_deadline(tmp_path):
    """Were it to share the timeout of an older command, Redis could wake and run what had been refused."""
    with Redis(tmp_path) as node:
        async with opened(node.url, timeout=1) as store:
            seen = await add_turn(store, "a", 1)
            with node.frozen():
                older = asyncio.create_task(store.ping())
                await asyncio.sleep(0.8)
                younger = asyncio.create_task(store.commit("a", seen, Change(b"state 2")))
                with pytest.raises(StoreUnavailableError, match="in time"):
                    await older
            [outcome] = await asyncio.gather(younger, return_exceptions=True)
            refused = isinstance(outcome, StoreUnavailableError)
            assert (await store.load("a")).state == (b"state 1" if refused else b"state 2")


async def test_on_a_cluster_a_kb_may_take_longer_than_a_turn(cluster):
    async with opened(cluster[0].url, timeout=1) as store:
        await store.put_kb("menu", b"header", b"rows")
        seen = await add_turn(store, "a", 1)
        with contextlib.ExitStack() as frozen:
            for node in cluster:
                frozen.enter_context(node.frozen())
            moves = asyncio.gather(store.get_kb("menu"), store.commit("a", seen, Change(b"state", tables=b"own")))
            with pytest.raises(StoreUnavailableError, match="in time"):
                await store.load("a")
            await asyncio.sleep(0.3)
        assert (await moves)[0] == b"rows"
        assert await store.session_tables("a") == b"own"


@pytest.mark.parametrize(
    ("policy", "lost"),
    [("noeviction", None), ("volatile-lru", "sessions without"), ("allkeys-lfu", "sessions, uploaded KBs and the")],
)
async def test_a_policy_of_eviction_on_any_master_is_warned_of_once(cluster, caplog, policy, lost):
    cluster[2].client.config_set("maxmemory-policy", policy)
    async with opened(cluster[0].url) as store:
        await asyncio.gather(store.ping(), store.ping())
        await store.ping()
    warnings = messages(caplog, "WARNING")
    assert [policy in warning and lost in warning for warning in warnings] == ([True] if lost else [])


async def test_the_log_names_a_right_that_a_cluster_s_user_lacks(cluster, caplog):
    cluster[0].client.execute_command("ACL", "SETUSER", "app", "on", ">secret", "~*", "+@all", "-cluster")
    async with opened(cluster[0].url.replace("//", "//app:secret@")) as store:
        with pytest.raises(StoreUnavailableError):
            await store.ping()
    assert "no permissions to run the 'cluster" in caplog.text


async def test_a_policy_that_the_user_may_not_read_is_noted(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with Redis(tmp_path) as node:
        node.client.execute_command("ACL", "SETUSER", "default", "-@dangerous")
        async with opened(node.url) as store:
            await store.ping()
    assert "Check that it is noeviction" in caplog.text


def test_a_server_warns_of_eviction_at_start_and_is_not_ready_while_redis_is_read_only(tmp_path):
    with (
        Redis(tmp_path, "--maxmemory-policy", "allkeys-lru") as node,
        Server(tmp_path, "--model", "town", "--store", node.url) as running,
    ):
        assert running.http.get("/healthz").is_success
        assert [line["level"] for line in running.logged() if "allkeys-lru" in line["message"]] == ["warning"]
        node.client.replicaof("127.0.0.1", free_port())
        assert "read-only" in problem(running.http.get("/readyz"), 503)
        node.client.replicaof("NO", "ONE")
        assert running.http.get("/readyz").is_success


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit a running server's files")
def test_a_server_is_not_ready_while_sqlite_cannot_grow_and_loses_nothing(tmp_path, session):
    with Server(tmp_path, "--model", "town", "--store", f"sqlite://{tmp_path}/store.db") as running:
        running.say(session, ASK)
        # Room for a few pages, but not for a new session.
        room = (tmp_path / "store.db-wal").stat().st_size + 3 * 4200
        before = resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (room, before[1]))

        assert "SQLite" in problem(running.turn(new_id(), ASK), 503)
        for _ in range(3):
            assert "SQLite" in problem(running.http.get("/readyz"), 503)
        assert running.said(session) == [ASK]
        [logged] = [line["message"] for line in running.logged() if line["level"] == "error"]
        assert "store.db" in logged
        assert "SQLITE_IOERR_WRITE" in logged

        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, before)
        wait_until(lambda: running.http.get("/readyz").is_success, "the server to be ready")
        assert running.say(session, PHONE)["turn"] == 2
