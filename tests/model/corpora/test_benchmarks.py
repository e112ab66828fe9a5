"""The readers and scorers of bAbI task 5, code-mixed DSTC2 and CamRest676."""

import math

import pytest

from graphtalk.errors import InputError
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.grammar import Progress
from graphtalk.seq2seq.rendering import Quote, list_of
from graphtalk_model.corpora import camrest, multiwoz
from graphtalk_model.corpora.dialog_babi import TASKS
from graphtalk_model.evaluation.metrics.camrest import task_rates
from graphtalk_model.evaluation.scoring.consensus import choose
from graphtalk_model.evaluation.scoring.dialog_babi import Scribe
from tests.support import shared_data

ROWS = [{"food": "thai", "area": "north"}, {"food": "thai", "area": "south"}, {"food": "greek", "area": "north"}]


@pytest.fixture
def babi(tmp_path):
    (tmp_path / "babi").mkdir()
    facts = ["la_mer R_cuisine french", "la_mer R_location nice", "la_mer R_number two", "la_mer R_price cheap"]
    lines = ["french in nice for two, cheap\tapi_call french nice two cheap", *facts, "<SILENCE>\tan option: la_mer"]
    lines += ["more\tsay nice , french , or cheap"]
    (tmp_path / "babi/dialog-babi-kb-all.txt").write_text("".join(f"1 {fact}\n" for fact in facts))
    (tmp_path / "babi/dialog-babi-task5trn.txt").write_text("".join(f"{n} {line}\n" for n, line in enumerate(lines, 1)))
    return tmp_path


def quote(text):
    return Quote(text, "kb", "restaurant", None, None, "")


def test_a_babi_call_has_four_arguments_and_its_results(babi):
    [[turn, _]] = TASKS["babi5"].corpus(babi).read("train")
    wanted = {"food": "french", "area": "nice", "number": "two", "pricerange": "cheap"}
    assert {edit.name: edit.value for edit in turn.requests[0].edits} == wanted
    assert (turn.rows, turn.assistant) == ([[{"name": "la mer", **wanted}]], "an option: la_mer")


def test_a_prediction_is_spelt_as_the_training_split_is(babi):
    task, corpus = TASKS["babi5"], TASKS["babi5"].corpus(babi)
    scribe = Scribe(task, Catalog(corpus.schema, corpus.kb), task.responses(babi, "train"))
    assert scribe.line(Progress(pieces=("an", "option", ":", quote("el sol")))) == "an option: el_sol"
    listed = Progress(pieces=list_of([*map(quote, ("cheap", "french", "nice"))]), told=frozenset({"list"}))
    assert scribe.line(listed) == "nice , french , or cheap"


def test_a_missing_corpus_says_how_to_get_it(tmp_path):
    with pytest.raises(InputError, match="graphtalk data fetch dstc2-hi"):
        TASKS["dstc2-hi"].corpus(tmp_path)
    with pytest.raises(InputError, match="graphtalk data fetch camrest676"):
        camrest.corpus(tmp_path)


def test_consensus_prefers_what_the_likely_responses_share():
    near = ["it is in the north of town and cheap", "it is in the north of town and good"]
    assert choose([("sorry ?", -math.log(0.36)), *((text, -math.log(0.32)) for text in near)]) == near[0]
    assert choose([("sorry ?", -math.log(0.9)), *((text, -math.log(0.05)) for text in near)]) == "sorry ?"


def test_consensus_prefers_a_response_that_names_a_likely_entity():
    candidates = [("what kind of food ?", -math.log(0.55)), ("you want thai food ?", -math.log(0.45))]
    assert [choose(candidates), choose(candidates, {"thai"})] == [text for text, _ in candidates]


@pytest.mark.parametrize(
    ("said", "requests", "expected"),
    [
        (["<v.name>", "<v.phone>"], ["phone"], (50, 50, 50)),  # named while either Thai row would do
        (["<v.name>", "<v.name> <v.phone>"], ["phone"], (100, 100, 100)),
        (["", "<v.name> <v.phone>"], ["phone", "address"], (100, 0, 0)),
        (["", "<v.name> <v.pricerange>"], ["pricerange"], (100, 0, 100)),
        (["", "<v.phone>"], ["phone"], (0, 0, 0)),
    ],
)
def test_match_and_success(said, requests, expected):
    conversation = camrest.Conversation([], [], [{"food": "thai"}, ROWS[0]], ROWS[0], requests, [], frozenset())
    assert tuple(task_rates([conversation], [said], ROWS).values()) == pytest.approx(expected)


def test_camrest_has_the_papers_split():
    splits = [camrest.conversations(shared_data(), split) for split in ("train", "dev", "test")]
    assert [sum(len(each.users) for each in split) for split in splits] == [1646, 553, 548]
    assert len({tuple(each.users + each.wizards) for split in splits for each in split}) == 676


def test_single_domain_multiwoz_has_the_papers_test_dialogues():
    # The paper's Match of 86.10% and Success of 59.19% are 192 and 132 of them.
    assert len(multiwoz.dialogues(multiwoz.SINGLE, shared_data())["test"]) == 223
