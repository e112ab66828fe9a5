"""Runs the reader's networks on graphs: the student first, and the full network where the student is unsure."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from graphtalk.nlu.batches import Batch, piece_inputs, word_inputs
from graphtalk.nlu.decoding import Decision, certainty, decode, logit
from graphtalk.nlu.graph import Graph
from graphtalk.nlu.vectors import MOST_PIECES, Floats, WordPieces
from graphtalk.runtime import sessions
from graphtalk.runtime.bundle import Bundle

NETWORK, STUDENT = "reader", "student"
"""Each has the files of `sessions.network_files`."""
CALIBRATION, GATE = "calibration.json", "student.json"
STUDENT_FILES = (*sessions.network_files(STUDENT), GATE)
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
        sure = self._by_student(graphs)
        rest = iter(self.by_reader([graph for graph, scored in zip(graphs, sure, strict=True) if scored is None]))
        return [scored or next(rest) for scored in sure]

    def by_reader(self, graphs: Sequence[Graph]) -> list[Scored]:
        def inputs(batch: Sequence[Graph], length: int, count: int) -> Batch:
            return word_inputs(batch, length - 1, count) | piece_inputs(batch, self._pieces, length - 1, length)

        scores = self._run(self._network, graphs, [graph.length for graph in graphs], inputs)
        return [
            Scored(it, decode(graph, it), self._calibration, NETWORK) for graph, it in zip(graphs, scores, strict=True)
        ]

    def _by_student(self, graphs: Sequence[Graph]) -> list[Scored | None]:
        if self._student is None:
            return [None] * len(graphs)
        network, gate = self._student
        sure: list[Scored | None] = []
        widths = [len(graph.pieces) for graph in graphs]
        for graph, scores in zip(graphs, self._run(network, graphs, widths, word_inputs), strict=True):
            decision = decode(graph, scores)
            is_sure = certainty(graph, scores, decision) >= gate.threshold
            sure.append(Scored(scores, decision, gate.calibration, STUDENT) if is_sure else None)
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
