"""The shipped `desk`, on a table that it was not trained on. The messages are model-written."""

import subprocess
import sys
from datetime import datetime

import pytest

from graphtalk import Assistant
from graphtalk.dialogue.context import Context
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.reader import Request

NOW = datetime(2027, 1, 4, 10)
BOATS = """Boat,Type,Seats,Price per hour,Weight,Dogs allowed,Phone
Moorhen,Kayak,1,£9,21 kg,No,01632 960101
Osprey,Kayak,2,£14,34 kg,No,01632 960102
Bittern,Canoe,3,£16,38 kg,Yes,01632 960103
Grebe,Rowing boat,4,£12,90 kg,Yes,01632 960104
Avocet,Motor boat,6,£45,410 kg,Yes,
"""
FAQ = """Question,Answer
Do I need a life jacket?,Everyone gets a life jacket free of charge.
Where can I park?,Use the gravel yard behind the boathouse.
"""
NAMES = ("Moorhen", "Osprey", "Bittern", "Grebe", "Avocet")
BOOK = "Book the Bittern for 2 people on Friday at 3pm"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boats")
    settings = '[tables.boats]\nbooking = ["people", "date", "time"]\n'
    for name, text in {"boats.csv": BOATS, "faq.csv": FAQ, "graphtalk.toml": settings}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return Assistant(kb=folder, clock=lambda: NOW)


def talk(assistant, *messages):
    conversation = assistant.conversation()
    return [conversation.say(message) for message in messages]


@pytest.mark.parametrize(
    ("messages", "rows"),
    [
        (["got any kayaks?"], {"Moorhen", "Osprey"}),
        (["something under 15 quid, but not a kayak"], {"Grebe"}),
        (["a canoe or a rowing boat"], {"Bittern", "Grebe"}),
        (["which is the lightest?"], {"Moorhen"}),
        (["cheapest one that allows dogs"], {"Grebe"}),
        (["at least 4 seats please"], {"Grebe", "Avocet"}),
        (["a kayak", "actually make it a canoe"], {"Bittern"}),
        (["a canoe", "start over", "under £10"], {"Moorhen"}),
    ],
)
def test_a_search_names_the_rows_that_match(assistant, messages, rows):
    response = talk(assistant, *messages)[-1].response
    assert {name for name in NAMES if name in response} == rows


@pytest.mark.parametrize(
    ("messages", "said", "unsaid"),
    [
        (["how heavy is the Osprey and what does it cost?"], ["34 kg", "£14"], "01632"),
        (["list the kayaks", "how much is the second one?"], ["£14"], "£9"),
        (["are dogs allowed on the Grebe?"], ["Yes"], "No"),
        (["how many kayaks have you got?"], ["2"], "5"),
        (["where do I leave the car?"], ["gravel yard"], "life jacket"),
        (["what's the phone number for the Avocet?"], ["Sorry"], "01632"),
        (["how much is the Sea Eagle?"], ["Sorry", "Sea Eagle"], "£"),
        (["what colour is the Bittern?"], ["Sorry"], "Canoe"),
    ],
)
def test_a_question_gets_its_cells_or_is_told_that_there_are_none(assistant, messages, said, unsaid):
    response = talk(assistant, *messages)[-1].response
    assert [phrase for phrase in said if phrase not in response] == []
    assert unsaid not in response


def test_a_person_can_be_asked_for_and_other_matters_fall_back(assistant):
    weather, person = talk(assistant, "who won the 1998 world cup?", "let me speak to a real person")
    assert (weather.fallback, weather.handoff, person.fallback, person.handoff) == (True, False, False, True)


@pytest.mark.parametrize(
    ("messages", "times"),
    [
        ([BOOK, "yes please"], ["15:00"]),
        ([BOOK, "no, make it half past four", "go ahead"], ["16:30"]),
        ([BOOK], []),
        ([BOOK, "let me think about it"], []),
        ([f"Do not {BOOK.lower()}", "thanks"], []),
    ],
)
def test_only_a_yes_to_the_read_back_books(assistant, messages, times):
    made = [(it.item["Boat"], it.details) for reply in talk(assistant, *messages) for it in reply.actions]
    assert made == [("Bittern", {"people": 2, "date": "2027-01-08", "time": time}) for time in times]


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
