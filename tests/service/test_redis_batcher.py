"""Callers that share one connection to Redis each get their own replies."""

import asyncio

import pytest
from redis import exceptions
from redis.asyncio import Connection

from graphtalk_service.stores.redis_batcher import Batcher
from tests.service.processes import new_id

pytestmark = pytest.mark.anyio


class CountingConnection(Connection):
    writes = 0

    def pack_commands(self, commands):
        self.writes += 1
        return super().pack_commands(commands)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def connection(shared_redis):
    return CountingConnection(host="127.0.0.1", port=shared_redis.port, protocol=2, socket_timeout=None)


@pytest.fixture
async def batcher(connection):
    batcher = Batcher(connection, timeout=30)
    await batcher.send([("PING",)])
    connection.writes = 0
    yield batcher
    await batcher.close()


def echoes(*words):
    return [("ECHO", word) for word in words]


async def together(batcher, *requests):
    return await asyncio.gather(*map(batcher.send, requests), return_exceptions=True)


async def test_the_first_caller_goes_at_once_and_those_behind_it_share_a_write(batcher, connection):
    replies = await together(batcher, echoes("a", "b"), echoes("c"), echoes("d", "e", "f"), echoes("g"))
    assert replies == [[b"a", b"b"], [b"c"], [b"d", b"e", b"f"], [b"g"]]
    assert connection.writes == 2


async def test_a_refused_command_fails_only_its_own_caller(batcher):
    refused = [("EVALSHA", "0" * 40, 0), *echoes("lost")]
    alone, before, batched, after = await together(batcher, refused, echoes("a"), refused, echoes("b"))
    assert (type(alone), type(batched)) == (exceptions.NoScriptError, exceptions.NoScriptError)
    assert (before, after) == ([b"a"], [b"b"])


async def test_a_reply_that_came_before_the_connection_closed_is_delivered(batcher):
    _, before, _, after = await together(batcher, echoes("a"), echoes("b"), [("QUIT",)], echoes("c"))
    assert (before, type(after)) == ([b"b"], exceptions.ConnectionError)
    assert await batcher.send(echoes("d")) == [b"d"]


async def test_a_cancelled_caller_leaves_no_reply_for_the_next_and_sends_nothing_later(batcher):
    key = new_id()
    requests = [[("BLPOP", key, 0)], [("SET", key, "late")], [("GET", key), *echoes("a")]]
    in_flight, waiting, other = (asyncio.create_task(batcher.send(each)) for each in requests)
    await asyncio.sleep(0)
    waiting.cancel()
    in_flight.cancel()
    assert await other == [None, b"a"]
