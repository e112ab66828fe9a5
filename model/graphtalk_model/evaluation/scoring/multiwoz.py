"""MultiWOZ end to end: the assistant keeps its own state and runs its own lookups, and hears the wizard's responses."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from msgspec import structs
from sacrebleu import corpus_bleu

from graphtalk.dialogue.reply import Action
from graphtalk.errors import InputError
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Linker
from graphtalk.seq2seq.lookups import where
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.rendering import Piece, Quote
from graphtalk.seq2seq.responder import Responder
from graphtalk.seq2seq.turn import PendingTurn
from graphtalk.simulator.vocabulary import placeholder
from graphtalk.text.tokens import words
from graphtalk_model.corpora import multiwoz
from graphtalk_model.corpora.multiwoz_files import Exchange, exchanges, find_folder, read_databases
from graphtalk_model.evaluation.metrics.multiwoz import Failure, Scorer
from graphtalk_model.evaluation.metrics.responses import overlap
from graphtalk_model.evaluation.simulator.paper_text import paper_text, read_references

Prediction = Any
"""A turn as the scorer reads it, with the response as a person would see it under "text", and under "authors" as
the MultiWOZ authors would delexicalise it."""

Converse = Callable[[dict[str, list[Exchange]]], dict[str, list[Prediction]]]
"""Answers the user turns of several dialogues, side by side."""


class Result(NamedTuple):
    figures: dict[str, Any]
    predictions: dict[str, list[Prediction]]
    """In the standard evaluator's format."""
    failures: str
    """The dialogues that did not succeed, each with its cause."""


NOW = datetime(2027, 1, 4, tzinfo=UTC)
_SIDE_BY_SIDE = 32


def choose_dialogues(corpus: str, data: Path, split: str, sample: int | None, seed: int) -> dict[str, Any]:
    """The split's dialogues by id, or a random `sample` of them."""
    dialogues = multiwoz.dialogues(corpus, data)[split]
    if sample is None:
        return dialogues
    if sample < 1:
        raise InputError(f"--sample is {sample}. Ask for at least 1.")
    return {name: dialogues[name] for name in Random(seed).sample(sorted(dialogues), min(sample, len(dialogues)))}


def evaluate(responder: Responder, dialogues: dict[str, Any], data: Path) -> Result:
    """Scores a format 1 assistant."""
    catalog = Catalog(responder.schema, read_databases(data))
    linker = Linker(catalog.schema, catalog.tables, every_column=True)
    return score(dialogues, data, partial(_converse, responder, catalog), lambda text: _masked(text, linker, responder))


def score(dialogues: dict[str, Any], data: Path, converse: Converse, mask: Callable[[str], str]) -> Result:
    """`mask` replaces each value of a text with one and the same word."""
    turns = {name: exchanges(dialogue) for name, dialogue in dialogues.items()}
    predictions: dict[str, list[Prediction]] = {}
    names = list(turns)
    for start in range(0, len(names), _SIDE_BY_SIDE):
        predictions |= converse({name: turns[name] for name in names[start : start + _SIDE_BY_SIDE]})
    folder = find_folder(data).parent if find_folder(data).is_file() else find_folder(data)
    scores = Scorer(dialogues, folder / "db" if (folder / "db").is_dir() else folder).score(predictions)
    said = [turn["text"] for name in names for turn in predictions[name]]
    references = [exchange.wizard for name in names for exchange in turns[name]]
    masked = [[mask(text) for text in texts] for texts in (said, references)]
    figures = {
        "inform": scores.inform,
        "success": scores.success,
        "bleu": corpus_bleu(masked[0], [masked[1]], tokenize="none", force=True).score,
        "length_ratio": sum(len(words(text)) for text in said) / sum(len(words(text)) for text in references),
        "length_ratio_delexicalised": len(" ".join(masked[0]).split()) / len(" ".join(masked[1]).split()),
    }
    failures = "".join(_transcript(name, why, turns[name], predictions[name]) for name, why in scores.failures.items())
    return Result(figures | _on_authors_text(data, dialogues, predictions), predictions, failures)


def confirmed(action: Action) -> Action:
    """The operator confirms every booking, and gives the phone and car of a taxi."""
    facts = {} if action.item else {"phone": "07700900123", "car": "red ford"}
    return structs.replace(action, status="confirmed", reference="7GAWK763", facts=facts)


def _transcript(name: str, failures: Sequence[Failure], turns: Sequence[Exchange], said: Sequence[Prediction]) -> str:
    lines = [f"# {name}, {failure.domain}: {failure.reason}" for failure in failures]
    for exchange, prediction in zip(turns, said, strict=True):
        lines += [f"user:   {exchange.user}", *(f"        [{command}]" for command in prediction.get("commands", ()))]
        lines += [f"bot:    {prediction['text']}", f"wizard: {exchange.wizard}"]
    return "\n".join(lines) + "\n\n"


def _on_authors_text(
    data: Path, dialogues: dict[str, Any], predictions: dict[str, list[Prediction]]
) -> dict[str, dict[str, float]]:
    """BLEU and ROUGE against the MultiWOZ authors' delexicalised text, which papers use, where `data` has it."""
    try:
        references = read_references(data)
    except InputError:
        return {}
    said = [turn["authors"] for name in dialogues for turn in predictions[name]]
    return {"authors_text": overlap(said, [text for name in dialogues for text in references[name][1::2]])}


def _converse(responder: Responder, catalog: Catalog, turns: dict[str, list[Exchange]]) -> dict[str, list[Prediction]]:
    memories = {name: Memory() for name in turns}
    predictions: dict[str, list[Prediction]] = {name: [] for name in turns}
    for number in range(max(map(len, turns.values()))):
        going = {name: each[number] for name, each in turns.items() if number < len(each)}
        drafts = {name: responder.start(e.user or "…", memories[name], catalog, now=NOW) for name, e in going.items()}
        _finish(responder, list(drafts.values()))
        for name, draft in drafts.items():
            predictions[name].append(_prediction(draft, catalog))
            memories[name] = responder.overhear(going[name].wizard, draft.memory, catalog, now=NOW)
    return predictions


def _finish(responder: Responder, drafts: Sequence[PendingTurn]) -> None:
    responder.advance(drafts)
    for draft in drafts:
        if draft.action:
            draft.settle(confirmed(draft.action))
    responder.advance(drafts)


def _prediction(draft: PendingTurn, catalog: Catalog) -> Prediction:
    assert draft.reply is not None
    state = {}
    for name, topic in draft.memory.topics.items():
        if name in catalog.tables:
            found = where(catalog.tables[name].schema, topic.conditions)
            state[name] = {c: str(next(iter(v.values()))) if isinstance(v, dict) else v for c, v in found.items()}
    tags = (
        f"[{(p.column or p.link_type).lower()}]" if isinstance(p, Quote) and p.source != "user" else p
        for p in draft.pieces
    )
    response = " ".join(tag if isinstance(tag, str) else "[value]" for tag in tags)
    domains = [done.name for done in draft.state.passes if done.name] if not draft.reply.fallback else []
    authors = paper_text(tuple(map(_token, draft.pieces)) or tuple(words(draft.reply.response)), ())
    texts = {"response": response, "text": draft.reply.response, "authors": authors}
    return texts | {"state": state, "active_domains": domains}


def _token(piece: Piece) -> str:
    """As a simulator would have it. The authors' script leaves types and entrance fees as words."""
    if isinstance(piece, str):
        return piece
    if piece.column in ("type", "entrance fee"):
        return " ".join(words(piece.text))
    return placeholder(piece.table, piece.column or f"#{piece.link_type}")


def _masked(text: str, linker: Linker, responder: Responder) -> str:
    """Each value as one and the same word, for both sides alike."""
    units = linker.link(text, responder.lexicon)
    is_value = [(unit.links and unit.word != "one") or any(c.isdigit() for c in unit.word) for unit in units]
    return " ".join("[value]" if flag else unit.word for flag, unit in zip(is_value, units, strict=True))
