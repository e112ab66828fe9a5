import pytest

from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts.privacy import Scrubber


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
