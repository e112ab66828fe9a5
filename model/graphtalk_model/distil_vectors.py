"""Distils word vectors from a small sentence encoder: python -m graphtalk_model.distil_vectors --data DIR --out FILE.

It needs the `vectors` extra, and downloads the ONNX copy of sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0).
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from graphtalk.runtime.sessions import Device, Graph
from graphtalk.text.tokens import words
from graphtalk_model.training.parser import read_treebank

ENCODER = "Xenova/all-MiniLM-L6-v2"
SIZE = 20_000
DIMENSIONS = 200
BATCH = 256


def training_text(data: Path) -> Iterator[str]:
    """Every utterance in the training splits of MultiWOZ, English DSTC2, SGD and EWT."""
    multiwoz = data / "multiwoz"
    held_out = {name for split in ("val", "test") for name in (multiwoz / f"{split}ListFile.txt").read_text().split()}
    for name, dialogue in json.loads(gzip.decompress((multiwoz / "data.json.gz").read_bytes())).items():
        if name not in held_out:
            yield from (turn["text"] for turn in dialogue["log"])
    with gzip.open(data / "dstc2/en/dialog-dstc2-trn.txt.gz", "rt", encoding="utf-8") as lines:
        yield from (line.partition(" ")[2] for line in lines if "\t" in line and "api_call" not in line)
    for path in sorted(data.glob("sgd/*/train.jsonl")):
        for line in path.read_bytes().splitlines():
            yield from (message["content"] for message in json.loads(line)["messages"])
    yield from (" ".join(tree.words) for tree in read_treebank(data / "ud/en_ewt-ud-train.conllu.gz"))


def choose_words(texts: Iterable[str], common: Iterable[str], size: int) -> list[str]:
    """Words seen twice, most frequent first, then as many of `common` as make up `size`."""
    counts = Counter(word for text in texts for word in words(text))
    # Booking references, phone numbers and postcodes mean nothing as words.
    seen = [word for word, count in counts.most_common() if count > 1 and (len(word) < 3 or not _has_digit(word))]
    known = set(seen)
    unseen = (word for word in common if word not in known and word.isascii() and word.isalpha())
    return seen + list(islice(unseen, max(0, size - len(seen))))


def encode(encoder: Graph, pieces: Sequence[Sequence[int]]) -> NDArray[np.float32]:
    """The sentence embedding of each word on its own. Words of one length share a batch, so none is padded."""
    by_length = defaultdict(list)
    for index, ids in enumerate(pieces):
        by_length[len(ids)].append(index)
    batches = [group[start : start + BATCH] for group in by_length.values() for start in range(0, len(group), BATCH)]
    pooled = []
    for batch in tqdm(batches, desc="Encoding words", unit="batch"):
        ids_ = np.array([pieces[index] for index in batch], dtype=np.int64)
        feeds = {"input_ids": ids_, "attention_mask": np.ones_like(ids_), "token_type_ids": np.zeros_like(ids_)}
        pooled.append(encoder.run(feeds)["last_hidden_state"].mean(axis=1))
    vectors: NDArray[np.float32] = np.concatenate(pooled)[np.argsort(np.concatenate(batches))]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def principal_components(vectors: NDArray[np.float32], dimensions: int) -> NDArray[np.float32]:
    """The directions of most variance come first, so any prefix is itself a good embedding."""
    centred = vectors - vectors.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    projected: NDArray[np.float32] = centred @ directions[:, ::-1][:, :dimensions]
    return projected


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def main() -> None:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the folder of corpora")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .vec.gz file to write")
    args = parser.parse_args()

    settings = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    settings.padding = None
    tokenizer = settings.compile()
    ranks = tokenizer.get_vocab()  # WordPiece numbers its entries by frequency
    vocabulary = choose_words(training_text(args.data), sorted(ranks, key=ranks.__getitem__), SIZE)
    encoder = Graph(Path(hf_hub_download(ENCODER, "onnx/model.onnx")).read_bytes(), Device("cpu"))
    vectors = principal_components(encode(encoder, [tokenizer.encode(word).ids for word in vocabulary]), DIMENSIONS)
    with gzip.open(args.out, "wt", compresslevel=6, encoding="utf-8") as file:
        print(*vectors.shape, file=file)
        for word, vector in zip(vocabulary, vectors, strict=True):
            print(word, *(f"{value:.3f}" for value in vector.tolist()), file=file)


if __name__ == "__main__":
    main()
