"""Servers that many tests share. A test keeps to sessions and KBs of its own."""

import signal

import pytest

from tests.service.operator import Operator
from tests.service.processes import Redis, Server, new_id
from tests.service.talk import BOOKING


@pytest.fixture(scope="session", autouse=True)
def stop_servers_on_sigterm():
    """They lead their own process groups, and would outlive a run that a timeout ended."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.fixture
def session():
    return new_id()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Format 1's assistant and the simulator, on the sample town and SQLite."""
    with Server(tmp_path_factory.mktemp("server"), "--model", "town", "--model", "town-sim") as running:
        yield running


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    """`graphtalk serve` with no flags."""
    with Server(tmp_path_factory.mktemp("desk")) as running:
        yield running


@pytest.fixture(scope="session")
def operator():
    with Operator() as running:
        yield running


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture(scope="session")
def replicas(tmp_path_factory, shared_redis, operator):
    """A server with two workers and a server with one, on one Redis, which post their bookings to `operator`."""
    folder = tmp_path_factory.mktemp("replicas")
    flags = ("--action-url", operator.url, "--action-token", "t0ken", "--action-timeout", 30, "--store-timeout", 30)
    flags += ("--model", "town", "--model", "dstc2")
    with (
        Server(folder, *flags, "--store", shared_redis.url, "--workers", 2) as first,
        Server(folder, *flags, env={"REDIS_URL": shared_redis.url}) as second,
    ):
        yield first, second


@pytest.fixture(scope="session")
def about_to_book(server):
    """Leads a session up to a booking, and gives the message that makes it."""
    trial = new_id()
    *before, last = BOOKING[: next(n for n, text in enumerate(BOOKING, 1) if server.say(trial, text)["actions"])]

    def lead(on, session):
        for text in before:
            on.say(session, text)
        return last

    return lead
