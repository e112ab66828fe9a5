"""Trains a small spaCy dependency parser on treebanks, reshaped to look like typed chat."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.pipeline._parser_internals.nonproj import is_nonproj_tree
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import Adam, fix_random_seed
from tqdm import tqdm

from graphtalk.errors import InputError
from graphtalk.text.parsing import OWN_PIPELINE
from graphtalk.text.tokens import fold
from graphtalk_model.corpora.files import read_text

# Every label costs two scores at every step, so subtypes are dropped and rare relations become "dep".
LABELS = frozenset(
    {"ROOT", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "compound", "conj", "cop", "det"}
    | {"discourse", "flat", "iobj", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "parataxis", "punct", "xcomp"}
)
WIDTH = 64
ARCHITECTURE: dict[str, Any] = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "parser",
    "extra_state_tokens": False,
    "hidden_width": WIDTH,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": WIDTH,
            "attrs": ["ORTH", "PREFIX", "SUFFIX", "SHAPE"],
            "rows": [5000, 200, 1500, 200],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": WIDTH,
            "depth": 2,
            "window_size": 1,
            "maxout_pieces": 3,
        },
    },
}
LEARNING_RATE = 3e-3
DROPOUT = 0.1
BATCH_WORDS = 600
UNPUNCTUATED = 0.4


class Tree(NamedTuple):
    """One or more sentences. A root is its own head."""

    words: list[str]
    heads: list[int]
    labels: list[str]


class Scores(NamedTuple):
    """Unlabelled and labelled attachment, in per cent of the words that are not punctuation."""

    uas: float
    las: float


def read_treebank(path: Path) -> list[Tree]:
    """Read a CoNLL-U file, which may be gzipped."""
    try:
        text = read_text(path).replace("\r\n", "\n")
        blocks = [[line.split("\t") for line in block.split("\n")] for block in text.split("\n\n")]
        # Ids such as 1-2 and 8.1 are contractions and empty nodes, which are not part of the tree.
        sentences = [[row for row in block if row[0].isdigit()] for block in blocks]
        trees = [_tree(rows) for rows in sentences if rows]
    except (ValueError, IndexError, EOFError) as error:
        raise InputError(f"{path} is not a parsed treebank ({error}). Give a CoNLL-U file with heads.") from error
    if not trees:
        raise InputError(f"{path} holds no sentences. Give a CoNLL-U file.")
    return trees


def _tree(rows: Sequence[Sequence[str]]) -> Tree:
    heads = [int(row[6]) - 1 if row[6] != "0" else index for index, row in enumerate(rows)]
    if not all(0 <= head < len(rows) for head in heads):
        raise ValueError("a head lies outside its sentence")
    labels = ["ROOT" if row[6] == "0" else row[7].partition(":")[0] for row in rows]
    return Tree([fold(row[1]) for row in rows], heads, [label if label in LABELS else "dep" for label in labels])


def without_punctuation(tree: Tree) -> Tree:
    needed = set(tree.heads)
    kept = [index for index, label in enumerate(tree.labels) if label != "punct" or index in needed]
    place = {old: new for new, old in enumerate(kept)}
    return Tree([tree.words[i] for i in kept], [place[tree.heads[i]] for i in kept], [tree.labels[i] for i in kept])


def join(trees: Iterable[Tree]) -> Tree:
    joined = Tree([], [], [])
    for tree in trees:
        joined.heads.extend(head + len(joined.words) for head in tree.heads)
        joined.words.extend(tree.words)
        joined.labels.extend(tree.labels)
    return joined


def utterances(trees: Sequence[Tree], rng: random.Random) -> Iterator[Tree]:
    """Deal the sentences out as chat messages: one to three together, and often unpunctuated."""
    deck = rng.sample(trees, len(trees))
    while deck:
        message = join(deck.pop() for _ in range(min(len(deck), rng.choice((1, 1, 2, 2, 3)))))
        yield without_punctuation(message) if rng.random() < UNPUNCTUATED else message


def score(nlp: Language, trees: Sequence[Tree]) -> Scores:
    total = attached = labelled = 0
    for tree, doc in zip(trees, nlp.pipe(Doc(nlp.vocab, words=tree.words) for tree in trees), strict=True):
        for token, head, label in zip(doc, tree.heads, tree.labels, strict=True):
            if label != "punct":
                total += 1
                attached += token.head.i == head
                labelled += token.head.i == head and token.dep_ == label
    return Scores(100 * attached / total, 100 * labelled / total)


def train_parser(trees: Sequence[Tree], *, epochs: int, seed: int) -> Language:
    """The rate falls to zero, so the last epoch is the one to keep."""
    fix_random_seed(seed)
    rng = random.Random(seed)
    # Crossing arcs are rare in English, and encoding them would multiply the labels.
    trees = [tree for tree in trees if not is_nonproj_tree(tree.heads)]
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"model": ARCHITECTURE, "min_action_freq": 1})

    def example(tree: Tree) -> Example:
        gold = Doc(nlp.vocab, words=tree.words, heads=tree.heads, deps=tree.labels)
        return Example(Doc(nlp.vocab, words=tree.words), gold)

    nlp.initialize(lambda: map(example, trees))
    optimizer = Adam(LEARNING_RATE, L2=0.01, grad_clip=1.0, use_averages=False)
    for epoch in tqdm(range(epochs), desc="Training the parser", unit="epoch"):
        batches = list(minibatch_by_words(map(example, utterances(trees, rng)), BATCH_WORDS))
        for step, batch in enumerate(batches):
            optimizer.learn_rate = LEARNING_RATE * (1 - (epoch + step / len(batches)) / epochs)
            nlp.update(batch, drop=DROPOUT, sgd=optimizer)
    return nlp


def save_parser(nlp: Language, folder: Path) -> None:
    """Write an ordinary spaCy pipeline, less the training words: the model finds a word by its hash."""
    clean = spacy.util.load_model_from_config(nlp.config)
    clean.get_pipe("parser").from_bytes(nlp.get_pipe("parser").to_bytes(exclude=["vocab"]), exclude=["vocab"])  # type: ignore[attr-defined]
    clean.meta.update(name=OWN_PIPELINE, version="1.0.0")
    folder.parent.mkdir(parents=True, exist_ok=True)
    clean.to_disk(folder)
