"""The models that a worker serves, by name. The first of each kind is the default."""

import asyncio
from collections.abc import Mapping

from graphtalk.engine import DEFAULT_ASSISTANT, Engine, open_engine
from graphtalk.errors import InputError, NotFoundError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.config import Config
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.seq2seq.adapter import ConfiguredCatalog
from graphtalk.simulator import Simulator
from graphtalk_service import metrics
from graphtalk_service.settings import Settings

_DEFAULTS = (DEFAULT_ASSISTANT, "town", "town-sim")


class ServedSimulator(Simulator):
    def fit(self, kb: KnowledgeBase, config: Config) -> ConfiguredCatalog:
        return ConfiguredCatalog(self.schema, kb, config)


class Models:
    """An assistant that --model names is loaded at the start. With no --model, only the default is."""

    def __init__(self, settings: Settings) -> None:
        self.bundles: dict[str, Bundle] = {}
        for model in dict.fromkeys(settings.model or _DEFAULTS):
            bundle = Bundle.open(model)
            if (other := self.bundles.setdefault(bundle.manifest.name, bundle)) is not bundle:
                raise InputError(
                    f'{other.path} and {bundle.path} are both named "{bundle.manifest.name}". '
                    "Change the name in one manifest.json."
                )
        self.device = choose_device(settings.device, self.bundles.values())
        self.assistants = self.of_kind("assistant")
        self._fallback = settings.fallback
        self.engines = {
            name: self._open(self.assistants[name]) for name in (self.assistants if settings.model else _DEFAULTS[:1])
        }
        """The assistants that have been loaded, the default first."""
        for engine in self.engines.values():
            engine.warm_up()
        self._simulators: dict[str, ServedSimulator] = {}
        self._loading = asyncio.Lock()
        for name in self.assistants:
            metrics.series_of(name)
        for name, bundle in self.bundles.items():
            metrics.MODEL_INFO.labels(name, bundle.manifest.kind, self.device.name, bundle.checksum).set(1)

    def of_kind(self, kind: str) -> dict[str, Bundle]:
        return {name: bundle for name, bundle in self.bundles.items() if bundle.manifest.kind == kind}

    def assistant(self, name: str | None) -> Bundle:
        return _choose(self.assistants, name, "assistant")

    async def engine(self, name: str | None) -> Engine:
        bundle = self.assistant(name)
        if (name := bundle.manifest.name) not in self.engines:
            async with self._loading:
                if name not in self.engines:
                    self.engines[name] = await asyncio.to_thread(self._open, bundle)
        return self.engines[name]

    async def simulator(self, name: str | None) -> ServedSimulator:
        """Loaded when it is first asked for, so that a server that only talks pays nothing for it."""
        bundle = _choose(self.of_kind("simulator"), name, "simulator")
        async with self._loading:
            if (name := bundle.manifest.name) not in self._simulators:
                self._simulators[name] = await asyncio.to_thread(ServedSimulator, bundle, self.device)
        return self._simulators[name]

    def _open(self, bundle: Bundle) -> Engine:
        return open_engine(bundle, self.device, fallback=self._fallback)


def _choose(models: Mapping[str, Bundle], name: str | None, kind: str) -> Bundle:
    if not models:
        raise NotFoundError(f"This server has no {kind}. Start it with a --model that is one.")
    if name is None:
        return next(iter(models.values()))
    if name not in models:
        raise NotFoundError(f'This server has no {kind} named "{name}". Name one of {", ".join(models)}.')
    return models[name]
