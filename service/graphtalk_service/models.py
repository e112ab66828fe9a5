"""The models that a worker serves, by name. The first of each kind is the default."""

import asyncio
from collections.abc import Mapping
from typing import TypeVar

from graphtalk.errors import InputError, NotFoundError
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.seq2seq.responder import Responder
from graphtalk.simulator import Simulator
from graphtalk_service import metrics
from graphtalk_service.settings import Settings

T = TypeVar("T")


class Models:
    def __init__(self, settings: Settings) -> None:
        self.device = choose_device(settings.device)
        self.bundles: dict[str, Bundle] = {}
        for model in dict.fromkeys(settings.model or ("town", "town-sim")):
            bundle = Bundle.open(model)
            if (other := self.bundles.setdefault(bundle.manifest.name, bundle)) is not bundle:
                raise InputError(
                    f'{other.path} and {bundle.path} are both named "{bundle.manifest.name}". '
                    "Change the name in one manifest.json."
                )
        self.assistants = {
            name: Responder(bundle, self.device, fallback=settings.fallback)
            for name, bundle in self.of_kind("assistant").items()
        }
        for name, responder in self.assistants.items():
            responder.warm_up()
            metrics.series_of(name)
        self._simulators: dict[str, Simulator] = {}
        self._loading = asyncio.Lock()
        for name, bundle in self.bundles.items():
            metrics.MODEL_INFO.labels(name, bundle.manifest.kind, self.device.name, bundle.checksum).set(1)

    def of_kind(self, kind: str) -> dict[str, Bundle]:
        return {name: bundle for name, bundle in self.bundles.items() if bundle.manifest.kind == kind}

    def assistant(self, name: str | None) -> Responder:
        return _choose(self.assistants, name, "assistant")

    async def simulator(self, name: str | None) -> Simulator:
        """Loaded when it is first asked for, so that a server that only talks pays nothing for it."""
        bundle = _choose(self.of_kind("simulator"), name, "simulator")
        async with self._loading:
            if bundle.manifest.name not in self._simulators:
                self._simulators[bundle.manifest.name] = await asyncio.to_thread(Simulator, bundle, self.device)
        return self._simulators[bundle.manifest.name]


def _choose(models: Mapping[str, T], name: str | None, kind: str) -> T:
    if not models:
        raise NotFoundError(f"This server has no {kind}. Start it with a --model that is one.")
    if name is None:
        return next(iter(models.values()))
    if name not in models:
        raise NotFoundError(f'This server has no {kind} named "{name}". Name one of {", ".join(models)}.')
    return models[name]
