"""Builds the files that have no single source, byte for byte as the shipped models were trained and scored on them."""

import io
import json
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import msgspec


class _Turn(msgspec.Struct):
    text: str
    metadata: msgspec.Raw


class _Dialogue(msgspec.Struct):
    """The labels stay as JSON text. As objects they would take several times the memory."""

    goal: msgspec.Raw
    log: list[_Turn]


def ewt_train(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Sorts the documents by id. What a seed draws from the treebank depends on their order."""
    documents = re.split(rb"(?m)^(?=# newdoc id)", sources["en_ewt-ud-train.conllu"])
    return {"en_ewt-ud-train.conllu.gz": b"".join(sorted(documents))}


def multiwoz(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Joins a delexicalised copy of 2.0, which has ids and labels, to a copy of 2.2's text, which has neither."""
    with tarfile.open(fileobj=io.BytesIO(sources["delex.json.tar.bz2"])) as archive:
        member = archive.extractfile("delex.json")
        assert member is not None
        labelled = msgspec.json.decode(member.read(), type=dict[str, _Dialogue])
    delexicalised = {key: [turn.text.strip() for turn in dialogue.log] for key, dialogue in labelled.items()}
    texts = _identify(list(_transcripts(sources)), delexicalised)
    dev, test = (sorted(sources[f"{split}ListFile.json"].decode().split()) for split in ("val", "test"))
    keys = [*sorted(texts.keys() - {*dev, *test}), *dev, *test]
    dialogues = b",".join(b"%s:%s" % (_json(key), _json(_with_text(labelled[key], texts[key]))) for key in keys)
    return {
        "data.json.gz": b"{%s}" % dialogues,
        "delexicalised.json.gz": _json({key: delexicalised[key] for key in keys}),
        "valListFile.txt": "".join(f"{key}\n" for key in dev).encode(),
        "testListFile.txt": "".join(f"{key}\n" for key in test).encode(),
    }


def _transcripts(sources: Mapping[str, bytes]) -> Iterator[list[str]]:
    """The copy has an utterance a line, blank lines between dialogues, and brackets round some values."""
    for name, contents in sources.items():
        if name.endswith(".txt"):
            for block in re.sub(r"[\[\]]", "", contents.decode()).split("\n\n\n"):
                if block.strip():
                    yield [" ".join(line.split()) for line in block.strip().split("\n")]


def _identify(transcripts: Sequence[list[str]], delexicalised: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """A transcript gets the id of the dialogue, of its length, that shares most of its rarer words, turn by turn."""
    holders = defaultdict(list)
    for key, utterances in delexicalised.items():
        for mark in _marks(utterances):
            holders[mark].append(key)
    found: dict[str, list[str]] = {}
    for utterances in transcripts:
        by_rarity = sorted((holders[mark] for mark in _marks(utterances) if mark in holders), key=len)
        votes = Counter(chain.from_iterable(by_rarity[: len(by_rarity) // 2]))
        # Some dialogues are in the corpus twice, under two ids.
        _, key = min((-count, key) for key, count in votes.items() if key not in found)
        found[key] = utterances
    return found


def _marks(utterances: Sequence[str]) -> list[str]:
    """In a fixed order, so that ties fall the same way in every process."""
    words = (re.findall("[a-z]+", re.sub(r"\[\w+\]", "", text).lower()) for text in utterances)
    return list(dict.fromkeys(f"{len(utterances)} {at} {word}" for at, turn in enumerate(words) for word in turn))


def _with_text(dialogue: _Dialogue, utterances: Sequence[str]) -> dict[str, object]:
    log = [
        {"text": text, "metadata": msgspec.json.decode(turn.metadata) if at % 2 else {}}
        for at, (turn, text) in enumerate(zip(dialogue.log, utterances, strict=True))
    ]
    return {"goal": msgspec.json.decode(dialogue.goal), "log": log}


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
