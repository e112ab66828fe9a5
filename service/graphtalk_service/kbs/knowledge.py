"""Finds the tables that a request means: a session's own, an upload, --kb, or those that a model carries."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Mapping, Sequence

from graphtalk.engine import Engine, bundled_kb, read_config
from graphtalk.errors import ConflictError, InputError, NotFoundError, TooLargeError
from graphtalk.kb import KnowledgeBase, load_kb, parse_renames, read_kb
from graphtalk.kb.renames import rename_columns
from graphtalk.runtime.bundle import SHIPPED, Bundle
from graphtalk.text.tokens import squash
from graphtalk_service import limits
from graphtalk_service.kbs.indexed import IndexedKb
from graphtalk_service.kbs.shared import DEFAULT, SharedKbs
from graphtalk_service.models import Models
from graphtalk_service.settings import Settings
from graphtalk_service.stores import Store, records
from graphtalk_service.stores.records import KbHeader, StoredKb

log = logging.getLogger(__name__)

_CACHED_SESSION_KBS = 256
_CACHED_SESSION_BYTES = 8 * 2**20


class Knowledge:
    def __init__(self, settings: Settings, models: Models, store: Store) -> None:
        self._models = models
        self._store = store
        self._renames = parse_renames(settings.map)
        self._started = time.time()
        self._config = read_config(settings.config, settings.kb)
        self._file = IndexedKb(load_kb(settings.kb, self._renames), self._config, strict=True) if settings.kb else None
        self._bundled: dict[str, IndexedKb | None] = {}
        self._uploaded = SharedKbs(store, self._config, self._is_superseded)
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

    async def own(self, session_id: str, version: str) -> IndexedKb | None:
        """A session's own tables, which may be newer than `version`. None if the session has gone."""
        if found := self._own.get(version):
            self._own.move_to_end(version)
            return found
        if (data := await self._store.session_tables(session_id)) is None:
            return None
        found = await asyncio.to_thread(IndexedKb.decode, data, self._config)
        self.remember_own(found)
        return found

    def remember_own(self, found: IndexedKb) -> None:
        self._own[found.version] = found
        size = sum(cached.stored_bytes for cached in self._own.values())
        while len(self._own) > 1 and (len(self._own) > _CACHED_SESSION_KBS or size > _CACHED_SESSION_BYTES):
            size -= self._own.popitem(last=False)[1].stored_bytes

    async def headers(self) -> dict[str, KbHeader]:
        await self._uploaded.refresh()
        built_in = self._built_in(None)
        return ({DEFAULT: self._header(built_in)} if built_in else {}) | dict(sorted(self._uploaded.headers.items()))

    async def read(
        self, body: bytes, content_type: str, table: str | None, limit: int, model: str | None, *, strict: bool = False
    ) -> tuple[IndexedKb, bytes]:
        """An upload and its stored form, once it is known that `model`, or with None any assistant, can use it."""
        users = [await self._models.engine(model)] if model else list(self._models.engines.values())

        def index() -> tuple[IndexedKb, bytes]:
            kb, data = _read_upload(body, content_type, table, self._renames, limit)
            found = IndexedKb(kb, self._config, len(data), strict=strict)
            _fit_any(found, users)
            return found, data

        return await asyncio.to_thread(index)

    async def put(self, name: str, body: bytes, content_type: str, table: str | None) -> IndexedKb:
        model = next(iter(self._models.assistants), None) if name == DEFAULT else None
        found, data = await self.read(body, content_type, table, limits.SHARED_KB_BYTES, model, strict=name == DEFAULT)
        await self._uploaded.put(name, self._header(found), found, data)
        return found

    async def delete(self, name: str) -> None:
        if await self._uploaded.delete(name):
            return
        if name == DEFAULT:
            raise ConflictError('"default" is what the server was started with. Replace it with PUT /kbs/default.')
        raise NotFoundError(f'There is no knowledge base named "{name}". GET /kbs lists them.')

    def _built_in(self, bundle: Bundle | None) -> IndexedKb | None:
        if self._file:
            return self._file
        default = next(iter(self._models.assistants.values()), None)
        if (bundle := bundle or default) is None:
            return None
        if bundle.manifest.name not in self._bundled:
            kb = bundled_kb(bundle)
            self._bundled[bundle.manifest.name] = IndexedKb(kb, self._config, strict=bundle is default) if kb else None
        return self._bundled[bundle.manifest.name]

    def _header(self, found: IndexedKb) -> KbHeader:
        return KbHeader(found.version, found.summary(), time.time(), self._file.version if self._file else None)

    def _is_superseded(self, upload: KbHeader) -> bool:
        """Whoever restarts the server with a new --kb expects to see it, and not an earlier upload."""
        return self._file is not None and upload.over != self._file.version and upload.uploaded < self._started


def _read_upload(
    body: bytes, content_type: str, table: str | None, renames: Mapping[str, str], limit: int
) -> tuple[KnowledgeBase, bytes]:
    kb = read_kb(body, content_type, table, limit=limit * limits.KB_EXPANSION)
    # --map was written for --kb, and an upload need not have the same columns.
    present = {squash(column) for found in kb.tables.values() for column in found.columns}
    if wanted := {old: new for old, new in renames.items() if squash(old) in present}:
        kb = KnowledgeBase(rename_columns(kb.tables, wanted, "The body"), kb.notes)
    data = records.encode(StoredKb(dict(kb.tables)))
    if len(data) > (most := limit * limits.KB_EXPANSION):
        raise TooLargeError(f"The tables unpack to more than {most // 2**20} MiB. Leave out unused rows or columns.")
    return kb, data


def _fit_any(found: IndexedKb, engines: Sequence[Engine]) -> None:
    refusals: list[InputError] = []
    for engine in engines:
        try:
            return found.fit(engine)
        except InputError as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]
