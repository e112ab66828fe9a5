"""A Redis that is down, hung, sharded or replaced."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.processes import Redis, Server, free_port, new_id, redis_cluster, wait_until
from tests.service.talk import ASK, PHONE, menu, problem, quoted
from tests.service.test_concurrency import race

TOWN = ("--model", "town")


def ready(running):
    return running.http.get("/readyz").status_code == 200


def insist(running, session, text, **fields):
    """Retry through an outage, as a client should."""
    key = new_id()

    def attempt():
        response = running.turn(session, text, key, **fields)
        assert response.status_code in (200, 503), response.text
        return response.is_success and response.json()

    return wait_until(attempt, "an answer")


@pytest.fixture(scope="module")
def fragile(tmp_path_factory, operator):
    """A server that was started before its Redis."""
    folder = tmp_path_factory.mktemp("fragile")
    with Redis(folder, "--appendonly", "yes") as node:
        node.kill()
        flags = ("--store", node.url, "--store-timeout", 1, "--action-url", operator.url, "--action-timeout", 4)
        with Server(folder, *TOWN, *flags) as running:
            assert not ready(running)
            node.start()
            wait_until(lambda: ready(running), "the server to find Redis")
            yield running, node


def check_outage(running, session):
    with ThreadPoolExecutor(100) as clients:
        # Were each to wait for a timeout of its own behind the session's lock, the client would give up first.
        refusals = list(clients.map(lambda _: running.turn(session, PHONE), range(100)))
        requests = [("GET", "/readyz"), ("GET", "/actions"), ("DELETE", f"/sessions/{session}"), ("POST", "/sessions")]
        refusals += clients.map(lambda request: running.http.request(*request), requests)
    for response in refusals:
        assert "Redis" in problem(response, 503)
        assert response.headers["Retry-After"] == "1"
    assert running.http.get("/healthz").status_code == 200


def test_while_redis_is_down_turns_get_503_and_then_resume(fragile, session):
    running, node = fragile
    running.say(session, ASK)
    node.kill()
    check_outage(running, session)
    node.start()

    wait_until(lambda: ready(running), "the server to resume")
    assert running.say(session, PHONE)["turn"] == 2


def test_while_redis_hangs_turns_get_503_and_change_nothing(fragile, session):
    running, node = fragile
    running.say(session, ASK)
    with node.frozen():
        check_outage(running, session)

    wait_until(lambda: ready(running), "the server to resume")
    assert running.say(session, PHONE)["turn"] == 2


def test_a_redis_that_restarted_while_the_server_was_idle_costs_no_turn(fragile, session):
    running, node = fragile
    running.say(session, ASK)
    node.kill()
    node.start()
    assert running.say(session, PHONE)["turn"] == 2


def test_a_booking_confirmed_during_an_outage_is_recorded_after_it(fragile, operator, about_to_book, session):
    running, node = fragile
    text = about_to_book(running, session)
    with ThreadPoolExecutor(1) as client:
        booking = client.submit(running.turn, session, text, "key", metadata={"hold": True})
        operator.wait_for(session)
        node.kill()
        operator.release(session)
    problem(booking.result(), 503)
    node.start()

    wait_until(lambda: ready(running) and running.actions(session)[0]["status"] == "confirmed", "the log to catch up")
    answer = running.say(session, text, "key", metadata={"hold": True})
    assert (answer["actions"][0]["reference"], len(operator.posts[session])) == ("OP-4711", 1)


@contextlib.contextmanager
def cluster_replica(folder, nodes):
    """A replica of the first node, ready to take over."""
    master, bus = nodes[0].client, free_port()
    master.config_set("repl-diskless-sync-delay", 0)
    with Redis(folder, "--cluster-enabled", "yes", "--cluster-port", bus) as replica:
        master_id = master.execute_command("CLUSTER", "MYID")
        for node in nodes:
            node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", replica.port, bus)
        wait_until(lambda: master_id in replica.client.execute_command("CLUSTER", "NODES"), "the nodes to meet")
        replica.client.execute_command("CLUSTER", "REPLICATE", master_id)
        wait_until(lambda: replica.client.info("replication")["master_link_status"] == "up", "replication")
        for node in (*nodes, replica):
            wait_until(lambda node=node: b"slave" in node.client.execute_command("CLUSTER", "NODES"), "the gossip")
            node.client.config_set("cluster-node-timeout", 1000)
        yield


def test_a_three_node_cluster_serves_everything_through_a_move_of_slots_and_a_failover(
    tmp_path, about_to_book, session
):
    with redis_cluster(tmp_path) as nodes, Server(tmp_path, *TOWN, "--store", nodes[0].url, "--workers", 2) as running:
        race([running], new_id(), 12)
        running.put_csv("/kbs/menu", menu("Saffron Kite"))
        for number in range(20):
            assert quoted(running.say(f"s{number}", ASK, kb="menu"), "name") == ["Saffron Kite"]
        assert all(node.client.dbsize() for node in nodes)
        running.say(session, about_to_book(running, session))
        assert [action["status"] for action in running.actions(session)] == ["confirmed"]

        key = "graphtalk:{session:s0}"
        slot = nodes[0].client.execute_command("CLUSTER", "KEYSLOT", key)
        source = next(node for node in nodes if node.client.execute_command("CLUSTER", "COUNTKEYSINSLOT", slot))
        target = next(node for node in nodes if node is not source)
        source_id, target_id = (node.client.execute_command("CLUSTER", "MYID") for node in (source, target))
        target.client.execute_command("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        source.client.execute_command("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        source.client.migrate("127.0.0.1", target.port, key, 0, 5000)
        assert running.say("s0", PHONE)["turn"] == 2
        for node in (target, source):
            node.client.execute_command("CLUSTER", "SETSLOT", slot, "NODE", target_id)
        assert running.say("s0", PHONE)["turn"] == 3

        # The node that the server was told of.
        with cluster_replica(tmp_path, nodes):
            nodes[0].kill()
            assert [insist(running, f"s{number}", PHONE)["turn"] for number in range(1, 20)] == [2] * 19
            for number in range(20):
                assert running.put_csv(f"/sessions/s{number}/kb", menu("Copper Heron")).is_success


@contextlib.contextmanager
def sentinel_pair(folder):
    quick = ("--repl-diskless-sync-delay", 0)
    with Redis(folder, *quick) as master, Redis(folder, *quick, "--replicaof", "127.0.0.1", master.port) as replica:
        wait_until(lambda: replica.client.info("replication")["master_link_status"] == "up", "replication")
        rules = f"sentinel monitor main 127.0.0.1 {master.port} 1\nsentinel down-after-milliseconds main 1000\n"
        with Redis(folder, sentinel=rules + "sentinel failover-timeout main 3000\n") as sentinel:
            wait_until(
                lambda: [r for r in sentinel.client.sentinel_slaves("main") if r["master-link-status"] == "ok"],
                "the sentinel to find the replica",
            )
            yield master, replica, sentinel


def test_service_follows_sentinel_through_a_crash_and_a_planned_failover(tmp_path):
    with contextlib.ExitStack() as stack:
        pairs = [stack.enter_context(sentinel_pair(tmp_path)) for _ in range(2)]
        crashed, planned = (
            stack.enter_context(Server(tmp_path, *TOWN, "--store", f"redis+sentinel://127.0.0.1:{sentinel.port}/main"))
            for *_, sentinel in pairs
        )
        for running, (_, replica, _) in zip((crashed, planned), pairs, strict=True):
            running.say("a", ASK)
            wait_until(replica.client.dbsize, "the turn to be replicated")
        pairs[0][0].kill()
        _, promoted, sentinel = pairs[1]
        sentinel.client.sentinel_failover("main")

        wait_until(lambda: sentinel.client.sentinel_master("main")["port"] == promoted.port, "the failover")
        wait_until(lambda: ready(planned) and "cmdstat_evalsha" in promoted.client.info("commandstats"), "the switch")
        # The old master is still taking writes, which it is about to lose.
        assert pairs[1][0].client.info("replication")["role"] == "master"
        assert planned.say("a", PHONE)["turn"] == 2
        assert promoted.client.hget("graphtalk:{session:a}", "last") == b"2"
        assert insist(crashed, "a", PHONE)["turn"] == 2
