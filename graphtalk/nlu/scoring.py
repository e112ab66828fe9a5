"""Runs the reader's networks on graphs: the student first, and the full network where the student is unsure."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from graphtalk.dialogue.context import Phase
from graphtalk.nlu.batches import Batch, piece_inputs, word_inputs
from graphtalk.nlu.decoding import Decision, certainty, decode, logit
from graphtalk.nlu.graph import SYMBOLS, Graph
from graphtalk.nlu.vectors import MOST_PIECES, Floats, WordPieces
from graphtalk.runtime import sessions
from graphtalk.runtime.bundle import Bundle

NETWORK, STUDENT = "reader", "student"
"""Each has the files of `sessions.network_files`."""
CALIBRATION, GATE = "calibration.json", "student.json"
STUDENT_FILES = (*sessions.network_files(STUDENT), GATE)
_PROPOSED = SYMBOLS.index(f"phase {Phase.PROPOSED}")
_LENGTH_STEP = 4
_POSITIONS_IN_A_PASS = 256
"""On the CPU, more are no faster, and ONNX Runtime keeps the memory that its largest batch took."""

Scores = dict[str, Floats]


class Calibration(Struct, frozen=True):
    """A line from the logit of a reading's probability to the logit of its being right, fitted on dev data."""

    slope: float
    intercept: float

    def confidence(self, log_probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * logit(log_probability) - self.intercept))


class Gate(Struct, frozen=True):
    """The least `certainty` at which the student's reading stands, and the calibration of those that do."""

    threshold: float
    calibration: Calibration


class Scored(NamedTuple):
    scores: Scores
    decision: Decision
    calibration: Calibration
    network: str


class Scorer:
    """A bundle need not have a student."""

    def __init__(self, bundle: Bundle, device: sessions.Device, pieces: WordPieces) -> None:
        self._device, self._pieces = device, pieces
        self._network = sessions.open_network(bundle, NETWORK, device)
        self._calibration = bundle.read_json(CALIBRATION, Calibration)
        self._student = None
        if GATE in bundle.manifest.files:
            self._student = sessions.open_network(bundle, STUDENT, device), bundle.read_json(GATE, Gate)

    def score(self, graphs: Sequence[Graph]) -> list[Scored]:
        """What answers a read-back may make a booking, so the student is not asked."""
        scored = self._by_student({at: it for at, it in enumerate(graphs) if _PROPOSED not in it.history})
        rest = [at for at in range(len(graphs)) if at not in scored]
        scored.update(zip(rest, self.by_reader([graphs[at] for at in rest]), strict=True))
        return [scored[at] for at in range(len(graphs))]

    def by_reader(self, graphs: Sequence[Graph]) -> list[Scored]:
        def inputs(batch: Sequence[Graph], length: int, count: int) -> Batch:
            return word_inputs(batch, length - 1, count) | piece_inputs(batch, self._pieces, length - 1, length)

        scores = self._run(self._network, graphs, [graph.length for graph in graphs], inputs)
        return [
            Scored(it, decode(graph, it), self._calibration, NETWORK) for graph, it in zip(graphs, scores, strict=True)
        ]

    def _by_student(self, graphs: Mapping[int, Graph]) -> dict[int, Scored]:
        """Those that it is sure of."""
        if self._student is None:
            return {}
        (network, gate), sure = self._student, {}
        outputs = self._run(network, list(graphs.values()), [len(it.pieces) for it in graphs.values()], word_inputs)
        for (at, graph), scores in zip(graphs.items(), outputs, strict=True):
            decision = decode(graph, scores)
            if certainty(graph, scores, decision) >= gate.threshold:
                sure[at] = Scored(scores, decision, gate.calibration, STUDENT)
        return sure

    def _run(
        self,
        network: sessions.Graph,
        graphs: Sequence[Graph],
        lengths: Sequence[int],
        inputs: Callable[[Sequence[Graph], int, int], Batch],
    ) -> list[Scores]:
        """A graph is padded by its own size alone, and shares a pass only with its like.

        Other padding would change the last bit of a sum, and rounding to 8 bits could make a whole step of that.
        """
        alike, bucket = defaultdict(list), self._device.bucket
        for at, (graph, length) in enumerate(zip(graphs, lengths, strict=True)):
            alike[min(bucket(-(-length // _LENGTH_STEP) * _LENGTH_STEP), MOST_PIECES), bucket(len(graph.nodes))].append(
                at
            )
        scores = {}
        for (length, count), places in alike.items():
            size = len(places) if self._device.binds else _POSITIONS_IN_A_PASS // length
            for batch in (places[start : start + size] for start in range(0, len(places), size)):
                outputs = network.run(inputs([graphs[at] for at in batch], length, count))
                for row, at in enumerate(batch):
                    scores[at] = {name: array[row] for name, array in outputs.items()}
        return [scores[at] for at in range(len(graphs))]
