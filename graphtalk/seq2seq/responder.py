"""The turn loop: takes a batch of turns through passes of the model, until each has a reply or an action."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.guard import Guard
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.network import Runnable
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.search import Search
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.turn import PendingTurn
from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk.seq2seq.writer import Writer
from graphtalk.text.tokens import check_message

FALLBACK = "Sorry, I can't help with that. Could you put it another way?"


class Responder:
    """Does no I/O, and keeps no session. Use it from one thread at a time."""

    def __init__(
        self,
        bundle: Bundle,
        device: Device,
        *,
        fallback: str | None = None,
        graphs: Mapping[str, Runnable] | None = None,
    ) -> None:
        if bundle.manifest.kind != "assistant":
            raise InputError(f'"{bundle.manifest.name}" is a {bundle.manifest.kind}. Name an assistant, such as town.')
        self.bundle = bundle
        self.device = device
        self.schema = bundle.read_json("schema.json", Schema)
        self.settings = bundle.read_json("settings.json", Settings)
        vocabulary = bundle.read_json("vocabulary.json", Vocabulary)
        self.lexicon = vocabulary.lexicon()
        self._fallback = fallback or FALLBACK
        self.writer = Writer(bundle, self.settings, vocabulary, self.lexicon, device, graphs)
        self._off_topic = self.writer.encoder.output_ids.get("<fallback>")

    def start(
        self,
        text: str,
        memory: Memory,
        catalog: Catalog,
        *,
        now: datetime,
        explain: bool = False,
        confirm: bool = False,
        day_first: bool | None = None,
    ) -> PendingTurn:
        """Begin a turn. `memory` is left as it is. With `confirm`, every booking is read back and waits for a yes."""
        check_message(text)
        state = TurnState(memory.copy(), catalog, self.settings, now.date())
        units = catalog.linker.link(text, self.lexicon, state.today, now)
        state.hear(text, units)
        guard = Guard(state, text, units, self.lexicon, now=now, confirm=confirm, day_first=day_first)
        return PendingTurn(state, memory, guard, self._fallback, explain=explain)

    def advance(self, turns: Sequence[PendingTurn]) -> dict[str, float]:
        """Go on until each turn has a reply or a pending action. Returns the seconds spent in each stage."""
        spent: defaultdict[str, float] = defaultdict(float)
        while waiting := [turn for turn in turns if turn.is_waiting]:
            states = [turn.state for turn in waiting]
            attending = [turn.explanation for turn in waiting]
            for turn, search in zip(waiting, self.writer.write(states, spent, explanations=attending), strict=True):
                if not turn.state.passes:
                    turn.confidence = self._confidence(search)
                understood = search.found is not None and turn.confidence >= self.settings.threshold
                turn.take(search.found.progress if search.found and understood else None)
        return spent

    def overhear(self, response: str, memory: Memory, catalog: Catalog, *, now: datetime) -> Memory:
        """`memory`, had the last response been this one."""
        state = TurnState(memory.copy(), catalog, self.settings, now.date())
        state.overhear(catalog.linker.link(response, self.lexicon, state.today))
        return state.memory

    def warm_up(self) -> None:
        """Run every graph once, and on a GPU each usual batch size, so that no user waits for that."""
        table = next(table for table in self.schema.tables if table.key)
        names = [column.name for column in table.columns]
        catalog = Catalog(self.schema, KnowledgeBase({table.name: Table(names, [dict.fromkeys(names, "1")])}))
        for size in sorted({self.device.bucket(size) for size in (1, 16, 32, 64)} if self.device.binds else {1}):
            for length in (1, 4, 8, 16) if self.device.binds else (1,):
                text = f"a {table.name} " * length
                self.advance([self.start(text, Memory(), catalog, now=datetime.now()) for _ in range(size)])

    def _confidence(self, search: Search) -> float:
        """That the message is on topic; for a model that has met no other, that it has begun rightly."""
        assert search.first is not None
        if self._off_topic is None:
            return math.exp(search.first.scores.max())
        return 1 - math.exp(search.first.scores[self._off_topic])


def bundled_kb(bundle: Bundle) -> KnowledgeBase | None:
    """The tables that a bundle carries, if it does."""
    if "kb.json" not in bundle.manifest.files:
        return None
    return KnowledgeBase(bundle.read_json("kb.json", dict[str, Table]))
