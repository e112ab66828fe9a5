"""A few model-written lines in the format of each of the reader's corpora."""

import gzip
import io
import json
import lzma
import sqlite3
import tarfile
from contextlib import closing

FERRIES = "boat#port#seats\nmerle#oster#120\ntern#lyde#80\nskua#oster#45\n"
DATABASES = {
    "restaurant": [{"name": "mossy gate", "food": "greek", "area": "north", "pricerange": "cheap", "phone": "0100"}],
    "hotel": [{"name": "wren inn", "type": "guesthouse", "area": "north", "parking": "yes", "stars": "3"}],
    "attraction": [{"name": "salt museum", "type": "museum", "area": "west"}],
    "train": [{"trainID": "TR1", "departure": "oster", "destination": "lyde", "day": "friday", "leaveAt": "09:00"}],
}


def write_corpora(folder):
    question = {"sel": 0, "agg": 0, "conds": [[1, 0, "Oster"], [2, 1, 100]]}
    files = {
        "wikisql/questions.jsonl.xz": lines(
            {"table_id": "f-1", "question": "Which boat from Oster has more than 100 seats?", "sql": question},
            {"table_id": "f-1", "question": "Which boat is big and local?", "sql": question},
        ),
        "wikisql/tables.tar.xz": archive({"tables/f-1.html.csv": FERRIES.encode()}),
        "spider/databases.tar.xz": archive({"harbour/harbour.sqlite": database(folder / "harbour.sqlite")}),
        "spider/spider_train.json.gz": json.dumps(
            [
                spider(
                    "Name the two largest boats not at Lyde.",
                    "SELECT name FROM boat WHERE port != 'Lyde' ORDER BY seats DESC LIMIT 2",
                ),
                spider("Who owns each boat?", "SELECT a.name FROM boat AS a JOIN owner AS b ON a.name = b.boat"),
            ]
        ).encode(),
        "sgd_full/train.jsonl.xz": lines(*[salon_dialogue()] * 4),
        "restaurants8k/train_0.json.gz": json.dumps([table_request()]).encode(),
        "clinc150/data_oos_plus.json.gz": json.dumps(
            {
                "train": [["by all means", "yes"], ["where is good for lunch", "restaurant_suggestion"]],
                "oos_train": [["how deep do moles dig", "oos"]],
            }
        ).encode(),
        "multidogo/turn_level.tar.xz": archive(
            {"a/train.tsv": b"utterance\tintent\nok then\tconfirmation\nok but later\tconfirmation\nnah\trejection\n"}
        ),
        "dstc9/turns/OODtrain.tsv.gz": b"outOfDomain\tMay I bring a kite?\n",
        "multiwoz/data.json": json.dumps({"A.json": town_dialogue()}).encode(),
        "multiwoz/valListFile.txt": b"B.json",
        "multiwoz/testListFile.txt": b"C.json",
    } | {f"multiwoz/db/{name}_db.json": json.dumps(rows).encode() for name, rows in DATABASES.items()}  # fmt: skip
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pack = {"xz": lzma.compress, "gz": gzip.compress}.get(name.rpartition(".")[2], bytes)
        (folder / name).write_bytes(pack(data))
    return folder


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def archive(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return file.getvalue()


def database(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("create table boat (Name, Port, Seats)")
        connection.executemany("insert into boat values (?, ?, ?)", [("Merle", "Oster", 120), ("Tern", "Lyde", 80)])
        connection.commit()
    return file.read_bytes()


def spider(text, query):
    return {"db_id": "harbour", "query": query, "SpiderQuestion": text, "SpiderSynQuestion": text}


def salon_dialogue():
    def turn(speaker, text, act, slot, *values, **more):
        action = {"act": act, "slot": slot, "values": values, "canonical_values": values}
        state = {"active_intent": "FindProvider", "slot_values": {"city": ["Oster"]}}
        frame = {"service": "Services_1", "actions": [action], "slots": [], "state": state, **more}
        return {"speaker": speaker, "utterance": text, "frames": [frame]}

    found = [{"stylist_name": name, "city": "Oster", "phone_number": "0100"} for name in ("Snip", "Curl", "Fringe")]
    turns = [
        turn("USER", "A salon in Oster.", "INFORM", "city", "Oster"),
        turn("SYSTEM", "Try Snip.", "OFFER", "stylist_name", "Snip", service_results=found),
        turn("USER", "How do I ring them?", "REQUEST", "phone_number"),
    ]
    return {"services": ["Services_1"], "turns": turns}


def table_request():
    labels = [
        {"slot": "people", "valueSpan": {"endIndex": 4}},
        {"slot": "first_name", "valueSpan": {"startIndex": 12, "endIndex": 15}},
        {"slot": "last_name", "valueSpan": {"startIndex": 16, "endIndex": 20}},
    ]
    return {"userInput": {"text": "Five, under Ada Moss"}, "labels": labels, "context": {"requestedSlots": ["people"]}}


def town_dialogue():
    log = []
    for text, slots in (
        ("Something Greek and inexpensive.", {"food": "greek", "pricerange": "cheap"}),
        ("What is the phone number?", {"food": "greek", "pricerange": "cheap"}),
        ("Near the hotel, I mean.", {"food": "greek", "pricerange": "cheap", "area": "north"}),
    ):
        log += [{"text": text}, {"text": "Try Mossy Gate.", "metadata": {"restaurant": {"semi": slots, "book": {}}}}]
    return {"goal": {}, "log": log}
