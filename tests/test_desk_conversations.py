"""The shipped `desk`, through `graphtalk test` and directly. The messages are model-written."""

import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime

import pytest

from graphtalk import Assistant
from graphtalk.cli import main
from graphtalk.dialogue.context import Context
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.reader import Request
from tests.support import ROOT

NOW = datetime(2027, 1, 4, 10)
BOOK = "Book the Bittern for 2 people on Friday at 3pm"


@pytest.fixture(scope="module")
def assistant():
    return Assistant(kb=ROOT / "examples/boats", clock=lambda: NOW)


def test_every_conversation_of_the_example_passes(capsys):
    assert main(["test", str(ROOT / "examples/boats-tests.jsonl")]) == 0
    assert capsys.readouterr().out == "22 passed, 0 failed\n"


def test_a_sample_that_was_written_blind_keeps_its_score_and_books_nothing_wrong(capsys):
    """The conversations that `desk` fails stay in the file, so that it remains a sample."""
    with suppress(SystemExit):
        main(["test", str(ROOT / "tests/desk_sample.jsonl")])
    report = capsys.readouterr().out
    passed, failed = map(int, re.findall(r"\d+", report.splitlines()[-1]))
    assert passed + failed == 40
    assert passed >= 37, report
    assert "no such booking" not in report


def test_a_reading_does_not_depend_on_its_batch(assistant):
    texts = ["kayak", BOOK, "which of the ones that take dogs is the cheapest, if you don't mind my asking?"]
    requests = [Request(text, Context(), assistant.catalog, NOW) for text in texts]
    together, alone = assistant.engine.reader.read(requests), [assistant.engine.reader.read([it])[0] for it in requests]
    assert [it.commands for it in together] == [it.commands for it in alone]
    assert [it.confidence for it in together] == pytest.approx([it.confidence for it in alone], abs=1e-4)


def test_a_faq_too_long_to_encode_is_refused():
    rows = [{"Question": f"Question {number}?", "Answer": "Yes."} for number in range(1001)]
    with pytest.raises(InputError, match="1,001 entries"):
        Assistant(kb=KnowledgeBase({"faq": Table(["Question", "Answer"], rows)}))


def test_it_answers_without_torch_or_a_model_hub():
    script = (
        "import sys; sys.modules.update(torch=None, huggingface_hub=None, onnx=None); from graphtalk import Assistant;"
        "print(Assistant().conversation().say('a cheap thai place in the old town?').response)"
    )
    assert "Lantern House" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout


def mended(tmp_path, toml):
    (tmp_path / "own.toml").write_text(f'[tables.boats]\nbooking = ["date", "time"]\n{toml}')
    return Assistant(kb=ROOT / "examples/boats/boats.csv", config=tmp_path / "own.toml", clock=lambda: NOW)


def test_what_the_tables_lack_is_flagged_as_unanswered(assistant):
    lacking = ["Do you sell gift vouchers?", "How much is the Albatross?", "Who built the Bittern?"]
    assert [assistant.conversation().say(text).unanswered for text in lacking] == [True] * 3
    assert not assistant.conversation().say("How much is the Bittern?").unanswered


def test_a_label_of_the_owners_is_heard(tmp_path):
    own = mended(tmp_path, 'labels = { "Price per hour" = ["price per hour", "tariff", "damage"] }')
    for word in ("tariff", "damage"):
        assert "£9" in own.conversation().say(f"What is the {word} of the Moorhen?").response


def test_a_short_faq_is_not_stated_as_the_answer_to_other_questions(tmp_path):
    own = mended(tmp_path, '[[faq]]\nquestion = "Do you sell gift vouchers?"\nanswer = "Yes, at the kiosk."')
    assert own.conversation().say("can I get a gift voucher?").response == "Yes, at the kiosk."
    for text in ("is there a car park", "are the toilets accessible?", "do you run birthday parties"):
        assert own.conversation().say(text).unanswered, text


def test_a_cancellation_policy_does_not_swallow_a_cancellation(tmp_path):
    own = mended(tmp_path, '[[faq]]\nquestion = "Can I cancel my booking?"\nanswer = "Cancel a day ahead for free."')
    conversation = own.conversation()
    for text in ("Book the Bittern on Friday at 3pm", "yes"):
        conversation.say(text)
    assert conversation.say("sorry, I need to cancel my booking").proposal.type == "cancel"


def test_a_count_goes_to_the_column_that_its_noun_names():
    cells = [("Ash", 3, 1), ("Birch", 3, 2), ("Cedar", 2, 2), ("Damson", 2, 1)]
    rows = [{"name": name, "number_of_beds": str(beds), "number_of_baths": str(baths)} for name, beds, baths in cells]
    flats = Assistant(kb=KnowledgeBase({"apartments": Table(list(rows[0]), rows)}))
    [lookup] = flats.conversation().say("I need an apartment with 3 beds. It should be quiet. I need 2 bath.").lookups
    assert lookup.where == {"number_of_beds": "3", "number_of_baths": "2"}


def test_what_is_forbidden_is_a_condition_and_what_is_not_needed_is_none():
    town = Assistant()
    for text, wanted in (("It should not have internet.", {"internet": "no"}), ("It need not have internet.", {})):
        conversation = town.conversation()
        conversation.say("I need a hotel in the north")
        assert conversation.say(text).lookups[0].where == {"area": "north", **wanted}


def test_a_name_and_a_phone_number_in_one_breath_are_told_apart(tmp_path):
    (tmp_path / "own.toml").write_text('[tables.boats]\nbooking = ["date", "time", "name", "phone"]')
    own = Assistant(kb=ROOT / "examples/boats/boats.csv", config=tmp_path / "own.toml", clock=lambda: NOW)
    details = own.conversation().say("book bittern tomorrow 11am, Bob Ray 07700900123").proposal.details
    assert details == {"date": "2027-01-05", "time": "11:00", "name": "Bob Ray", "phone": "07700900123"}
