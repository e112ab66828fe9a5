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
