"""Transcripts that are not in English. Their responses are imitated, since the repaired ones would be English."""

from collections.abc import Sequence

from graphtalk.seq2seq.symbols import Request
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.tokens import words
from graphtalk_model.corpora.dialogue import Dialogue, Turn
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts.labelling import Labelled
from graphtalk_model.labelling.transcripts.reading import Exchange, Message, has_value

# About 0.5 in English, and under 0.2 where English is mixed with another language.
_FUNCTION_WORD_SHARE = 0.3


def is_english(transcripts: Sequence[Transcript]) -> bool:
    used = [word for transcript in transcripts for _, text in transcript.messages for word in words(text)]
    return sum(word in FUNCTION_WORDS for word in used) >= _FUNCTION_WORD_SHARE * sum(map(str.isalpha, used))


def imitable(dialogue: Sequence[Labelled]) -> Dialogue:
    """The turns before any clock time, which marks a booking that the model could claim and not make."""
    turns = []
    for exchange, turn, _ in dialogue:
        if any(exchange.user.mentions("time")) or any(exchange.reply.mentions("time")):
            break
        said = " ".join(part.text for part in exchange.reply.sentences() if _is_grounded(part, exchange))
        requests = [Request(r.table, tuple(edit for edit in r.edits if edit.kind != "suggest")) for r in turn.requests]
        turns.append(Turn(turn.user, requests, said or None))
    return turns


def _is_grounded(sentence: Message, exchange: Exchange) -> bool:
    """Whether each of its facts is a text cell, for which a tag can stand."""
    table = exchange.table
    texts = [column for column in table.columns if column.kind == "text"]
    for unit in sentence.units:
        cells = [
            (column, unit.links[table.link_type(column)]) for column in texts if table.link_type(column) in unit.links
        ]
        is_true = any(column.searched or has_value(column, exchange.row, value) for column, value in cells)
        if not is_true and (unit.links or "_" in unit.word or any(map(str.isdigit, unit.word))):
            return False
    return all(sentence.naming(column) is None for column in table.columns if column.kind == "flag")
