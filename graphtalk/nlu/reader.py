"""The reader: takes a batch of messages through the parser and the network, and gives each its commands."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from msgspec import Struct

from graphtalk.dialogue.commands import Command, Unknown
from graphtalk.dialogue.context import Context
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.linker import Link
from graphtalk.nlu.constraints import constrain
from graphtalk.nlu.decoding import decode, logit
from graphtalk.nlu.explanation import explain
from graphtalk.nlu.graph import Graph, as_batch, build_graph, read_tokens
from graphtalk.nlu.grounding import Grounder
from graphtalk.nlu.labels import Intent
from graphtalk.nlu.sharing import find_sharing, searched_table, shared_cells, with_shared
from graphtalk.nlu.synonyms import Synonyms
from graphtalk.nlu.tables import EncodedTables
from graphtalk.nlu.topics import split_topics
from graphtalk.nlu.vectors import MOST_PIECES, Floats, Meanings, StoredVectors, WordPieces
from graphtalk.nlu.writing import table_naming, write_commands
from graphtalk.runtime import sessions
from graphtalk.runtime.bundle import Bundle
from graphtalk.text.parsing import Parser

PIECES, WORDS, SYNONYMS, CALIBRATION = "pieces.npz", "words.npz", "synonyms.json", "calibration.json"
SENTENCES, NETWORK = "sentences", "reader"
"""Each has the files of `sessions.network_files`."""
_LENGTH_STEP = 4
_PIECES_IN_A_BATCH = 256
"""On the CPU, more are no faster, and ONNX Runtime keeps the memory that its largest batch took."""


class Calibration(Struct, frozen=True):
    """A line from the logit of a reading's probability to the logit of its being right, fitted on dev data."""

    slope: float
    intercept: float

    def confidence(self, log_probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * logit(log_probability) - self.intercept))


@dataclass(frozen=True)
class Request:
    text: str
    context: Context
    catalog: Catalog
    now: datetime
    explain: bool = False


@dataclass(frozen=True)
class Reading:
    commands: tuple[Command, ...]
    confidence: float
    explanation: dict[str, Any] | None = None


def load_meanings(bundle: Bundle, device: sessions.Device) -> Meanings:
    """A bundle's word pieces and sentence encoder."""
    sentences = sessions.open_network(bundle, SENTENCES, device)
    pieces, common = WordPieces.from_bytes(bundle.read(PIECES)), StoredVectors.from_bytes(bundle.read(WORDS))
    return Meanings(pieces, lambda embedded: sentences.run({"pieces": embedded})["vectors"], common=common)


class Reader:
    """Keeps no session. One thread reads at a time, while others may `prepare`."""

    def __init__(self, bundle: Bundle, device: sessions.Device) -> None:
        self._device = device
        self._parser = Parser.load("en")
        self._network = sessions.open_network(bundle, NETWORK, device)
        self._meanings = load_meanings(bundle, device)
        self._synonyms = bundle.read_json(SYNONYMS, Synonyms)
        self._calibration = bundle.read_json(CALIBRATION, Calibration)
        self._encoded: WeakKeyDictionary[Catalog, EncodedTables] = WeakKeyDictionary()

    def prepare(self, catalog: Catalog) -> EncodedTables:
        """Build the catalog's nodes, if that has not been done. They are kept for as long as it is."""
        if catalog not in self._encoded:
            self._encoded[catalog] = EncodedTables(catalog, self._meanings)
        return self._encoded[catalog]

    def read(self, requests: Sequence[Request], spent: dict[str, float] | None = None) -> list[Reading]:
        """The seconds of each stage are added to `spent`."""
        split = [split_topics(request.text, request.catalog, request.context) for request in requests]
        parts = [replace(request, text=text) for request, texts in zip(requests, split, strict=True) for text in texts]
        readings = iter(self._read(parts, spent))
        return [_joined([next(readings) for _ in texts]) for texts in split]

    def _read(self, requests: Sequence[Request], spent: dict[str, float] | None) -> list[Reading]:
        marks = [time.perf_counter()]
        tokens = [read_tokens(request.text, self._meanings.pieces) for request in requests]
        said = [[token.word for token in each] for each in tokens]
        parses = self._parser.parse(said)
        marks.append(time.perf_counter())
        links = [request.catalog.linker.link(words) for request, words in zip(requests, said, strict=True)]
        if len(said) > 1:
            self._meanings.of_words([word for words in said for word in words])  # new words share a pass
        graphs = [
            build_graph(it.text, each, parse, it.context, self.prepare(it.catalog).graph, linked, self._meanings)
            for it, each, parse, linked in zip(requests, tokens, parses, links, strict=True)
        ]
        marks.append(time.perf_counter())
        scores = self.score(graphs)
        marks.append(time.perf_counter())
        readings = list(map(self._reading, requests, graphs, links, scores))
        marks.append(time.perf_counter())
        for at, stage in enumerate(("parse", "graph", "encode", "decode")):
            if spent is not None:
                spent[stage] = spent.get(stage, 0) + marks[at + 1] - marks[at]
        return readings

    def score(self, graphs: Sequence[Graph]) -> list[dict[str, Floats]]:
        """The network's outputs for each graph.

        A graph is padded by its own size alone, and shares a pass only with its like. Other padding would change the
        last bit of a sum, and rounding to 8 bits could make a whole step of that.
        """
        alike = defaultdict(list)
        for at, graph in enumerate(graphs):
            length = self._device.bucket(-(-graph.length // _LENGTH_STEP) * _LENGTH_STEP)
            alike[min(length, MOST_PIECES), self._device.bucket(len(graph.nodes))].append(at)
        scores = {}
        for (length, _), places in alike.items():
            size = len(places) if self._device.binds else _PIECES_IN_A_BATCH // length
            for batch in (places[start : start + size] for start in range(0, len(places), size)):
                inputs = as_batch([graphs[at] for at in batch], self._meanings.pieces, self._device.bucket, length)
                outputs = self._network.run(inputs)
                for row, at in enumerate(batch):
                    scores[at] = {name: array[row] for name, array in outputs.items()}
        return [scores[at] for at in range(len(graphs))]

    def _reading(self, request: Request, graph: Graph, links: Sequence[Link], scores: Mapping[str, Floats]) -> Reading:
        encoded = self.prepare(request.catalog)
        nearest = partial(self._nearest_value, encoded)
        grounder = Grounder(request.text, graph.tokens, links, request.catalog, request.now, nearest)
        decision = decode(graph, scores)
        phrases = find_sharing(request.text, request.catalog)
        if decision.table:
            table = searched_table(request.text, decision, phrases, request.catalog)
            table = table or table_naming(decision.mentions, grounder, decision.table)
            decision = decision if table == decision.table else decode(graph, scores, table)
            schema = request.catalog.tables[table].schema
            decision = constrain(decision, schema, request.text, graph.tokens, links, request.context)
        decision, shared = shared_cells(decision, phrases, request.catalog)
        commands = [with_shared(command, shared) for command in write_commands(decision, grounder, request.context)]
        confidence = self._calibration.confidence(decision.log_probability)
        commands, chance = encoded.faq.answer(request.text, commands, decision, request.context)
        if chance is not None:
            confidence = chance
        elif decision.intent is Intent.OFF_TOPIC:
            confidence = 1 - decision.intents[Intent.OFF_TOPIC]
        explanation = explain(request.text, graph, scores, decision) if request.explain else None
        return Reading(tuple(commands), confidence, explanation)

    def _nearest_value(self, encoded: EncodedTables, index: TableIndex, column: str, said: str) -> str | None:
        values, vectors = encoded.values(index, column)
        return self._synonyms.choose(said, values, vectors, column, self._meanings) if values else None


def _joined(parts: Sequence[Reading]) -> Reading:
    """An opening remark that asks for nothing is left out. The explanation is the last part's."""
    parts = [*(part for part in parts[:-1] if part.commands != (Unknown(),)), parts[-1]]
    commands = tuple(command for part in parts for command in part.commands)
    return Reading(commands, math.prod(part.confidence for part in parts), parts[-1].explanation)
