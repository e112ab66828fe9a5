import asyncio
import gc
import gzip
import io
import weakref

import openpyxl
import pytest

from graphtalk_service import limits
from graphtalk_service.api import schemas
from graphtalk_service.service import Service
from graphtalk_service.settings import Settings
from tests.service.processes import Server, new_id, wait_until
from tests.service.talk import ASK, PHONE, menu, problem, quoted

NAMED = "I'm looking for the restaurant Saffron Kite."


@pytest.fixture
def kb(replicas):
    name = new_id()
    yield name
    replicas[1].http.delete(f"/kbs/{name}")


def test_an_upload_reaches_every_worker_by_its_next_turn(replicas, kb):
    for name, uploader in zip(("Saffron Kite", "Chez Zoë"), replicas, strict=True):
        uploaded = schemas.KbUpload.model_validate(uploader.put_csv(f"/kbs/{kb}", menu(name)).json())
        assert uploaded.tables["restaurant"].rows == 2
        assert [note for note in uploaded.notes if '"postcode"' in note]
        for running in replicas * 5:
            answer = running.say(new_id(), ASK, kb=kb)
            assert (answer["kb_version"], quoted(answer, "name")) == (uploaded.version, [name])


def test_turns_use_the_old_tables_while_a_large_upload_is_indexed(replicas, kb):
    first, second = replicas
    old = first.put_csv(f"/kbs/{kb}", menu("Saffron Kite")).json()["version"]
    assert second.say(new_id(), ASK, kb=kb)["kb_version"] == old
    others = "".join(f"Diner {number},Greek,south,cheap,0\n" for number in range(limits.AWAITED_KB_CELLS // 5))
    new = first.put_csv(f"/kbs/{kb}", menu("Chez Zoë", before=others)).json()["version"]

    assert quoted(second.say(new_id(), ASK, kb=kb), "name") == ["Saffron Kite"]
    wait_until(lambda: second.say(new_id(), ASK, kb=kb)["kb_version"] == new, "the new tables")
    assert quoted(second.say(new_id(), ASK, kb=kb), "name") == ["Chez Zoë"]


def test_a_replaced_kb_is_freed_without_waiting_for_the_collector(tmp_path):
    async def main():
        service = Service(Settings(model=("town",), store=f"sqlite://{tmp_path}/store.db"))
        engine, indexes = await service.models.engine(None), []
        for name in ("Saffron Kite", "Chez Zoë", "Amber Wok"):
            found = await service.knowledge.put("default", menu(name).encode(), "text/csv", "restaurant")
            indexes.append(weakref.ref((await found.catalog(engine)).tables["restaurant"]))
        await service.close()
        return [index() is not None for index in indexes]

    gc.disable()
    try:
        assert asyncio.run(main()) == [False, False, True]
    finally:
        gc.enable()


def test_a_session_follows_its_row_through_an_update(replicas, kb, session):
    first, second = replicas
    first.put_csv(f"/kbs/{kb}", menu("Saffron Kite"))
    first.say(session, NAMED, kb=kb)
    inserted = "Amber Wok,Thai,north,cheap,01632 960777\n"
    second.put_csv(f"/kbs/{kb}", menu("Saffron Kite", "01632 960555", before=inserted))

    answer = first.say(session, PHONE)
    assert [(e["text"], e["row"]) for e in answer["entities"] if e["column"] == "phone"] == [("01632 960555", 1)]
    assert "new session" in problem(first.turn(session, PHONE, kb="default"), 409)
    second.put_csv(f"/kbs/{kb}", menu("Amber Wok"))
    assert "960555" not in first.say(session, PHONE)["response"]


@pytest.mark.parametrize(
    ("body", "media_type", "cause"),
    [
        ("", "text/csv", "no table"),
        ("colour,size\nred,3\n", "text/csv", '"name"'),
        ('{"restaurant": [', "application/json", "The body"),
        ("name\nA\n", "image/png", "image/png"),
    ],
)
def test_a_bad_upload_leaves_the_old_kb_in_place(replicas, kb, body, media_type, cause):
    first, second = replicas
    version = first.put_csv(f"/kbs/{kb}", menu("Saffron Kite")).json()["version"]
    assert cause in problem(first.put_csv(f"/kbs/{kb}", body, **{"Content-Type": media_type}), 422)
    assert second.say(new_id(), ASK, kb=kb)["kb_version"] == version


def test_kbs_are_listed_read_back_and_deleted_everywhere(replicas, kb, session):
    first, second = replicas
    version = first.put_csv(f"/kbs/{kb}", menu("Saffron Kite")).json()["version"]
    second.say(session, NAMED, kb=kb)
    listed = schemas.KbList.model_validate(second.http.get("/kbs").json()).kbs
    assert listed[0].name == "default"
    assert [found.version for found in listed if found.name == kb] == [version]
    tables = second.http.get(f"/kbs/{kb}").json()["tables"]
    assert tables["restaurant"][0]["name"] == "Saffron Kite"
    assert first.http.put(f"/kbs/{kb}", json=tables).json()["version"] == version

    assert first.http.delete(f"/kbs/{kb}").status_code == 204
    for gone in (second.http.get(f"/kbs/{kb}"), second.http.delete(f"/kbs/{kb}"), second.turn(session, PHONE)):
        assert kb in problem(gone, 404)
    first.http.put(f"/kbs/{kb}", json=tables)
    assert quoted(second.say(session, PHONE), "phone") == ["01632 960001"]


def test_a_session_s_own_tables_are_seen_by_it_alone_and_go_with_it(replicas, session):
    first, second = replicas
    shared = second.say(new_id(), ASK)["kb_version"]
    own = first.put_csv(f"/sessions/{session}/kb", menu("Saffron Kite", "01632 960002")).json()["version"]
    problem(first.put_csv(f"/sessions/{session}/kb", "colour\nred\n"), 422)

    answer = second.say(session, ASK)
    assert (answer["turn"], answer["kb_version"], quoted(answer, "name")) == (1, own, ["Saffron Kite"])
    assert second.http.get(f"/sessions/{session}/kb").json()["version"] == own
    stranger = second.say(new_id(), NAMED)
    assert (stranger["kb_version"], "Saffron Kite" in quoted(stranger, "name")) == (shared, False)
    assert own not in second.http.get("/kbs").text
    first.http.delete(f"/sessions/{session}")
    problem(second.http.get(f"/sessions/{session}/kb"), 404)
    assert second.say(session, ASK)["kb_version"] == shared


def test_a_refused_upload_creates_no_session(server, session):
    packed = gzip.compress(("name,food,note\n" + f"A,Thai,{'x' * 1000}\n" * 9000).encode())
    assert "unpack" in problem(server.put_csv(f"/sessions/{session}/kb", packed), 413)
    problem(server.http.get(f"/sessions/{session}"), 404)


def test_a_workbook_can_be_uploaded(server, session):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.title = "restaurant"
    for line in menu("Saffron Kite").splitlines():
        workbook.active.append(line.split(","))
    workbook.save(file)
    assert server.http.put(f"/sessions/{session}/kb", content=file.getvalue()).status_code == 200
    assert quoted(server.say(session, ASK), "name") == ["Saffron Kite"]


def test_the_default_is_the_newer_of_the_flag_and_an_upload(tmp_path):
    def offered(running):
        return quoted(running.say(new_id(), ASK), "name")

    def yours(name):
        return menu(name).replace("name,", "Venue Title,", 1)

    for file, name in (("old.csv", "Saffron Kite"), ("new.csv", "Amber Wok")):
        (tmp_path / file).write_text(yours(name), encoding="utf-8")
    renamed = ("--model", "dstc2", "--map", "Venue Title=name")
    with Server(tmp_path, "--kb", "old.csv", *renamed) as first:
        assert offered(first) == ["Saffron Kite"]
        problem(first.http.delete("/kbs/default"), 409)
        assert first.put_csv("/kbs/default", yours("Chez Zoë")).status_code == 200
        assert offered(first) == ["Chez Zoë"]
    with Server(tmp_path, "--kb", "old.csv", *renamed) as same, Server(tmp_path, "--kb", "new.csv", *renamed) as newer:
        assert (offered(same), offered(newer)) == (["Chez Zoë"], ["Amber Wok"])
        same.put_csv("/kbs/default", menu("Jade Lantern"))
        assert offered(same) == offered(newer) == ["Jade Lantern"]
        assert same.http.delete("/kbs/default").status_code == 204
        assert (offered(same), offered(newer)) == (["Saffron Kite"], ["Amber Wok"])
