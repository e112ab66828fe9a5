"""A KB with its configuration, and a catalog for each model that has used it."""

import asyncio
import contextlib
import hashlib
from collections.abc import Iterable
from typing import Any, Protocol

from graphtalk.engine import openers
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config
from graphtalk_service.kbs.configs import config_in_force
from graphtalk_service.stores import records
from graphtalk_service.stores.records import StoredConfig, StoredKb, TableSummary


class Model(Protocol):
    """An assistant or a simulator."""

    def fit(self, kb: KnowledgeBase, config: Config) -> Any: ...


class IndexedKb:
    def __init__(
        self,
        kb: KnowledgeBase,
        server_config: Config,
        stored_bytes: int = 0,
        *,
        own: StoredConfig | None = None,
        strict: bool = False,
    ) -> None:
        """With `strict` and no configuration of its `own`, a model refuses tables that the server's does not fit."""
        self.kb = kb
        self.own = own
        self.server_config = server_config
        self.config, self.misfits, self._config_notes = config_in_force(kb, server_config, own)
        if strict and not own:
            self.config = server_config
        self.version = kb.version
        self.revision = f"{kb.version}-{hashlib.sha256(records.encode(own)).hexdigest()[:12]}" if own else kb.version
        self.stored_bytes = stored_bytes
        self._catalogs: dict[Model, Any] = {}
        self._building = asyncio.Lock()
        self._understood: Catalog | None = None
        self._openers: list[str] | None = None
        self._successor: IndexedKb | None = None

    @classmethod
    def decode(cls, data: bytes, server_config: Config, own: StoredConfig | None = None) -> "IndexedKb":
        stored = records.decode(data, StoredKb)
        return cls(KnowledgeBase(stored.tables), server_config, len(data), own=stored.config or own)

    def configured(self, own: StoredConfig | None) -> "IndexedKb":
        """The same tables under another configuration. The one that was built to check it is not built again."""
        if own == self.own:
            return self
        successor = self._successor
        if successor is None or successor.own != own:
            successor = self._successor = IndexedKb(self.kb, self.server_config, self.stored_bytes, own=own)
        return successor

    @property
    def models(self) -> list[Model]:
        return list(self._catalogs)

    def fit(self, model: Model) -> None:
        """Slow for a large KB. Raises InputError if the model cannot use the tables."""
        self._catalogs[model] = model.fit(self.kb, self.config)

    def fit_ahead(self, models: Iterable[Model]) -> None:
        """So that no turn waits for it. A model that cannot use the tables says so when it is asked to."""
        for model in models:
            if model not in self._catalogs:
                with contextlib.suppress(InputError):
                    self.fit(model)

    async def catalog(self, model: Model) -> Any:
        if model not in self._catalogs:
            async with self._building:
                if model not in self._catalogs:
                    await asyncio.to_thread(self.fit, model)
        return self._catalogs[model]

    async def understood(self) -> Catalog:
        """The tables as `desk` understands them, whichever models are served."""
        async with self._building:
            if self._understood is None:
                fitted = next((each for each in list(self._catalogs.values()) if isinstance(each, Catalog)), None)
                self._understood = fitted or await asyncio.to_thread(Catalog, self.kb, self.config)
        return self._understood

    async def openers(self) -> list[str]:
        """A few messages that these tables can answer."""
        if self._openers is None:
            self._openers = await asyncio.to_thread(openers, await self.understood())
        return self._openers

    def notes(self) -> list[str]:
        """What was left out in reading, and what the models so far have missed in it."""
        missed = (note for catalog in list(self._catalogs.values()) for note in catalog.notes)
        return list(dict.fromkeys([*self.kb.notes, *self._config_notes, *missed]))

    def summary(self) -> dict[str, TableSummary]:
        return {name: TableSummary(list(table.columns), len(table.rows)) for name, table in self.kb.tables.items()}
