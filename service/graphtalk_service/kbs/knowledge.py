"""Finds the tables that a request means: a session's own, an upload, --kb, or those that a model carries."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from weakref import WeakValueDictionary

from graphtalk.engine import Engine, bundled_kb, read_config
from graphtalk.errors import ConflictError, InputError, NotFoundError, TooLargeError
from graphtalk.kb import KnowledgeBase, load_kb, parse_renames, read_kb
from graphtalk.kb.renames import rename_columns
from graphtalk.runtime.bundle import SHIPPED, Bundle
from graphtalk.text.tokens import squash
from graphtalk_service import limits
from graphtalk_service.kbs import configs
from graphtalk_service.kbs.indexed import IndexedKb
from graphtalk_service.kbs.shared import DEFAULT, SharedKbs
from graphtalk_service.models import Models
from graphtalk_service.settings import Settings
from graphtalk_service.stores import Store, records
from graphtalk_service.stores.records import KbHeader, StoredConfig, StoredKb

log = logging.getLogger(__name__)

_CACHED_SESSION_KBS = 256
_CACHED_SESSION_BYTES = 8 * 2**20

Edit = Callable[[IndexedKb], Awaitable[StoredConfig | None]]
"""Gives a KB's next configuration, or None for the server's."""


class Knowledge:
    def __init__(self, settings: Settings, models: Models, store: Store) -> None:
        self._models = models
        self._store = store
        self._renames = parse_renames(settings.map)
        self._started = time.time()
        self._settings = settings
        self._config = read_config(settings.config, settings.kb, next(iter(models.assistants.values()), None))
        self._file = IndexedKb(load_kb(settings.kb, self._renames), self._config, strict=True) if settings.kb else None
        self._bundled: dict[str, IndexedKb | None] = {}
        self._uploaded = SharedKbs(store, self._config, self._is_superseded)
        self._editing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._own: OrderedDict[str, IndexedKb] = OrderedDict()
        if models.assistants and (built_in := self._built_in(None)):
            built_in.fit(next(iter(models.engines.values())))
            for note in built_in.notes() if settings.kb else ():
                log.warning(note)

    async def shared(self, name: str | None, bundle: Bundle | None = None, epoch: str | None = None) -> IndexedKb:
        """The KB of this name. `default`, until it is uploaded, is --kb or else the tables that `bundle` carries.

        With no `bundle`, that is the default assistant's. With the store's `epoch`, a large upload is not waited for.
        """
        name = name or DEFAULT
        if epoch is None or epoch != self._uploaded.epoch:
            await self._uploaded.refresh()
        built_in = self._built_in(bundle) if name == DEFAULT else None
        if found := await self._uploaded.get(name, epoch, built_in) or built_in:
            return found
        raise NotFoundError(f'There is no knowledge base named "{name}". Upload one with PUT /kbs/{name}.')

    async def follow_default(self) -> None:
        """Begin to index a new default before a turn needs it, and keep a copy in case the store loses it."""
        await self._uploaded.refresh()
        await self._uploaded.get(DEFAULT, self._uploaded.epoch, self._built_in(None))
        await self._uploaded.restore_default()

    def is_default_a_sample(self) -> bool:
        bundle = next(iter(self._models.assistants.values()), None)
        is_shipped = bundle is not None and bundle.path.parent == SHIPPED
        return is_shipped and self._file is None and DEFAULT not in self._uploaded.headers

    async def own(self, session_id: str, revision: str) -> IndexedKb | None:
        """A session's own tables, which may be newer than `revision`. None if the session has gone."""
        if found := self._own.get(revision):
            self._own.move_to_end(revision)
            return found
        if (data := await self._store.session_tables(session_id)) is None:
            return None
        found = await asyncio.to_thread(IndexedKb.decode, data, self._config)
        self.remember_own(found)
        return found

    def remember_own(self, found: IndexedKb) -> None:
        self._own[found.revision] = found
        size = sum(cached.stored_bytes for cached in self._own.values())
        while len(self._own) > 1 and (len(self._own) > _CACHED_SESSION_KBS or size > _CACHED_SESSION_BYTES):
            size -= self._own.popitem(last=False)[1].stored_bytes

    async def headers(self) -> dict[str, KbHeader]:
        await self._uploaded.refresh()
        built_in = self._built_in(None)
        return ({DEFAULT: self._header(built_in)} if built_in else {}) | dict(sorted(self._uploaded.headers.items()))

    async def read(
        self,
        body: bytes,
        content_type: str,
        table: str | None,
        limit: int,
        model: str | None,
        current: IndexedKb | None = None,
    ) -> tuple[IndexedKb, bytes]:
        """A session's upload and its stored form, once it is known that `model`, or any assistant, can use it.

        It keeps the configuration of the tables that it replaces: `current`, which for a new session is `default`.
        """
        users = await self._users(model)
        await self._uploaded.refresh()
        own = current.own if current else self._uploaded.configs.get(DEFAULT)
        is_shared = own in self._uploaded.configs.values()

        def index() -> tuple[IndexedKb, bytes]:
            kb = _read_upload(body, content_type, table, self._renames, limit)
            kept = configs.inherited(own, kb) if own and is_shared else own
            data = _encode(kb, kept, limit)
            found = IndexedKb(kb, self._config, len(data), own=kept)
            _fit_any(found, users)
            return found, data

        return await asyncio.to_thread(index)

    async def with_config(
        self, current: IndexedKb, own: StoredConfig | None, model: str | None
    ) -> tuple[IndexedKb, bytes]:
        """A session's tables under another configuration, and their stored form."""
        data = await asyncio.to_thread(_encode, current.kb, own, limits.SESSION_KB_BYTES)
        found = await asyncio.to_thread(IndexedKb, current.kb, self._config, len(data), own=own)
        await self._check(current, found, model)
        return found, data

    async def put(self, name: str, body: bytes, content_type: str, table: str | None) -> IndexedKb:
        users = await self._users(self._model_of(name))
        before, own = (await self.headers()).get(name), self._uploaded.configs.get(name)

        def index() -> tuple[IndexedKb, bytes]:
            kb = _read_upload(body, content_type, table, self._renames, limits.SHARED_KB_BYTES)
            data = _encode(kb, None, limits.SHARED_KB_BYTES)
            found = IndexedKb(kb, self._config, len(data), own=own, strict=name == DEFAULT)
            if own and before:
                configs.check_not_renamed(found.config, before, kb)
            _fit_any(found, users)
            return found, data

        found, data = await asyncio.to_thread(index)
        await self._uploaded.put(name, self._header(found), found, data)
        return found

    async def configure(self, name: str, edit: Edit) -> IndexedKb:
        """Change a shared KB's configuration. An edit that loses a race is made again, on the winner's text."""
        async with self._editing.setdefault(name, asyncio.Lock()):
            while True:
                seen = await self._store.get_config(name)
                current = await self.shared(name)
                own = await edit(current)
                found = await asyncio.to_thread(current.configured, own)
                await self._check(current, found, self._model_of(name))
                if await self._uploaded.put_config(name, own, seen):
                    return found

    async def delete(self, name: str) -> None:
        if await self._uploaded.delete(name):
            return
        if name == DEFAULT:
            raise ConflictError('"default" is what the server was started with. Replace it with PUT /kbs/default.')
        raise NotFoundError(f'There is no knowledge base named "{name}". GET /kbs lists them.')

    def _model_of(self, name: str) -> str | None:
        return next(iter(self._models.assistants), None) if name == DEFAULT else None

    async def _users(self, model: str | None) -> list[Engine]:
        return [await self._models.engine(model)] if model else list(self._models.engines.values())

    async def _check(self, current: IndexedKb, found: IndexedKb, model: str | None) -> None:
        """Refuses whatever is new in a configuration and does not fit. What newer tables have left behind may stay."""
        for path, error in found.misfits.items() if found.own else ():
            if path not in current.misfits:
                raise error
        await asyncio.to_thread(_fit_any, found, await self._users(model))
        if found.own and (values := [value for value in found.config.aliases if value not in current.config.aliases]):
            await asyncio.to_thread((await found.understood()).check_aliases, found.kb, values)

    def _built_in(self, bundle: Bundle | None) -> IndexedKb | None:
        own = self._uploaded.configs.get(DEFAULT)
        if self._file:
            self._file = self._file.configured(own)
            return self._file
        default = next(iter(self._models.assistants.values()), None)
        if (bundle := bundle or default) is None:
            return None
        if bundle.manifest.name not in self._bundled:
            kb = bundled_kb(bundle)
            config = self._config if bundle is default else read_config(self._settings.config, None, bundle)
            self._bundled[bundle.manifest.name] = IndexedKb(kb, config, strict=bundle is default) if kb else None
        if found := self._bundled[bundle.manifest.name]:
            found = self._bundled[bundle.manifest.name] = found.configured(own)
        return found

    def _header(self, found: IndexedKb) -> KbHeader:
        return KbHeader(found.version, found.summary(), time.time(), self._file.version if self._file else None)

    def _is_superseded(self, upload: KbHeader) -> bool:
        """Whoever restarts the server with a new --kb expects to see it, and not an earlier upload."""
        return self._file is not None and upload.over != self._file.version and upload.uploaded < self._started


def _read_upload(
    body: bytes, content_type: str, table: str | None, renames: Mapping[str, str], limit: int
) -> KnowledgeBase:
    kb = read_kb(body, content_type, table, limit=limit * limits.KB_EXPANSION)
    # --map was written for --kb, and an upload need not have the same columns.
    present = {squash(column) for found in kb.tables.values() for column in found.columns}
    if wanted := {old: new for old, new in renames.items() if squash(old) in present}:
        kb = KnowledgeBase(rename_columns(kb.tables, wanted, "The body"), kb.notes)
    return kb


def _encode(kb: KnowledgeBase, own: StoredConfig | None, limit: int) -> bytes:
    data = records.encode(StoredKb(dict(kb.tables), own))
    if len(data) > (most := limit * limits.KB_EXPANSION):
        raise TooLargeError(f"The tables unpack to more than {most // 2**20} MiB. Leave out unused rows or columns.")
    return data


def _fit_any(found: IndexedKb, engines: Sequence[Engine]) -> None:
    refusals: list[InputError] = []
    for engine in engines:
        try:
            return found.fit(engine)
        except InputError as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]
