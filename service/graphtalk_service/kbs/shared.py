"""One worker's indexed copies of the uploaded KBs, kept in step with the store."""

import asyncio
import gc
import logging
from collections.abc import Callable
from weakref import WeakValueDictionary

from graphtalk.errors import ConflictError, GraphtalkError
from graphtalk.kb.config import Config
from graphtalk_service import limits
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.kbs.indexed import IndexedKb
from graphtalk_service.stores import Store, records
from graphtalk_service.stores.records import KbHeader, StoredConfig, StoredKb

log = logging.getLogger(__name__)

DEFAULT = "default"


class SharedKbs:
    def __init__(self, store: Store, config: Config, is_superseded: Callable[[KbHeader], bool]) -> None:
        """An upload to `default` that `is_superseded` is treated as absent."""
        self.headers: dict[str, KbHeader] = {}
        self.configs: dict[str, StoredConfig] = {}
        """Of the KBs that have their own. `default` may have one with no upload."""
        self._config_digests: dict[str, str] = {}
        self._is_default_config_lost = False
        self._refreshing = asyncio.Lock()
        self._store = store
        self._config = config
        self._is_superseded = is_superseded
        self.epoch: str | None = None
        self._held: dict[str, IndexedKb] = {}
        """The latest version of each that is ready."""
        self._had_no_default = False
        self._is_default_lost = False
        self._loading: dict[tuple[str, str], asyncio.Task[IndexedKb | None]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, name: str, epoch: str | None, built_in: IndexedKb | None) -> IndexedKb | None:
        """None if nothing was uploaded under this name at the last `refresh`.

        A turn gives the store's `epoch`, which it read with its session. It does not wait for a large KB to be indexed,
        and gets what that KB replaces: the version before, or `built_in`.
        """
        if (header := self.headers.get(name)) is None:
            return None
        if found := self._current(name):
            return found
        before = self._held.get(name) or (built_in if self._had_no_default else None)
        if (loading := self._loading.get(key := (name, header.version))) is None:
            loading = self._loading[key] = asyncio.create_task(self._load(name, before))
            loading.add_done_callback(lambda task: self._loaded(key, task))
        if before and epoch is not None and _cells(header) > limits.AWAITED_KB_CELLS:
            return self._configured(name, before)
        loaded = await asyncio.shield(loading)
        return loaded and self._configured(name, loaded)

    async def put(self, name: str, header: KbHeader, found: IndexedKb, data: bytes) -> None:
        if before := self._held.get(name):
            await asyncio.to_thread(found.fit_ahead, before.models)
            del before
        if not await self._store.put_kb(name, records.encode(header), data):
            raise ConflictError(f"There are already {limits.SHARED_KBS} knowledge bases, the limit. Delete one.")
        self.epoch, self.headers = None, self.headers | {name: header}
        self._hold(name, found)

    async def put_config(self, name: str, config: StoredConfig | None, seen: bytes | None) -> bool:
        """False if the store has another than was `seen`. This worker's copy is the one to restore from."""
        async with self._refreshing:
            if not await self._store.put_config(name, records.encode(config or StoredConfig(None)), seen):
                return False
            self.epoch = None
            self._config_digests.pop(name, None)
            self.configs = {key: each for key, each in (self.configs | {name: config}).items() if each}
            return True

    async def delete(self, name: str) -> bool:
        is_default = name == DEFAULT
        existed = await self._store.delete_kb(name, noted=is_default)
        while not is_default and (seen := await self._store.get_config(name)):
            await self._store.put_config(name, None, seen)
        return existed or (is_default and self._is_default_lost)

    async def restore_default(self) -> None:
        """Put an uploaded default back into a store that has lost it, for the workers that have no copy."""
        if self._is_default_config_lost and DEFAULT in self.configs:
            await self._store.put_config(DEFAULT, records.encode(self.configs[DEFAULT]), None)
        if self._is_default_lost and (found := self._current(DEFAULT)):
            header = records.encode(self.headers[DEFAULT])
            data = await asyncio.to_thread(records.encode, StoredKb(dict(found.kb.tables)))
            if await self._store.put_kb(DEFAULT, header, data, if_lost=True):
                log.warning('The uploaded "default" has been restored from this worker\'s copy.')

    async def refresh(self) -> None:
        epoch, stored = await self._store.kb_headers()
        missing = None if DEFAULT in stored else self.headers.get(DEFAULT)
        if epoch == self.epoch and not missing and not self._is_default_lost:
            return
        await self._refresh_configs()
        headers = {name: records.decode(header, KbHeader) for name, header in stored.items()}
        if DEFAULT in headers and self._is_superseded(headers[DEFAULT]):
            del headers[DEFAULT]
        # Only a deletion may bring back the built-in tables, whose rows would be booked at the real endpoint.
        is_lost = missing is not None and await self._store.is_kb_lost(DEFAULT)
        if missing and is_lost:
            headers[DEFAULT] = missing
            if not self._is_default_lost:
                log.error(
                    'The store has lost its contents. Upload every KB but "default" again, and turn on persistence.'
                )
        self._is_default_lost = is_lost
        # If two refreshes finish out of order, the next turn sees another epoch and refreshes again.
        self.epoch, self.headers = epoch, headers
        self._had_no_default = self._had_no_default or DEFAULT not in headers
        for name in self._held.keys() - headers.keys():
            del self._held[name]
            _collect_soon()

    def _current(self, name: str) -> IndexedKb | None:
        found, header = self._held.get(name), self.headers.get(name)
        if not found or not header or found.version != header.version:
            return None
        if (configured := self._configured(name, found)) is not found:
            self._hold(name, configured)
        return configured

    def _configured(self, name: str, found: IndexedKb) -> IndexedKb:
        return found.configured(self.configs.get(name))

    async def _refresh_configs(self) -> None:
        async with self._refreshing:
            digests, configs = await self._store.config_digests(), {}
            for name, digest in digests.items():
                if digest == self._config_digests.get(name):
                    configs[name] = self.configs.get(name)
                elif data := await self._store.get_config(name):
                    stored = records.decode(data, StoredConfig)
                    configs[name] = None if stored.text is None else stored
            # Only a deletion may bring back the columns that it ignores.
            self._is_default_config_lost = DEFAULT in self.configs and DEFAULT not in digests
            if self._is_default_config_lost:
                configs[DEFAULT] = self.configs[DEFAULT]
            self._config_digests = {name: digest for name, digest in digests.items() if name in configs}
            self.configs = {name: config for name, config in configs.items() if config}

    def _hold(self, name: str, found: IndexedKb) -> None:
        if name in self._held:
            _collect_soon()
        self._held[name] = found

    async def _load(self, name: str, before: IndexedKb | None) -> IndexedKb | None:
        async with self._locks.setdefault(name, asyncio.Lock()):
            if found := self._current(name):
                return found
            if (data := await self._store.get_kb(name)) is None:
                self.epoch = None
                await self.refresh()
                if name in self.headers:
                    raise StoreUnavailableError(f'The store has lost the rows of "{name}". Upload them again.')
                return None
            found = await asyncio.to_thread(IndexedKb.decode, data, self._config, self.configs.get(name))
            await asyncio.to_thread(found.fit_ahead, before.models if before else ())
            if name in self.headers and not self._current(name):
                self._hold(name, found)
            return found

    def _loaded(self, key: tuple[str, str], task: asyncio.Task[IndexedKb | None]) -> None:
        del self._loading[key]
        if not task.cancelled() and (error := task.exception()):
            cause = f" {error}" if isinstance(error, GraphtalkError) else ""
            log.error(f"An uploaded KB could not be loaded.{cause}", exc_info=None if cause else error)


def _cells(header: KbHeader) -> int:
    return sum(table.rows * len(table.columns) for table in header.tables.values())


def _collect_soon() -> None:
    """An index holds cycles, and a full collection is otherwise so rare that old versions would pile up."""
    asyncio.get_running_loop().call_soon(gc.collect)
