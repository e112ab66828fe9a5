from itertools import product

import pytest

from graphtalk.cli import main
from graphtalk.text.parsing import Parse, Parser
from graphtalk_model.training.parser import Tree, join, read_treebank, without_punctuation


def conllu(*rows):
    lines = [f"{id_}\t{word}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n" for id_, word, head, label in rows]
    return "# a comment\n" + "".join(lines) + "\n"


def test_contractions_subtypes_and_rare_labels_are_reshaped(tmp_path):
    rows = [("1-2", "It's", "_", "_"), (1, "It", 3, "nsubj:pass"), (2, "'s", 3, "expl"), (3, "Shut", 0, "root")]
    (tmp_path / "a.conllu").write_text(conllu(*rows))
    assert read_treebank(tmp_path / "a.conllu") == [Tree(["it", "'s", "shut"], [2, 2, 2], ["nsubj", "dep", "ROOT"])]


def test_heads_follow_their_words_when_sentences_join_and_lose_punctuation():
    tree = Tree(["go", ",", "now", "!"], [0, 0, 0, 0], ["ROOT", "punct", "advmod", "punct"])
    assert without_punctuation(join([tree, tree])) == Tree(["go", "now"] * 2, [0, 0, 2, 2], ["ROOT", "advmod"] * 2)


def test_a_trained_parser_has_learned_a_toy_grammar(tmp_path, capsys):
    nouns = ["cats", "dogs", "owls", "bees"]
    sentences = [
        conllu((1, subject, 2, "nsubj"), (2, verb, 0, "root"), (3, "the", 4, "det"), (4, thing, 2, "obj"))
        for subject, verb, thing in product(nouns, ["see", "like"], nouns)
    ]
    treebank, out = tmp_path / "toy.conllu", tmp_path / "parser"
    treebank.write_text("".join(sentences[1:]))
    assert main(["train-parser", str(treebank), "--epochs", "40", "--score", str(treebank), "--out", str(out)]) == 0
    assert "UAS 100.0" in capsys.readouterr().out
    parses = Parser.load(out).parse([["cats", "see", "the", "cats"]])
    assert parses == [Parse([1, 1, 3, 1], ["nsubj", "ROOT", "det", "obj"])]


@pytest.mark.parametrize("text", ["", "1\tword\n", conllu((1, "go", 9, "obj")), conllu((1, "go", "_", "_"))])
def test_a_file_that_is_no_treebank_is_refused(tmp_path, capsys, text):
    (tmp_path / "bad.conllu").write_text(text)
    assert main(["train-parser", str(tmp_path / "bad.conllu"), "--out", str(tmp_path / "out")]) == 2
    assert "Give a CoNLL-U file" in capsys.readouterr().err
