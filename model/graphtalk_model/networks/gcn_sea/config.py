"""The model's configuration, and its presets: the default, the paper's, and the paper's ablations and baselines."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from graphtalk.errors import InputError
from graphtalk.seq2seq.settings import Settings

Count = Annotated[int, Meta(ge=0)]


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    settings: Settings = Settings()

    dim: int = 128
    rnn_dim: int = 64
    """The size of each direction of a BiGRU."""
    rnn_layers: Count = 1
    """0 gives the GCNs the embeddings themselves."""
    hops: Count = 1
    """0 leaves out the GCNs."""
    history: Literal["utterances", "whole", "joined", "none"] = "utterances"
    """Each utterance is read once; or on every turn the whole history is, alone or joined to the query; or none."""
    kb: bool = True
    """Whether the KB graph is read."""
    cross: bool = False
    """One GCN reads the words and the KB, with an edge wherever a word is spelt like a cell."""
    status: bool = True
    """Whether the model is told how the lookup went, what is wanted and what is missing."""
    attention: Literal["sequential", "bahdanau", "none"] = "sequential"
    attention_heads: int = 4
    pointer: bool = True
    """Without a pointer, every value is a word of the output vocabulary."""
    known_values: bool = False
    """The pointer may also choose any value that it met in training."""
    vector_dims: int = 128
    """How many dimensions of `--vectors` to keep."""
    phrase_count: int = 5
    """A run of words that occurs this often is written as one symbol. 0 writes word by word."""

    dropout: float = 0.2
    word_dropout: float = 0.02
    value_dropout: float = 0.3
    """How often a value's word is hidden, leaving its column."""
    link_noise: float = 0.0
    """How often an ordinary word is marked as a value, as it may be in another table."""
    greeting_dropout: float = 0.25
    """How often a dialogue loses its greeting. Where the corpus's system speaks first, a served one does not."""

    epochs: int = 12
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    constant_rate: bool = False
    """Adam at one rate, with `weight_decay` as an L2 term, in place of one cycle of AdamW."""
    averaging: float = 0.0
    bfloat16: bool = False
    """Train in mixed precision. It is several times faster where the processor has bfloat16, and slower where not."""
    batch_size: int = 64
    """In passes. A batch holds whole dialogues, so that each utterance is encoded once."""
    shuffles: int = 4
    """How many times the dialogues are dealt into batches."""
    synthetic: int = 0
    """Has no effect. Older bundles and runs record it."""


_PAPER: dict[str, Any] = {
    "settings": {"window": 64, "ahead": 12, "behind": 4, "value_words": True, "stepwise": True},
    **{"dim": 300, "rnn_dim": 300, "rnn_layers": 1, "history": "whole", "attention_heads": 1, "pointer": False},
    **{"status": False, "known_values": False, "phrase_count": 0},
    **{"dropout": 0.1, "word_dropout": 0.0, "value_dropout": 0.0, "link_noise": 0.0, "greeting_dropout": 0.0},
    # The authors' code applies its L2 penalty of 0.001 to the penalties, and not to the weights. That comes to this.
    **{"epochs": 30, "learning_rate": 8e-4, "constant_rate": True, "weight_decay": 1e-6},
    **{"averaging": 0.0, "batch_size": 32, "shuffles": 1},
}
PRESETS: dict[str, dict[str, Any]] = {
    "grounded": {},
    "paper": _PAPER,
    "paper-no-rnn": _PAPER | {"rnn_layers": 0},
    "paper-no-gcn": _PAPER | {"hops": 0},
    "paper-cross": _PAPER | {"cross": True},
    "paper-bahdanau": _PAPER | {"attention": "bahdanau"},
    "paper-no-rnn-bahdanau": _PAPER | {"rnn_layers": 0, "attention": "bahdanau"},
    "paper-query": _PAPER | {"history": "none", "kb": False},
    "paper-query-history": _PAPER | {"kb": False},
    "paper-query-kb": _PAPER | {"history": "none"},
    "paper-seq2seq": _PAPER | {"history": "joined", "hops": 0, "attention": "bahdanau"},
    "paper-hred": _PAPER | {"history": "utterances", "hops": 0, "attention": "none"},
}


def make_config(preset: str, for_corpus: dict[str, Any], overrides: Sequence[str]) -> Config:
    """A corpus's own settings, then the preset's, then `overrides` such as dim=96 or settings.window=8."""
    fields: dict[str, Any] = {"settings": {}}
    for layer in (for_corpus, PRESETS[preset]):
        fields = {**fields, **layer, "settings": fields["settings"] | layer.get("settings", {})}
    for override in overrides:
        name, _, text = override.partition("=")
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        (fields["settings"] if name.startswith("settings.") else fields)[name.removeprefix("settings.")] = value
    try:
        config = msgspec.convert(fields, Config)
    except msgspec.ValidationError as error:
        raise InputError(f"--set is wrong: {error}. The fields are {', '.join(Config.__struct_fields__)}.") from error
    if config.pointer and (config.history == "none" or not config.kb):
        raise InputError("A pointer needs the history and the KB to point at. Add --set pointer=false.")
    if config.cross and not (config.history in ("whole", "joined") and config.kb and config.settings.value_words):
        raise InputError("cross needs the whole history, the KB and settings.value_words. Use --preset paper-cross.")
    if config.settings.stepwise and (config.pointer or config.attention_heads > 1):
        raise InputError("settings.stepwise is the paper's decoder, and needs pointer=false and attention_heads=1.")
    if config.dim % config.attention_heads:
        raise InputError(f"dim ({config.dim}) must be a multiple of attention_heads ({config.attention_heads}).")
    return config
