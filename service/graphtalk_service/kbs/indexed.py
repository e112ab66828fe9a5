"""A KB with its configuration, and a catalog for each model that has used it."""

import asyncio
import contextlib
from collections.abc import Iterable
from typing import Any, Protocol

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.config import Config
from graphtalk.kb.sections import narrow_config
from graphtalk_service.stores import records
from graphtalk_service.stores.records import StoredKb, TableSummary


class Model(Protocol):
    """An assistant or a simulator."""

    def fit(self, kb: KnowledgeBase, config: Config) -> Any: ...


class IndexedKb:
    def __init__(self, kb: KnowledgeBase, config: Config, stored_bytes: int = 0, *, strict: bool = False) -> None:
        """With `strict`, a model refuses the tables unless all of `config` fits them."""
        self._config, self._config_notes = (config, []) if strict else narrow_config(config, kb)
        self.kb = kb
        self.version = kb.version
        self.revision = kb.version
        self.stored_bytes = stored_bytes
        self._catalogs: dict[Model, Any] = {}
        self._building = asyncio.Lock()

    @classmethod
    def decode(cls, data: bytes, config: Config) -> "IndexedKb":
        return cls(KnowledgeBase(records.decode(data, StoredKb).tables), config, len(data))

    @property
    def models(self) -> list[Model]:
        return list(self._catalogs)

    def fit(self, model: Model) -> None:
        """Slow for a large KB. Raises InputError if the model cannot use the tables."""
        self._catalogs[model] = model.fit(self.kb, self._config)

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

    def notes(self) -> list[str]:
        """What was left out in reading, and what the models so far have missed in it."""
        missed = (note for catalog in list(self._catalogs.values()) for note in catalog.notes)
        return list(dict.fromkeys([*self.kb.notes, *self._config_notes, *missed]))

    def summary(self) -> dict[str, TableSummary]:
        return {name: TableSummary(list(table.columns), len(table.rows)) for name, table in self.kb.tables.items()}
