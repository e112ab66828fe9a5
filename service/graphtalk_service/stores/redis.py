"""The store for several machines. Each operation is one Lua script, so it is atomic and one round trip.

A script's keys share one hash tag, because a proxy may shard them and still pass for one server.

graphtalk:{session:ID}  a hash: revision, state, tables, last, turn:N, key:N, receipt:KEY
graphtalk:{kbs}:*       epoch, the hashes headers, tables, configs and config_digests, by name, and the set deleted
graphtalk:{actions}:*   count, the sorted sets order and open, the hash entries, by id, and tags, by tag:TAG and id:ID
graphtalk:{review}:*    the hash entries, by id, and the sorted set expiry
graphtalk:{requests:KEY}  a count, for one window of a rate limit
"""

import time
from collections.abc import Sequence
from typing import Any

from graphtalk_service import limits
from graphtalk_service.stores.base import Change, Snapshot, Store
from graphtalk_service.stores.redis_batcher import Argument
from graphtalk_service.stores.redis_clients import BULK_TIMEOUTS
from graphtalk_service.stores.redis_link import RedisLink, Script
from graphtalk_service.tokens import new_token

_EPOCH = "graphtalk:{kbs}:epoch"
_KBS = (_EPOCH, "graphtalk:{kbs}:headers", "graphtalk:{kbs}:tables", "graphtalk:{kbs}:deleted")
_ACTIONS = tuple(f"graphtalk:{{actions}}:{name}" for name in ("entries", "order", "count", "tags", "open"))
_CONFIGS = (_EPOCH, "graphtalk:{kbs}:configs", "graphtalk:{kbs}:config_digests")
_REVIEW = ("graphtalk:{review}:entries", "graphtalk:{review}:expiry")
_REVIEWS_AT_ONCE = limits.ACTION_READ_BYTES // limits.REVIEW_ENTRY_BYTES
_ABSENT = "graphtalk:{kbs}:absent"
_LATE = -1

# A hung Redis runs what it was sent when it wakes, long after the caller was told 503. So a write carries
# a deadline in Redis's own clock, as its first argument.
_UNLESS_LATE = f"""
local clock = redis.call('TIME')
if clock[1] + clock[2] / 1e6 > tonumber(ARGV[1]) then return {_LATE} end
"""
_CLOCK = Script("return redis.call('TIME')")
# It stores nothing, since the key is absent, but is refused wherever a real write would be.
_PROBE = Script("return redis.call('SET', KEYS[1], '', 'XX')")
_FIELD = Script("return redis.call('HGET', KEYS[1], ARGV[1])")
_LOAD = Script("""
local found = redis.call('HMGET', KEYS[1], 'revision', 'state', 'receipt:' .. ARGV[1])
local clock = redis.call('TIME')
return {found[1], found[2], found[3], clock[1], clock[2]}
""")
_COMMIT = Script(f"""{_UNLESS_LATE}
local session = KEYS[1]
local seen, revision, ttl, state, tables, turn, exchange, key, receipt, kept = unpack(ARGV, 2)
if (redis.call('HGET', session, 'revision') or '') ~= seen then return 0 end
if exchange == '' then
  redis.call('HSET', session, 'state', state, 'revision', revision)
else
  redis.call('HSET', session, 'state', state, 'revision', revision, 'turn:' .. turn, exchange, 'last', turn)
  if key ~= '' then redis.call('HSET', session, 'key:' .. turn, key, 'receipt:' .. key, receipt) end
  local oldest = turn - kept
  if oldest > 0 then
    local old_key = redis.call('HGET', session, 'key:' .. oldest) or ''
    redis.call('HDEL', session, 'turn:' .. oldest, 'key:' .. oldest, 'receipt:' .. old_key)
  end
end
if tables ~= '' then redis.call('HSET', session, 'tables', tables) end
redis.call('EXPIRE', session, ttl)
return 1
""")
_TRANSCRIPT = Script("""
local state, last = unpack(redis.call('HMGET', KEYS[1], 'state', 'last'))
if not state then return false end
local found = {state}
last = tonumber(last) or 0
for turn = math.max(1, last - ARGV[1] + 1), last do
  found[#found + 1] = redis.call('HGET', KEYS[1], 'turn:' .. turn) or nil
end
return found
""")
_DELETE_SESSION = Script(f"{_UNLESS_LATE} return redis.call('DEL', KEYS[1])")
_KB_HEADERS = Script("return {redis.call('GET', KEYS[1]) or '', redis.call('HGETALL', KEYS[2])}")
_LOST = "redis.call('HEXISTS', KEYS[2], name) + redis.call('SISMEMBER', KEYS[4], name) == 0"
_IS_KB_LOST = Script(f"local name = ARGV[1] return {_LOST} and 1 or 0")
_PUT_KB = Script(f"""{_UNLESS_LATE}
local name, epoch, header, tables, most, if_lost = unpack(ARGV, 2)
if if_lost == '1' and not ({_LOST}) then return 0 end
if redis.call('HLEN', KEYS[2]) - redis.call('HEXISTS', KEYS[2], name) >= tonumber(most) then return 0 end
redis.call('HSET', KEYS[3], name, tables)
redis.call('HSET', KEYS[2], name, header)
redis.call('SREM', KEYS[4], name)
redis.call('SET', KEYS[1], epoch)
return 1
""")
_DELETE_KB = Script(f"""{_UNLESS_LATE}
local name, epoch, noted = unpack(ARGV, 2)
local deleted = redis.call('HDEL', KEYS[2], name)
redis.call('HDEL', KEYS[3], name)
if deleted + (noted == '1' and redis.call('SADD', KEYS[4], name) or 0) > 0 then redis.call('SET', KEYS[1], epoch) end
return deleted
""")
_PUT_CONFIG = Script(f"""{_UNLESS_LATE}
local name, epoch, config, seen = unpack(ARGV, 2)
-- Each has a first byte to spare, so that an empty configuration differs from none.
local found = redis.call('HGET', KEYS[2], name)
if (found and '+' .. found or '') ~= seen then return 0 end
if config == '' then
  redis.call('HDEL', KEYS[2], name)
  redis.call('HDEL', KEYS[3], name)
else
  redis.call('HSET', KEYS[2], name, config:sub(2))
  redis.call('HSET', KEYS[3], name, redis.sha1hex(config))
end
redis.call('SET', KEYS[1], epoch)
return 1
""")
_FIELDS = Script("return redis.call('HGETALL', KEYS[1])")
# With no deadline: what happened to a booking is better recorded late than never.
_PUT_ACTION = Script("""
local id, entry, seen, due = unpack(ARGV)
local found = redis.call('HGET', KEYS[1], id) or ''
-- A script whose answer was lost may be sent again, and must not take its own new entry for another's.
if found ~= seen and not (seen == '' and found == entry) then return 0 end
if redis.call('HSET', KEYS[1], id, entry) == 1 then redis.call('ZADD', KEYS[2], redis.call('INCR', KEYS[3]), id) end
if due == '' then redis.call('ZREM', KEYS[5], id) else redis.call('ZADD', KEYS[5], due, id) end
return 1
""")
_OPEN_ACTIONS = Script("""
return {redis.call('ZCOUNT', KEYS[5], 0, 0), redis.call('ZRANGEBYSCORE', KEYS[5], '(0', ARGV[1], 'LIMIT', 0, ARGV[2])}
""")
_LIST_ACTIONS = Script("""
local ids = redis.call('ZRANGEBYSCORE', KEYS[2], '(' .. ARGV[1], '+inf', 'WITHSCORES', 'LIMIT', 0, ARGV[2])
local found, size = {}, 0
for i = 1, #ids, 2 do
  local entry = redis.call('HGET', KEYS[1], ids[i])
  if entry then found[#found + 1], found[#found + 2], size = entry, ids[i + 1], size + #entry end
  if size >= tonumber(ARGV[3]) then break end
end
return found
""")
_TAG_ACTION = Script("""
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then
  redis.call('HSET', KEYS[4], 'tag:' .. ARGV[2], ARGV[1], 'id:' .. ARGV[1], ARGV[2])
end
""")
_TAGGED_ACTIONS = Script("""
local found = {}
for i, tag in ipairs(ARGV) do
  found[i] = redis.call('HGET', KEYS[1], redis.call('HGET', KEYS[4], 'tag:' .. tag) or '') or ''
end
return found
""")
_DELETE_ACTION = Script(f"""{_UNLESS_LATE}
local tag = 'tag:' .. (redis.call('HGET', KEYS[4], 'id:' .. ARGV[2]) or '')
if redis.call('HGET', KEYS[4], tag) == ARGV[2] then redis.call('HDEL', KEYS[4], tag) end
redis.call('HDEL', KEYS[4], 'id:' .. ARGV[2])
redis.call('ZREM', KEYS[2], ARGV[2])
redis.call('ZREM', KEYS[5], ARGV[2])
return redis.call('HDEL', KEYS[1], ARGV[2])
""")
_DROP_REVIEWS = """
local function drop(ids)
  for _, id in ipairs(ids) do
    redis.call('HDEL', KEYS[1], id)
    redis.call('ZREM', KEYS[2], id)
  end
  return #ids
end
"""
# The keys expire with their last entry, for a store that no server sweeps any more.
_PUT_REVIEW = Script(f"""{_DROP_REVIEWS}
local id, entry, expires, most = unpack(ARGV)
redis.call('HSET', KEYS[1], id, entry)
redis.call('ZADD', KEYS[2], expires, id)
drop(redis.call('ZRANGE', KEYS[2], 0, -1 - most))
local last = math.ceil(redis.call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')[2])
for _, key in ipairs(KEYS) do redis.call('EXPIREAT', key, last) end
""")
_REVIEW_IDS = Script("return redis.call('ZRANGEBYSCORE', KEYS[2], '(' .. ARGV[1], '+inf')")
_GET_REVIEWS = Script("""
local found = {}
for i = 2, #ARGV do
  local expires = tonumber(redis.call('ZSCORE', KEYS[2], ARGV[i])) or 0
  if expires > tonumber(ARGV[1]) then found[#found + 1] = redis.call('HGET', KEYS[1], ARGV[i]) or nil end
end
return found
""")
_DELETE_REVIEWS = Script(f"""{_UNLESS_LATE}{_DROP_REVIEWS}
local ids = {{}}
for _, id in ipairs(redis.call('HKEYS', KEYS[1])) do
  if id:sub(1, #ARGV[2]) == ARGV[2] then ids[#ids + 1] = id end
end
return drop(ids)
""")
_SWEEP_REVIEWS = Script(f"{_DROP_REVIEWS} return drop(redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', ARGV[1]))")
_COUNT_REQUEST = Script("""
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
return {count, redis.call('PTTL', KEYS[1])}
""")


class RedisStore(Store):
    def __init__(self, link: RedisLink, session_ttl: int) -> None:
        self.description = link.description
        self._link = link
        self._ttl = session_ttl

    async def ping(self) -> None:
        await self._link.run(_PROBE, [_ABSENT])
        self._link.outages.end()

    async def close(self) -> None:
        await self._link.close()

    async def load(self, session_id: str, key: str | None = None) -> Snapshot:
        (revision, state, receipt, *clock), epoch = await self._link.run_with(
            [("GET", _EPOCH)], _LOAD, [_session(session_id)], key or ""
        )
        return Snapshot((revision or b"").decode(), state, receipt, (epoch or b"").decode(), _offset(clock))

    async def commit(self, session_id: str, seen: Snapshot, change: Change) -> Snapshot | None:
        revision = new_token()
        written = await self._write(
            _COMMIT,
            (_session(session_id),),
            *(seen.revision, revision, self._ttl, change.state, change.tables or b""),
            *(change.turn, change.exchange or b"", change.key or "", change.receipt or b"", limits.KEPT_TURNS),
            clock_offset=seen.clock_offset,
            bulk=bool(change.tables),
        )
        if not written:
            return None
        self._link.outages.end()
        return Snapshot(revision, change.state, None, seen.kb_epoch, seen.clock_offset)

    async def transcript(self, session_id: str, last: int = limits.KEPT_TURNS) -> tuple[bytes, list[bytes]] | None:
        found = await self._link.run(_TRANSCRIPT, [_session(session_id)], last)
        return (found[0], found[1:]) if found else None

    async def session_tables(self, session_id: str) -> bytes | None:
        return await self._field(_session(session_id), "tables", bulk=True)

    async def delete_session(self, session_id: str) -> bool:
        return await self._write(_DELETE_SESSION, (_session(session_id),))

    async def kb_headers(self) -> tuple[str, dict[str, bytes]]:
        epoch, flat = await self._link.run(_KB_HEADERS, _KBS)
        return epoch.decode(), {name.decode(): header for name, header in zip(flat[::2], flat[1::2], strict=True)}

    async def get_kb(self, name: str) -> bytes | None:
        return await self._field(_KBS[2], name, bulk=True)

    async def put_kb(self, name: str, header: bytes, tables: bytes, *, if_lost: bool = False) -> bool:
        arguments = (name, new_token(), header, tables, limits.SHARED_KBS, int(if_lost))
        return await self._write(_PUT_KB, _KBS, *arguments, bulk=True)

    async def delete_kb(self, name: str, *, noted: bool = False) -> bool:
        return await self._write(_DELETE_KB, _KBS, name, new_token(), int(noted))

    async def is_kb_lost(self, name: str) -> bool:
        return bool(await self._link.run(_IS_KB_LOST, _KBS, name))

    async def get_config(self, name: str) -> bytes | None:
        return await self._field(_CONFIGS[1], name)

    async def put_config(self, name: str, data: bytes | None, seen: bytes | None) -> bool:
        marked = (b"" if each is None else b"+" + each for each in (data, seen))
        return await self._write(_PUT_CONFIG, _CONFIGS, name, new_token(), *marked)

    async def config_digests(self) -> dict[str, str]:
        flat = [each.decode() for each in await self._link.run(_FIELDS, _CONFIGS[2:])]
        return dict(zip(flat[::2], flat[1::2], strict=True))

    async def put_action(
        self, action_id: str, entry: bytes, seen: bytes | None = None, due: float | None = None
    ) -> bool:
        return bool(
            await self._link.run(_PUT_ACTION, _ACTIONS, action_id, entry, seen or b"", "" if due is None else due)
        )

    async def open_actions(self, now: float) -> tuple[int, list[str]]:
        count, ids = await self._link.run(_OPEN_ACTIONS, _ACTIONS, now, limits.OVERDUE_AT_ONCE)
        return count, [action_id.decode() for action_id in ids]

    async def get_action(self, action_id: str) -> bytes | None:
        return await self._field(_ACTIONS[0], action_id)

    async def list_actions(self, after: int, limit: int) -> list[tuple[int, bytes]]:
        flat = await self._link.run(_LIST_ACTIONS, _ACTIONS, after, limit, limits.ACTION_READ_BYTES)
        return [(int(position), entry) for entry, position in zip(flat[::2], flat[1::2], strict=True)]

    async def tag_action(self, action_id: str, tag: str) -> None:
        await self._link.run(_TAG_ACTION, _ACTIONS, action_id, tag)

    async def tagged_actions(self, tags: Sequence[str]) -> dict[str, bytes]:
        entries = await self._link.run(_TAGGED_ACTIONS, _ACTIONS, *tags)
        return {tag: entry for tag, entry in zip(tags, entries, strict=True) if entry}

    async def delete_action(self, action_id: str) -> bool:
        return await self._write(_DELETE_ACTION, _ACTIONS, action_id)

    async def put_review(self, entry_id: str, entry: bytes, expires: float) -> None:
        await self._link.run(_PUT_REVIEW, _REVIEW, entry_id, entry, expires, limits.REVIEW_ENTRIES)

    async def get_review(self, entry_id: str) -> bytes | None:
        return next(iter(await self._link.run(_GET_REVIEWS, _REVIEW, time.time(), entry_id)), None)

    async def list_reviews(self) -> list[bytes]:
        now = time.time()
        ids, found = await self._link.run(_REVIEW_IDS, _REVIEW, now), []
        for start in range(0, len(ids), _REVIEWS_AT_ONCE):
            found += await self._link.run(_GET_REVIEWS, _REVIEW, now, *ids[start : start + _REVIEWS_AT_ONCE])
        return found

    async def delete_reviews(self, prefix: str) -> bool:
        return await self._write(_DELETE_REVIEWS, _REVIEW, prefix)

    async def sweep_reviews(self) -> None:
        await self._link.run(_SWEEP_REVIEWS, _REVIEW, time.time())

    async def count_request(self, key: str, seconds: int) -> tuple[int, float]:
        count, left = await self._link.run(_COUNT_REQUEST, [f"graphtalk:{{requests:{key}}}"], seconds)
        return count, left / 1000

    async def purge(self) -> None:
        """Redis's files are its operator's to rewrite. docs/operations.md says what they keep."""

    async def _field(self, key: str, field: str, *, bulk: bool = False) -> bytes | None:
        value: bytes | None = await self._link.run(_FIELD, [key], field, bulk=bulk)
        return value

    async def _write(
        self,
        script: Script,
        keys: tuple[str, ...],
        *arguments: Argument,
        clock_offset: float | None = None,
        bulk: bool = False,
    ) -> bool:
        if clock_offset is None:
            clock_offset = _offset(await self._link.run(_CLOCK, keys))
        # A fifth of the timeout is left for the answer's way back.
        deadline = time.monotonic() + clock_offset + 0.8 * self._link.timeout * (BULK_TIMEOUTS if bulk else 1)
        result = await self._link.run(script, keys, deadline, *arguments, bulk=bulk)
        if result == _LATE:
            raise self._link.outages.report("was too slow, and nothing was changed")
        return bool(result)


def _session(session_id: str) -> str:
    return f"graphtalk:{{session:{session_id}}}"


def _offset(clock: list[Any]) -> float:
    return int(clock[0]) + int(clock[1]) / 1e6 - time.monotonic()
