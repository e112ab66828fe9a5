import pytest

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.settings import Settings
from graphtalk_model.corpora import multiwoz
from graphtalk_model.corpora.multiwoz_files import exchanges, read_splits
from graphtalk_model.training.lessons.checked_imitation import CheckedImitation
from tests.core import world
from tests.support import shared_data


def taught(monkeypatch, *turns):
    """Each turn is what the user said, the restaurant's beliefs after it, and the wizard's reply."""
    log = []
    for user, semi, book, wizard in turns:
        log += [{"text": user}, {"text": wizard, "metadata": {"restaurant": {"semi": semi, "book": book}}}]
    tables = {"restaurant": world.RESTAURANTS, "hotel": world.HOTELS, "train": world.TRAINS}
    kb = world.KnowledgeBase({name: world.table(text) for name, text in tables.items()})
    monkeypatch.setattr(multiwoz, "read_splits", lambda _: {"train": {"1": {"goal": {}, "log": log}}})
    monkeypatch.setattr(multiwoz, "read_databases", lambda _: kb)
    monkeypatch.setattr(multiwoz, "town_schema", lambda *_: world.SCHEMA)
    [dialogue] = multiwoz.corpus(multiwoz.WHOLE, None).read("train")
    lessons = CheckedImitation(Catalog(world.SCHEMA, kb), Settings(), world.LEXICON).lessons(dialogue)
    return [" ".join(symbol.token(with_value=True) for symbol in lesson.target) for lesson in lessons]


def test_beliefs_give_the_lookups_and_only_grounded_sentences_are_imitated(monkeypatch):
    thai, booked = (
        {"food": "thai"},
        {"people": "2", "day": "friday", "time": "19:00", "booked": [{"reference": "AB12"}]},
    )
    assert taught(
        monkeypatch,
        ("Thai food, please.", thai, {}, "I have 99 of them. Try Saffron Yard. I have booked it."),
        ("Book it for 2 on Friday at 19:00.", thai, booked, "Your reference is AB12."),
    ) == [
        "<find:restaurant> <is:food=Thai> <run>",
        "try <cell:name> . <end>",
        "<find:restaurant> <is:date=2027-01-08> <is:people=2> <is:time=19:00> <reserve> <run>",
        "<book>",
        "<confirmed> your reference is <reference> . <end>",
    ]


@pytest.mark.parametrize(
    ("path", "sizes"),
    [("multiwoz", [8437, 1000, 1000]), ("multiwoz/official_format_2.1_dev.json.zip", [0, 999, 0])],
)
def test_one_reader_takes_both_releases(path, sizes):
    splits = read_splits(shared_data(path))
    assert [len(splits[name]) for name in ("train", "dev", "test")] == sizes
    assert all(exchanges(dialogue)[0].user for dialogue in splits["dev"].values())
