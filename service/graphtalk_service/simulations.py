"""Runs simulations away from the event loop and the turns' thread, in batches, for as long as they are wanted."""

import asyncio
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from graphtalk.engine import Engine, open_engine
from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.simulator import Simulator
from graphtalk.simulator.goals import Goal
from graphtalk.simulator.simulator import Dialogue, Options
from graphtalk.testing.sandbox import Sandbox
from graphtalk_service import limits
from graphtalk_service.admission import Admission

_SMALLEST_BATCH = 4
# Requests take turns by the batch. This is also the least that a request's whole cost is estimated from.
_BATCH_SECONDS = 4


class Simulations:
    def __init__(self) -> None:
        self._admission = Admission(limits.CONCURRENT_SIMULATIONS, "simulations")
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="simulations")
        self._engines: dict[str, Engine] = {}

    async def engine(self, bundle: Bundle, device: Device) -> Engine:
        """An assistant for this thread alone, since the served one belongs to the turns' thread."""

        def load() -> Engine:
            if bundle.manifest.name not in self._engines:
                self._engines[bundle.manifest.name] = open_engine(bundle, device)
            return self._engines[bundle.manifest.name]

        return await asyncio.wrap_future(self._thread.submit(load))

    async def run(
        self,
        simulator: Simulator,
        goals: Sequence[Goal],
        n: int,
        catalog: Catalog,
        options: Options,
        seed: int,
        assistant: Sandbox | None = None,
    ) -> list[Dialogue]:
        """Cancelling this stops the thread too. Raises InputError once it is clear that `n` would cost too much."""
        dialogues: list[Dialogue] = []
        stop, spent, size = threading.Event(), 0.0, _SMALLEST_BATCH

        def add_batch(size: int) -> float:
            began = time.thread_time()
            dialogues.extend(
                simulator.simulate(
                    [goals] * size, catalog, options, seed=seed, first=len(dialogues), stop=stop, assistant=assistant
                )
            )
            return time.thread_time() - began

        try:
            with self._admission:
                while left := n - len(dialogues):
                    if spent > _BATCH_SECONDS:
                        _check_cost(n, spent / len(dialogues))
                    spent += await asyncio.wrap_future(self._thread.submit(add_batch, min(size, left)))
                    size = max(_SMALLEST_BATCH, int(_BATCH_SECONDS * len(dialogues) / max(spent, 0.01)))
        finally:
            stop.set()
        return dialogues

    def close(self) -> None:
        self._thread.shutdown()


def _check_cost(n: int, seconds_each: float) -> None:
    if n * seconds_each > limits.SIMULATION_SECONDS:
        raise InputError(
            f"{n} such dialogues would take about {n * seconds_each:.0f} seconds, and a request may take "
            f"{limits.SIMULATION_SECONDS}. Ask for {max(1, int(0.8 * limits.SIMULATION_SECONDS / seconds_each))} "
            "at a time, or run `graphtalk simulate`."
        )
