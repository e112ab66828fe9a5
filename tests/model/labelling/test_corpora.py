import pytest

from graphtalk.dialogue.context import Phase
from graphtalk_model.training.reader_data import CORPORA
from tests.model.labelling.corpora import write_corpora


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("data"))


def labels(example):
    spans = sorted(example.spans, key=lambda span: span.start)
    said = [f"{example.text[span.start : span.end]}: {span.role} {span.column or ''}".strip() for span in spans]
    marks = [f"{mark} {column}" for column, mark in example.marks.items()]
    return [example.intent, *said, *marks, *(f"?{column}" for column in example.asked)]


@pytest.mark.parametrize(
    ("corpus", "expected"),
    [
        ("wikisql", [["find", "Oster: is port", "100: above seats", "?boat"]]),
        ("spider", [["list", "two: limit", "Lyde: not Port", "highest Seats", "?Name"]]),
        ("sgd", [["find", "Oster: is city"], ["tell", "?phone_number"]] * 4),
        ("multiwoz", [["find", "Greek: is food", "inexpensive: is pricerange"], ["tell", "?phone"]]),
        ("restaurants8k", [["give", "Five: people", "Ada Moss: name"]]),
        ("clinc", [["agree"], ["off_topic"]]),
        ("multidogo", [["agree"], ["decline"]]),
        ("dstc9", [["faq"]]),
    ],
)
def test_each_corpus_keeps_only_the_messages_whose_words_bear_out_their_labels(data, corpus, expected):
    assert [labels(example) for example in CORPORA[corpus](data)] == expected


def test_a_corpus_s_system_acts_stand_in_for_the_state(data):
    first, second, *_ = CORPORA["sgd"](data)
    assert first.context.phase is Phase.START
    assert (second.context.phase, second.context.table, second.context.filtered) == (Phase.SHOWN, "salons", ("city",))
