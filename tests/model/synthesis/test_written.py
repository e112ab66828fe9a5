import random

import pytest

from graphtalk.nlu.labels import Mark, Role
from graphtalk_model.synthesis import variation
from graphtalk_model.synthesis.markup import WRITTEN, read_business, read_talk

BIKES = """table: bikes
key: Model
== rows
Model|Type|Price|Electric
Trail King|Mountain|£649|N
Zip|Folding|£1,150|Y
== synonyms
Type: Mountain = mtb
== absent
Type: tandem
== messages
find +Electric | no [mtb|Type!=Mountain], under [700 quid|Price<]
>tell ?Price; ?? | price and warranty of the [second|#]
find | something [red|Colour]
"""


@pytest.fixture
def bikes(tmp_path):
    (tmp_path / "bikes.txt").write_text(BIKES, encoding="utf-8")
    faults = []
    return read_business(tmp_path / "bikes.txt", faults), faults


def spans(example):
    return [(example.text[span.start : span.end], span.role, span.column) for span in example.spans]


def test_markup_gives_plain_text_and_its_labels_and_names_a_wrong_line(bikes):
    business, [fault] = bikes
    search, question = business.examples
    assert search.text == "no mtb, under 700 quid"
    assert spans(search) == [("mtb", Role.NOT, "Type"), ("700 quid", Role.BELOW, "Price")]
    assert search.marks == {"Electric": Mark.YES}
    assert (question.asked, question.context.phase) == (("Price", None), "shown")
    assert fault.endswith('bikes.txt:14: there is no column "Colour"')


def test_spans_follow_the_values_that_are_swapped_in(bikes):
    business, _ = bikes
    chance = random.Random(1)
    varied = [variation.with_other_values(business.examples[0], business, chance) for _ in range(100)]
    assert {spans(example)[0][0].lower() for example in varied} == {"mtb", "mountain", "folding", "tandem"}
    assert {spans(example)[1][0][1:] for example in varied} == {"00 quid"}
    assert len({spans(example)[1][0] for example in varied}) > 5


def test_careless_typing_moves_no_span_off_its_words(bikes):
    chance = random.Random(2)
    typed = [variation.as_typed(bikes[0].examples[0], chance) for _ in range(300)]
    assert len({example.text for example in typed}) > 30
    assert {(spans(example)[0][0].lower(), spans(example)[1][0][:5].lower()) for example in typed} == {("mtb", "700 q")}


def test_every_written_line_can_be_read():
    faults = []
    messages = [each for file in WRITTEN.glob("tables/*.txt") for each in read_business(file, faults).examples]
    talk = [each for file in WRITTEN.glob("talk/*.txt") for each in read_talk(file, faults)]
    assert faults == []
    assert len(messages) > 10_000
    assert len(talk) > 1_000
