"""What the model saw in a pass, and where it looked for each symbol that it wrote."""

from collections.abc import Sequence
from typing import Any

from graphtalk.seq2seq.cache import Floats
from graphtalk.seq2seq.features import Features, Node
from graphtalk.seq2seq.search import Path
from graphtalk.seq2seq.state import VALUE
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.text.parsing import Parse


def explain(
    into: dict[str, Any],
    features: Features,
    parse: Parse,
    path: Path | None,
    symbols: Sequence[Symbol],
    first_node: int,
) -> None:
    """Add a pass to `into`. The graph is the union of the passes'; one that read no words gives them no weight."""
    if features.has_words:
        into["parse"] = {"words": features.state.typed, "heads": parse.heads, "labels": parse.labels}
        into["history"] = [
            next(iter(said.links[at].values())) if word == VALUE and at in said.links else word
            for said in features.utterances[1:]
            for at, word in enumerate(said.words)
        ]
    graph = into.setdefault("graph", {"nodes": [], "edges": []})
    ids = [_id(node) for node in features.nodes]
    known = {node["id"] for node in graph["nodes"]}
    for name, node in zip(ids[1:], features.nodes[1:], strict=True):
        if name not in known:
            label, column = node.value or node.table, node.column or None
            graph["nodes"].append({"id": name, "label": label, "table": node.table, "column": column})
            if node.head:
                graph["edges"].append({"source": ids[node.head], "target": name, "label": _relation(node)})
    words, earlier = len(features.state.typed), len(into["history"])
    attention = into.setdefault("attention", [])
    for symbol, step in zip(path.symbols, path.steps, strict=True) if path else ():
        assert step.attention is not None
        attention.append(
            {
                "token": symbols[symbol].token(),
                "query": _rounded(step.attention[0, :words]) if features.has_words else [0.0] * words,
                "history": _rounded(step.attention[1, words:][:earlier]) if features.has_words else [0.0] * earlier,
                "kb": dict(zip(ids[1:], _rounded(step.attention[2, first_node + 1 :]), strict=False)),
            }
        )


def _id(node: Node) -> str:
    owner = node.features[1] if node.row is None else f"row {node.row.position}"
    return "/".join(filter(None, (node.table, owner, node.column, None if node.row else node.value)))


def _relation(node: Node) -> str:
    return node.column if node.row else f"wants {node.column}"


def _rounded(weights: Floats) -> list[float]:
    return [round(weight, 3) for weight in weights.tolist()]
