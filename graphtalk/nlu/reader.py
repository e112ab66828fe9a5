"""The reader: takes a batch of messages through the parser and the network, and gives each its commands."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from graphtalk.dialogue.commands import Command, Unknown
from graphtalk.dialogue.context import Context
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.linker import Link
from graphtalk.nlu.constraints import constrain
from graphtalk.nlu.decoding import decode
from graphtalk.nlu.explanation import explain
from graphtalk.nlu.graph import Graph, build_graph, read_tokens
from graphtalk.nlu.grounding import Grounder
from graphtalk.nlu.labels import Intent
from graphtalk.nlu.scoring import STUDENT, Scored, Scorer
from graphtalk.nlu.sharing import find_sharing, searched_table, shared_cells, with_shared
from graphtalk.nlu.synonyms import Synonyms
from graphtalk.nlu.tables import EncodedTables
from graphtalk.nlu.topics import split_topics
from graphtalk.nlu.vectors import Meanings, StoredVectors, WordPieces
from graphtalk.nlu.writing import table_naming, write_commands
from graphtalk.runtime import sessions
from graphtalk.runtime.bundle import Bundle
from graphtalk.text.parsing import Parser

PIECES, WORDS, SYNONYMS = "pieces.npz", "words.npz", "synonyms.json"
SENTENCES = "sentences"
"""It has the files of `sessions.network_files`."""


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


def load_meanings(bundle: Bundle, device: sessions.Device, kept: int = 10_000) -> Meanings:
    """A bundle's word pieces and sentence encoder."""
    sentences = sessions.open_network(bundle, SENTENCES, device)
    pieces, common = WordPieces.from_bytes(bundle.read(PIECES)), StoredVectors.from_bytes(bundle.read(WORDS))
    return Meanings(pieces, lambda embedded: sentences.run({"pieces": embedded})["vectors"], kept, common)


class Reader:
    """Keeps no session. One thread reads at a time, while others may `prepare`."""

    def __init__(self, bundle: Bundle, device: sessions.Device) -> None:
        self._parser = Parser.load("en")
        self._meanings = load_meanings(bundle, device)
        self._synonyms = bundle.read_json(SYNONYMS, Synonyms)
        self._scorer = Scorer(bundle, device, self._meanings.pieces)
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
        scored = self._scorer.score(graphs)
        marks.append(time.perf_counter())
        readings = list(map(self._reading, requests, graphs, links, scored))
        marks.append(time.perf_counter())
        for at, stage in enumerate(("parse", "graph", "encode", "decode")):
            if spent is not None:
                spent[stage] = spent.get(stage, 0) + marks[at + 1] - marks[at]
        return readings

    def _reading(self, request: Request, graph: Graph, links: Sequence[Link], scored: Scored) -> Reading:
        scores, decision, calibration, network = scored
        encoded = self.prepare(request.catalog)
        nearest = partial(self._nearest_value, encoded)
        grounder = Grounder(request.text, graph.tokens, links, request.catalog, request.now, nearest)
        phrases = find_sharing(request.text, request.catalog)
        if decision.table:
            table = searched_table(request.text, decision, phrases, request.catalog)
            table = table or table_naming(decision.mentions, grounder, decision.table)
            if table != decision.table:
                if network == STUDENT:  # it is taught, and judged, only on the columns of its own choice
                    return self._reading(request, graph, links, self._scorer.by_reader([graph])[0])
                decision = decode(graph, scores, table)
            schema = request.catalog.tables[table].schema
            decision = constrain(decision, schema, request.text, graph.tokens, links, request.context)
        decision, shared = shared_cells(decision, phrases, request.catalog)
        commands = [with_shared(command, shared) for command in write_commands(decision, grounder, request.context)]
        confidence = calibration.confidence(decision.log_probability)
        commands, chance = encoded.faq.answer(request.text, commands, decision, request.context)
        if chance is not None:
            confidence = chance
        elif decision.intent is Intent.OFF_TOPIC:
            confidence = 1 - decision.intents[Intent.OFF_TOPIC]
        explanation = explain(request.text, graph, scores, decision) | {"network": network} if request.explain else None
        return Reading(tuple(commands), confidence, explanation)

    def _nearest_value(self, encoded: EncodedTables, index: TableIndex, column: str, said: str) -> str | None:
        values, vectors = encoded.values(index, column)
        return self._synonyms.choose(said, values, vectors, column, self._meanings) if values else None


def _joined(parts: Sequence[Reading]) -> Reading:
    """An opening remark that asks for nothing is left out. The explanation is the last part's."""
    parts = [*(part for part in parts[:-1] if part.commands != (Unknown(),)), parts[-1]]
    commands = tuple(command for part in parts for command in part.commands)
    return Reading(commands, math.prod(part.confidence for part in parts), parts[-1].explanation)
