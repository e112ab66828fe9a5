"""CamRest676 by the GCN-SeA paper's protocol. The paper hands its model the goal's rows; ours gets the true lookups."""

import re
from collections.abc import Collection
from pathlib import Path

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.grammar import Progress
from graphtalk.seq2seq.responder import Responder
from graphtalk.text.tokens import squash
from graphtalk_model.corpora import camrest
from graphtalk_model.evaluation.metrics.camrest import task_rates
from graphtalk_model.evaluation.metrics.responses import overlap
from graphtalk_model.evaluation.scoring.consensus import choose
from graphtalk_model.evaluation.scoring.replay import predict

_CLITIC = re.compile(r" (n't|'\w+)\b")


def evaluate(responder: Responder, data: Path, split: str, *, consensus: bool) -> tuple[dict[str, float], list[str]]:
    """The scores, and one predicted response a line."""
    corpus, conversations = camrest.corpus(data), camrest.conversations(data, split)
    catalog = Catalog(responder.schema, corpus.kb)
    # Alternatives are needed even when greedy, for where the model would look something up and the corpus did not.
    predicted = predict(responder, catalog, corpus.read(split), grounded=False, alternatives=True)
    said = []
    for conversation, predictions in zip(conversations, predicted, strict=True):
        spoken = (prediction.passes for prediction in predictions if not prediction.is_lookup)
        lines = (
            [(_line(found, conversation.values), cost) for found, cost in each if not found.table] for each in spoken
        )
        said.append([choose(candidates if consensus else candidates[:1]) for candidates in lines])
    flat = [line for responses in said for line in responses]
    references = [text for conversation in conversations for text in conversation.references]
    [table] = corpus.kb.tables.values()
    return task_rates(conversations, said, table.rows) | overlap(flat, references), flat


def _line(progress: Progress, values: Collection[str]) -> str:
    """As in the paper's text, only a value of one of the goal's rows becomes a tag."""
    tokens = (
        piece
        if isinstance(piece, str)
        else f"<v.{piece.column}>"
        if squash(piece.text) in values
        else piece.text.lower()
        for piece in progress.pieces
    )
    return _CLITIC.sub(r"\1", " ".join(tokens))
