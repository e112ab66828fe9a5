import random
from collections import Counter

import pytest

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk_model.corpora.dialogue import Corpus, Turn
from graphtalk_model.corpora.multiwoz_files import exchanges, read_splits
from graphtalk_model.corpora.multiwoz_labels import Labeller
from graphtalk_model.corpora.multiwoz_wording import TABLES
from graphtalk_model.corpora.wording import Wording
from graphtalk_model.training.lessons.coaching import Coaching
from tests.core import world
from tests.support import shared_data


def labelled(goal, *turns):
    """Each turn is what the user said, and the slots that the beliefs then hold."""
    log = []
    for text, belief in turns:
        metadata = {domain: {"semi": slots, "book": {"booked": []}} for domain, slots in belief.items()}
        log += [{"text": text}, {"text": "Shall I book it?", "metadata": metadata}]
    found = Labeller(world.town(), world.LEXICON).turns({"goal": goal, "log": log})
    return [
        turn.move or [(r.table, *sorted(e.token(with_value=True) for e in r.edits)) for r in turn.requests]
        for turn in found
    ]


def test_labels_follow_the_users_words_where_the_beliefs_are_late_or_swapped():
    late = {"train": {"departure": "port isaac"}}
    assert labelled(
        {"train": {"info": {"destination": "port isaac", "arriveBy": "11:00"}, "book": {"people": "3"}}},
        ("I need a train to Port Isaac, arriving by 11:00.", late),
        ("Yes, for 3 people. How much is it?", late),
        ("Thanks, goodbye.", late),
    ) == [
        [("train", "<is:destination=Port Isaac>", "<max:arriveBy=11:00>")],
        [("train", "<ask:price>", "<is:people=3>", "<reserve>")],
        "leave",
    ]


def test_a_question_about_a_flag_is_not_a_constraint_and_a_turn_may_have_two_tables():
    wanted = {"hotel": {"parking": "yes"}}
    assert labelled(
        {"hotel": {"info": {"parking": "yes"}}, "restaurant": {"info": {"food": "thai"}}},
        ("I want a hotel with parking.", wanted),
        ("Does it have wifi? I also need Thai food.", wanted | {"restaurant": {"food": "thai"}}),
    ) == [
        [("hotel", "<like:type=hotel>", "<yes:parking>")],
        [("hotel", "<ask:internet>"), ("restaurant", "<is:food=Thai>")],
    ]


@pytest.mark.parametrize(
    ("path", "sizes"),
    [("multiwoz", [8437, 1000, 1000]), ("multiwoz/official_format_2.1_dev.json.zip", [0, 999, 0])],
)
def test_one_reader_takes_both_releases(path, sizes):
    splits = read_splits(shared_data(path))
    assert [len(splits[name]) for name in ("train", "dev", "test")] == sizes
    assert all(exchanges(dialogue)[0].user for dialogue in splits["dev"].values())


def test_synthesis_teaches_what_transcripts_lack():
    tables = {"restaurant": world.RESTAURANTS, "hotel": world.HOTELS, "train": world.TRAINS}
    kb = world.KnowledgeBase({name: world.table(text) for name, text in tables.items()})
    dialogue = [Turn("thai please", [Request("restaurant", (Symbol("is", "food", "Thai"),))], "Try Saffron Yard.")]
    corpus = Corpus(world.SCHEMA, kb, "", lambda _: [dialogue], wording=Wording(TABLES))
    teacher = Coaching(corpus, Catalog(corpus.schema, kb), Settings(), [], [])
    kinds = Counter(
        symbol.kind
        for seed in range(300)
        for lesson in teacher.synthetic_lessons(random.Random(seed))
        for symbol in lesson.target
    )
    rare = {"none", "nomore", "unlisted", "unavailable", "refused", "failed", "unknown", "lacks", "fallback", "more"}
    assert rare <= kinds.keys()
