"""What the reader saw of a message, and where its decision on the intent looked."""

from collections.abc import Mapping
from typing import Any

from graphtalk.dialogue.context import Phase
from graphtalk.nlu.decoding import Decision
from graphtalk.nlu.graph import EDGES, SYMBOLS, Graph
from graphtalk.nlu.nodes import Node
from graphtalk.nlu.vectors import Floats

_SHOWN_EDGES = {
    "spells a cell": 1.0,
    "mistypes a cell": 1.0,
    "spells part of a cell": 1.0,
    "spells the header": 1.0,
    "near the header": 0.55,
    "near a word of a cell": 0.55,
}
"""The least strength at which each kind is shown. A word and a column show only the first that holds."""

_HISTORY = {
    f"phase {Phase.START}": "no row had been named",
    f"phase {Phase.SHOWN}": "rows had been shown",
    f"phase {Phase.NO_MATCH}": "the last search had found nothing",
    f"phase {Phase.NARROWING}": "a search was being narrowed",
    f"phase {Phase.COLLECTING}": "a booking lacked details",
    f"phase {Phase.PROPOSED}": "a proposal awaited a yes",
    f"phase {Phase.BOOKED}": "a booking had just been settled",
    "asked nothing": "no question was open",
    "asked a column": "a column's value had been asked for",
    "asked people": "the number of people had been asked for",
    "asked nights": "the number of nights had been asked for",
    "has booking": "a booking stood",
    "no booking": "nothing was booked",
}


def explain(text: str, graph: Graph, scores: Mapping[str, Floats], decision: Decision) -> dict[str, Any]:
    nodes, typed = graph.nodes[1:], [text[token.start : token.end] for token in graph.tokens]
    ids = [_id(node) for node in nodes]
    return {
        "parse": {"words": typed, "heads": graph.parse.heads, "labels": graph.parse.labels},
        "history": [_in_words(SYMBOLS[symbol]) for symbol in graph.history],
        "graph": {
            "nodes": [
                {"id": _id(node), "label": node.column or node.table, "table": node.table, "column": node.column}
                for node in nodes
            ],
            "edges": [{"source": node.table, "target": _id(node), "label": "column"} for node in nodes if node.column],
        },
        "cross_edges": [
            {"word": word, "node": name, "label": label}
            for word in range(len(typed))
            for at, name in enumerate(ids)
            if (label := _label(graph.edges[word + 1, at + 1]))
        ],
        "spans": [
            {"text": text[mention.start : mention.end], "role": str(mention.role), "column": mention.column}
            for mention in decision.mentions
        ],
        "attention": [
            {
                "token": str(decision.intent),
                "query": _rounded(scores["query_attention"][1 : len(typed) + 1]),
                "history": _rounded(scores["history_attention"]),
                "kb": dict(zip(ids, _rounded(scores["kb_attention"][1:]), strict=False)),
            }
        ],
    }


def _in_words(symbol: str) -> str:
    return _HISTORY.get(symbol) or f"the {symbol.removeprefix('asked ')} had been asked for"


def _id(node: Node) -> str:
    return node.table if node.column is None else f"{node.table}/{node.column}"


def _label(edge: Floats) -> str | None:
    return next((label for label, least in _SHOWN_EDGES.items() if edge[EDGES.index(label)] >= least), None)


def _rounded(weights: Floats) -> list[float]:
    return [round(weight, 3) for weight in weights.tolist()]
