"""MultiWOZ as a corpus: its restaurant, hotel, attraction, train and taxi conversations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import words
from graphtalk_model.corpora import multiwoz_cues as cues
from graphtalk_model.corpora.dialogue import Corpus, Dialogue
from graphtalk_model.corpora.files import read_text
from graphtalk_model.corpora.multiwoz_files import read_databases, read_splits
from graphtalk_model.corpora.multiwoz_labels import Labeller
from graphtalk_model.corpora.multiwoz_schema import town_schema
from graphtalk_model.corpora.multiwoz_wording import TABLES
from graphtalk_model.corpora.wording import Wording
from graphtalk_model.training.parallel import in_chunks

NAMES = WHOLE, SINGLE = "multiwoz", "multiwoz-single"
CREDIT = (
    "MultiWOZ: Budzianowski et al. (2018), with the corrected text of Zang et al. (2020), MIT. Off-topic sentences: "
    "Universal Dependencies English EWT and Atis, CC BY-SA 4.0."
)
CONFIG = {
    **{
        "rnn_dim": 96,
        "rnn_layers": 2,
        "dropout": 0.1,
        "link_noise": 0.003,
        "settings": {"window": 2, "rereads": False, "threshold": 0.8},
    },
    **{"epochs": 8, "batch_size": 512, "shuffles": 1, "synthetic": 40_000, "averaging": 0.995},
}


def dialogues(name: str, data: Path) -> dict[str, dict[str, Any]]:
    """By split and id. `SINGLE` leaves out those whose id marks them as multi-domain."""
    splits = read_splits(data).items()
    return {split: {key: it for key, it in each.items() if name == WHOLE or "MUL" not in key} for split, each in splits}


def corpus(name: str, data: Path, workers: int = 1) -> Corpus:
    splits, databases = dialogues(name, data), read_databases(data)
    schema = town_schema(databases, splits["train"].values())
    typed = Counter(
        word for d in splits["train"].values() for turn in d["log"][::2] for word in turn["text"].lower().split()
    )
    counts: Counter[str] = Counter()
    for text, count in typed.items():
        counts.update(dict.fromkeys(words(text), count))
    frequent = [word for word, count in counts.most_common() if count >= 5]
    labeller = Labeller(Catalog(schema, databases), Lexicon(frequent))

    def label(chunk: Sequence[dict[str, Any]]) -> list[Dialogue]:
        return [labeller.turns(dialogue) for dialogue in chunk]

    @cache
    def read(split: str) -> list[Dialogue]:
        chunks = in_chunks(label, list(splits[split].values()), size=200, workers=workers, label="Labelling")
        return [dialogue for chunk in chunks for dialogue in chunk]

    return Corpus(schema, databases, CREDIT, read, CONFIG, Wording(TABLES, list(_off_topic(data))))


def _off_topic(data: Path) -> Iterator[str]:
    """Short sentences from the treebanks beside the corpus, less those that a customer might really say."""
    for file in sorted((data / "ud").glob("*-train.conllu*")):
        lines = read_text(file).splitlines()
        texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
        for text in texts[:: 8 if "atis" in file.name else 1]:
            near = (*cues.DOMAINS.values(), cues.THANK, cues.LEAVE, cues.BOOK, cues.SUGGEST, cues.NAMES["phone"])
            is_clear = "atis" not in file.name or "flight" in text
            if is_clear and 4 <= len(text.split()) <= 18 and not any(cue.search(text.lower()) for cue in near):
                yield text
