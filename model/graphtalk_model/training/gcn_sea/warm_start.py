"""Starts a model for one schema from a model that was trained on another.

Weights are carried over by name. A column that the parent lacks starts as the parent's column that plays the same
part, so a `city` is at first looked up, asked about and told as an `area` was.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import torch
from torch import Tensor

from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.eager import WEIGHTS, torch_model
from graphtalk_model.networks.gcn_sea.model import GCNSeA

_SHAPE = ("dim", "rnn_dim", "rnn_layers", "hops", "attention_heads", "vector_dims")
_PARTS = re.compile(r"([:<>])")


class Parent:
    def __init__(self, bundle: Bundle) -> None:
        if WEIGHTS not in bundle.manifest.files or bundle.manifest.training.get("preset") != "grounded":
            raise InputError(f'"{bundle.manifest.name}" is not a grounded assistant. Start from one, such as town.')
        self.credit = bundle.manifest.credit
        self._schema = bundle.read_json("schema.json", Schema)
        self._vocabulary = bundle.read_json("vocabulary.json", Vocabulary)
        self._model = torch_model(bundle)
        config = msgspec.convert(bundle.manifest.training["config"], Config)
        self.shape: dict[str, Any] = {name: getattr(config, name) for name in _SHAPE}
        self.trained_words = self._vocabulary.words[2 : self._vocabulary.trained]
        self.known_words = self._vocabulary.words[2:]

    def teach(self, model: GCNSeA, schema: Schema, vocabulary: Vocabulary) -> None:
        """Copy into `model` each weight that has the same name and shape, and the rows of what both models know."""
        old, analogies = self._vocabulary, _analogies(schema, self._schema)
        outputs = _pairs(vocabulary.outputs, old.outputs, analogies)
        rows = {
            "embedding.words.weight": _pairs(vocabulary.words[: vocabulary.trained], old.words[: old.trained]),
            "embedding.vectors": _pairs(vocabulary.words, old.words),
            "embedding.features.weight": _pairs(vocabulary.features, old.features, analogies),
            **dict.fromkeys(("decoder.embedding.weight", "decoder.output.weight", "decoder.output.bias"), outputs),
        }
        theirs: dict[str, Tensor] = self._model.state_dict()
        ours = dict(model.named_parameters()) | dict(model.named_buffers())
        with torch.no_grad():
            for name in ours.keys() & theirs.keys():
                if name in rows and ours[name].shape[1:] == theirs[name].shape[1:]:
                    ours[name][list(rows[name])] = theirs[name][list(rows[name].values())]
                elif ours[name].shape == theirs[name].shape:
                    ours[name].copy_(theirs[name])


def _pairs(names: Sequence[str], old: Sequence[str], analogies: Sequence[dict[str, str]] = ({},)) -> dict[int, int]:
    """For each name that has a counterpart among the `old`, both positions."""
    positions = {name: at for at, name in enumerate(old)}
    found = {}
    for at, name in enumerate(names):
        translations = (_translated(name, analogy) for analogy in analogies)
        if (known := next((other for other in (*translations, name) if other in positions), None)) is not None:
            found[at] = positions[known]
    return found


def _translated(name: str, analogy: dict[str, str]) -> str:
    """In "want:city:is" and "<find:salons>", the table or column is what follows the first colon."""
    parts = _PARTS.split(name)
    if ":" in parts and (at := parts.index(":") + 1) < len(parts):
        parts[at] = analogy.get(parts[at], parts[at])
    return "".join(parts)


def _analogies(schema: Schema, parent: Schema) -> list[dict[str, str]]:
    """The parent's names for this schema's tables, columns, slots and link types. A name may be several of those."""
    tables, columns, slots, types = {}, {}, {}, {}
    for table in schema.tables:
        like = max(parent.tables, key=lambda other: len({*_roles(table)} & {*_roles(other)}))
        tables[table.name] = like.name
        used: Counter[str] = Counter()
        candidates = [(other, c) for other in (like, *parent.tables) for c in other.columns + other.details]
        for column in table.columns + table.details:
            other, analogue = max(
                candidates,
                key=lambda pair: (
                    _role(*pair)[:3] == _role(table, column)[:3],
                    not {column.name, *column.labels}.isdisjoint({pair[1].name, *pair[1].labels}),
                    pair[1].kind == column.kind,
                    -used[pair[1].name],
                ),
            )
            used[analogue.name] += 1
            columns[column.name] = analogue.name
            slots[f"{table.name}.{column.name}"] = f"{other.name}.{analogue.name}"
            types[table.link_type(column)] = other.link_type(analogue) if column.kind == "text" else column.kind
    return [columns, tables, types, slots]


def _role(table: TableSchema, column: Column) -> tuple[bool, bool, bool, str]:
    return column.name == table.key, column in table.details, column.searched, column.kind


def _roles(table: TableSchema) -> Iterator[tuple[bool, bool, bool, str]]:
    return (_role(table, column) for column in table.columns + table.details)
