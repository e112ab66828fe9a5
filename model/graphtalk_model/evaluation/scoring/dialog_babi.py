"""DSTC2 and bAbI by the paper's protocol: each response is predicted from the true history and the recorded results."""

from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.grammar import Progress
from graphtalk.seq2seq.linking import Linker
from graphtalk.seq2seq.responder import Responder
from graphtalk_model.corpora.dialog_babi import CALL, Task
from graphtalk_model.evaluation.metrics.responses import kb_entities, score_responses
from graphtalk_model.evaluation.scoring.consensus import choose
from graphtalk_model.evaluation.scoring.replay import predict


def evaluate(
    responder: Responder, task: Task, data: Path, split: str, *, grounded: bool, consensus: bool
) -> tuple[dict[str, float], list[str]]:
    """The scores, and one predicted response a line."""
    corpus = task.corpus(data)
    catalog = Catalog(responder.schema, corpus.kb)
    scribe = Scribe(task, catalog, task.responses(data, "train"))
    entities = kb_entities(task.written_kb(data))
    lines = [
        choose([(scribe.line(progress), cost) for progress, cost in prediction.passes], entities)
        for dialogue in predict(responder, catalog, corpus.read(split), grounded=grounded, alternatives=consensus)
        for prediction in dialogue
    ]
    return score_responses(lines, task.responses(data, split), entities), lines


class Scribe:
    """Writes a pass as the training split would: values with "_" or not, marks joined or not, lists in its order."""

    def __init__(self, task: Task, catalog: Catalog, responses: list[str]) -> None:
        self._arguments = task.arguments
        linker = Linker(catalog.schema, catalog.tables, every_column=True)
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        joins: Counter[tuple[str, str]] = Counter()
        self._lists: dict[frozenset[str], list[str]] = {}
        for response, times in Counter(responses).most_common():
            units = linker.link(response) if not response.startswith(CALL) else []
            for unit in units:
                for value in unit.links.values():
                    spellings[value][response[unit.start : unit.end]] += times
            values = [value for unit in units for value in unit.links.values()]
            self._lists.setdefault(frozenset(values), values)
            for first, second in pairwise(units):
                pair = "" if first.links else first.word, "" if second.links else second.word
                joins[pair] += times if first.end == second.start else -times
        self._spellings = {value: seen.most_common(1)[0][0] for value, seen in spellings.items()}
        self._joined = set(+joins)

    def line(self, progress: Progress) -> str:
        if progress.table:
            given = {edit.name: edit.value.replace(" ", "_") for edit in progress.edits}
            return " ".join([CALL, *(given.get(name, free) for name, free in self._arguments.items())])
        values = [piece.text for piece in progress.pieces if not isinstance(piece, str)]
        usual = self._lists.get(frozenset(values), values)
        is_list = progress.told == {"list"} and len(usual) == len(values)
        spelt = (self._spellings.get(value, value.replace(" ", "_")) for value in (usual if is_list else values))
        text, before = "", None
        for piece in progress.pieces:
            word = piece if isinstance(piece, str) else ""
            text += "" if before is None or (before, word) in self._joined else " "
            text += word or next(spelt)
            before = word
        return text
