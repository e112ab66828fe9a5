"""A toy corpus in a domain that no code knows: fictional barbers, with model-written chats."""

import random
from argparse import Namespace

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.training.g_duha.corpus import from_transcripts

COLUMNS = (Column("name"), Column("city", searched=True), Column("phone"), Column("address"))
SCHEMA = Schema((TableSchema("barber", "name", COLUMNS, (Column("time", "time", needed="time"),)),))
ROWS = [
    {"name": name, "city": city, "phone": f"555-010-{1000 + at}", "address": f"{at + 11} Quince Row"}
    for at, (name, city) in enumerate(
        [("Fade Away", "Oakby"), ("Shear Luck", "Oakby"), ("Mane Street", "Elmton"), ("Clip Joint", "Ashwick")]
    )
]
KB = KnowledgeBase({"barber": Table([column.name for column in COLUMNS], ROWS)})


def transcript(number):
    chance = random.Random(number)
    row = chance.choice(ROWS)
    texts = [f"Find me a barber in {row['city']}.", f"I suggest {row['name']}."]
    if asked := chance.choice(["phone", "address", None]):
        texts += [f"What is their {asked}?", f"The {asked} is {row[asked]}."]
    if chance.random() < 0.5:
        texts += [f"Book it for {chance.choice(['10:30', '15:00'])}.", f"Done, your reference is QX{number:04}ZP."]
    texts += ["Thanks, from Zebedee." if number == 1 else "Thanks a lot.", "Goodbye."]
    return Transcript(str(number), [(("user", "assistant")[at % 2], text) for at, text in enumerate(texts)])


def corpus(size=110):
    return from_transcripts([transcript(number) for number in range(size)], SCHEMA, KB, "model-written")


def arguments(out, preset="g-duha", epochs=1, changes=()):
    small = ["hidden=48", "embedding=20", "layers=1", "dropout=0", "learning_rate=0.005", *changes]
    fixed = {"device": "cpu", "seed": 1, "kb": None, "vectors": None, "minutes": None}
    return Namespace(out=out, preset=preset, epochs=epochs, set=small, **fixed)
