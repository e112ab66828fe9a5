import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts import report
from graphtalk_model.labelling.transcripts.privacy import Scrubber
from graphtalk_model.labelling.transcripts.study import study
from tests.model.labelling.transcripts.conftest import CHATS


def scrubbed(workshops, typed, answer):
    chats = [Transcript(str(number), [("user", typed), ("assistant", answer)]) for number in range(6)]
    scrubber = Scrubber(workshops.reader, workshops.transcripts["train"] + chats, ["workshop"])
    return [text for _, text in scrubber.scrub(chats[0]).messages]


@pytest.mark.parametrize(
    ("typed", "answer", "secret"),
    [
        ("Hello, this is Marisol.", "Goodbye, Marisol!", "marisol"),
        ("my name is zebedee", "thanks zebedee, goodbye", "zebedee"),
        ("Hello", "Good to see you again, Mr Thistlewood.", "thistlewood"),
        ("Ring me on 07700 900123", "We will ring 07700 900123.", "900123"),
        ("my card is 4111-1111-1111-1111", "Noted.", "4111"),
        ("write to odile@example.org", "We will write to odile@example.org.", "odile"),
        ("my order is XK42P", "XK42P is on its way.", "xk42p"),
    ],
)
def test_names_and_numbers_are_gone_from_both_sides(workshops, typed, answer, secret):
    assert secret not in " ".join(scrubbed(workshops, typed, answer)).lower()


def test_a_word_that_the_assistant_only_echoes_is_not_taught(workshops):
    assert "quillon" not in scrubbed(workshops, "quillon here", "have a good day quillon")[1]


def test_the_tables_values_and_booking_details_stay(workshops):
    texts = [
        "I need a workshop in Saint Orrin on 2027-03-04 at 14:30.",
        "You can call Spoke and Mirror on 01632 960100.",
    ]
    assert scrubbed(workshops, *texts) == texts


def test_an_echoed_word_is_masked_whoever_says_it(workshops):
    chat = Transcript("1", [("user", "quillon"), ("assistant", "have a good day quillon")])
    scrubber = Scrubber(workshops.reader, [*workshops.transcripts["train"], chat], ["workshop"])
    assert [scrubber.mask(text) for _, text in chat.messages] == ["*******", "have a good day *******"]


def test_a_name_in_an_added_chat_is_not_reported_as_a_missing_value(workshops, tmp_path):
    said = {"user": "Hello, this is Marisol. Is there one in Upper Fenwick?", "assistant": "Sorry, there is none."}
    line = json.dumps({"messages": [{"role": role, "content": text} for role, text in said.items()]})
    (tmp_path / "more.jsonl").write_text(f"{line}\n" * 9)
    findings = report.findings(study(CHATS, workshops.kb, extra=[tmp_path / "more.jsonl"]))
    assert "Upper Fenwick (9)" in findings
    assert "Marisol" not in findings


def test_the_sample_of_an_imitation_is_masked(workshops, monkeypatch):
    parrot = SimpleNamespace(say=lambda text: SimpleNamespace(response=text))
    monkeypatch.setattr(report, "Assistant", lambda *_, **__: SimpleNamespace(conversation=lambda: parrot))
    bundle = SimpleNamespace(path="", manifest=SimpleNamespace(training={"dev": {"score": 50}}))
    found = replace(workshops, transcripts={"dev": [Transcript("1", [("user", "I am on 07700900123")])]})
    lines = report.imitation_results(found, bundle).splitlines()
    assert lines[-2:] == ["  customer:  I am on ***********", "  assistant: I am on ***********"]
