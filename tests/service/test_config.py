"""A KB's own configuration, on two replicas of `desk`."""

import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from graphtalk.kb import read_kb
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import parse_config
from graphtalk_service.api.routes.config import KbSchema
from tests.service.processes import Redis, Server, wait_until
from tests.service.talk import problem, quoted

DOCTORS = """Name,Speciality,Room,Salary,Notes
Dr Amara Okafor,Dermatology,12,"£91,234",Retiring
Dr Wei Liang,Cardiology,7,"£95,678",Part time
"""
CONFIG = """# Elm Street
[tables.doctors]
ignored = ["Salary"]  # payroll only

[wording]
greeting = "Hello, this is Elm Street Surgery."
"""
WINES = "Wine,Country,Price,Cost\nOld Vine,Spain,£12,£4.37\nHill Top,Chile,£9,£3.21\nSea Mist,Spain,£15,£5.55\n"


def put(server, path, text=WINES, table="wines"):
    return server.http.put(path, params={"table": table}, content=text, headers={"Content-Type": "text/csv"})


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


@pytest.fixture(scope="module")
def surgery(tmp_path_factory):
    """A folder, and a Redis."""
    folder = tmp_path_factory.mktemp("surgery")
    (folder / "doctors.csv").write_text(DOCTORS)
    (folder / "graphtalk.toml").write_text(CONFIG)
    with Redis(folder) as store:
        yield folder, store


@pytest.fixture(scope="module")
def pair(surgery):
    folder, store = surgery
    flags = ("--kb", "doctors.csv", "--store", store.url, "--model", "desk")
    with Server(folder, *flags) as first, Server(folder, *flags) as second:
        yield first, second


@pytest.fixture(params=["shared", "own"])
def wines(request, pair, session):
    """The path of a table that `session` talks about, and the tables' own path."""
    if request.param == "shared":
        ok(put(pair[0], f"/kbs/{session}"))
        pair[1].say(session, "hello", kb=session)
        return f"/kbs/{session}", f"/kbs/{session}"
    ok(put(pair[0], f"/sessions/{session}/kb"))
    pair[1].say(session, "hello")
    return f"/sessions/{session}", f"/sessions/{session}/kb"


def test_a_configuration_reaches_the_other_replica_and_a_bad_one_changes_nothing(pair, wines, session):
    (first, second), path = pair, f"{wines[0]}/config"
    text = '[wording]\ngreeting = "Cheers!"\n'
    ok(first.http.put(path, content=text))
    for bad, cause in [
        ('\n[wording]\ngreeting = "{secret}"', "line 3"),
        ('[tables.wines]\nignored = ["Margin"]', 'line 2: wines has no column "Margin"'),
        ("[tables.wine]", 'there is no table "wine"'),
        ("[tables.wines]\n[tables.Wines]", "set twice"),
        ('[aliases]\nPeru = ["x"]', 'no table has the value "Peru"'),
        ('[[faq]]\nquestion = "a"\nanswer = "b"\n[[faq]]\nquestion = "c"', "line 4"),
        ("[wording", "line 1"),
    ]:
        assert cause in problem(first.http.put(path, content=bad), 422)
    problem(first.http.put(path, content="#" * (2**18 + 1)), 413)
    for patch in ('{"faq": [null]}', '{"confirm": "\\ud800"}', '{"tables": 3}', '{"wording": {"greeting": {"a": 1}}}'):
        problem(first.http.patch(path, content=patch, headers={"Content-Type": "application/merge-patch+json"}), 422)
    assert second.say(session, "hello")["response"] == "Cheers!"
    assert second.http.get(path).text == text
    assert second.http.delete(path).status_code == 204
    assert "Elm Street" in first.say(session, "hello")["response"]


def test_an_alias_a_label_and_a_faq_mend_the_next_turn(pair, wines, session):
    (first, second), path = pair, f"{wines[0]}/config"
    mends = [
        ("aliases", {"value": "spain", "alias": "Iberia"}, "Any wines from Iberia?", "Sea Mist"),
        ("labels", {"table": "wines", "column": "Country", "label": "terroir"}, "The terroir of Hill Top?", "Chile"),
        ("faq", {"question": "Can I park?", "answer": 'Yes: "{free}"\n[a]'}, "where can i park", '"{free}"\n[a]'),
    ]
    for kind, body, message, answer in mends:
        ok(first.http.post(f"{path}/{kind}", json=body))
        second.say(session, "start again")
        assert answer in second.say(session, message)["response"]
    assert "# payroll only" in second.http.get(path).text
    assert "Use one of: Wine" in problem(first.http.post(f"{path}/labels", json=mends[1][1] | {"column": "x"}), 422)


def test_edits_at_once_on_two_replicas_are_all_kept(pair, wines):
    def add(number):
        ok(pair[number % 2].http.post(f"{wines[0]}/config/aliases", json={"value": "Chile", "alias": f"c{number}"}))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(8)))
    aliases = tomllib.loads(pair[0].http.get(f"{wines[0]}/config").text)["aliases"]
    assert sorted(aliases["Chile"]) == [f"c{number}" for number in range(8)]


def test_an_ignored_column_stays_ignored_whatever_is_uploaded(pair, wines, session):
    (first, second), (base, tables) = pair, wines
    patch = {"tables": {"wines": {"ignored": ["Cost"], "kinds": {"Country": "list"}}}, "aliases": {"Chile": ["Andes"]}}
    ok(first.http.patch(f"{base}/config", json=patch))
    for text, name in ((WINES, "wines"), ("Wine,Cost\nOld Vine,£4.37\n", "wines"), (WINES, "wines-2027")):
        ok(put(first, tables, text, name))
        assert "4.37" not in second.turn(session, "What is the cost of Old Vine?", explain=True).text
        assert "4.37" not in second.http.get(f"{base}/schema").text
        ok(second.http.post(f"{base}/config/faq", json={"question": "Open?", "answer": "Daily."}))


def test_a_shared_kb_refuses_a_renamed_ignored_column_and_is_deleted_with_its_configuration(pair, session):
    first, path = pair[0], f"/kbs/{session}"
    problem(first.http.put(f"{path}/config", content=""), 404)
    ok(put(first, path))
    ok(first.http.put(f"{path}/config", content='tables.wines.ignored = ["Cost"]'))
    assert '"Paid" is new' in problem(put(first, path, WINES.replace("Cost", "Paid")), 422)
    first.http.delete(path)
    ok(put(first, path))
    assert pair[1].http.get(f"{path}/config").text == CONFIG


def test_the_schema_and_the_download_hold_what_is_in_force(pair, wines, session):
    first, base = pair[0], wines[0]
    ok(first.http.patch(f"{base}/config", json={"tables": {"Wines": {"ignored": ["Cost"], "booking": ["name"]}}}))
    schema = ok(first.http.get(f"{base}/schema"))
    [table] = KbSchema.model_validate(schema).tables
    assert (table.rows, table.key, table.booking) == (3, "Wine", ["name"])
    assert [(each.kind, each.ignored, each.examples) for each in table.columns[2:]] == [
        ("quantity", False, ["£12", "£9", "£15"]),
        ("text", True, []),
    ]
    assert "Show me some wines" in schema["openers"]
    ok(first.http.put(f"{base}/config", content=first.http.get(f"{base}/config?inferred=true").text))
    assert ok(first.http.get(f"{base}/schema"))["tables"] == [schema["tables"][0] | {"name": "wines"}]


def test_what_is_downloaded_or_published_fits_its_tables_whatever_was_inherited(pair, session):
    first, path = pair[0], f"/kbs/{session}"
    more = {"aliases": {"Cardiology": ["heart"], "Dermatology": ["skin"]}, "tables": {"doctors": {"key": "Room"}}}
    ok(first.http.patch("/kbs/default/config", json=more))
    locums = "Name,Speciality\nDr Ines Sousa,Cardiology\nDr Tom Hale,Oncology\n"
    ok(put(first, f"/sessions/{session}/kb", locums, "doctors"))
    first.http.delete("/kbs/default/config")
    ok(put(first, path, locums, "doctors"))
    for source in (f"/sessions/{session}/config?inferred=true", f"/console/merged-config?session_id={session}"):
        text = first.http.get(source).text
        assert tomllib.loads(text)["aliases"] == {"Cardiology": ["heart"]}
        Catalog(read_kb(locums.encode(), "text/csv", "doctors"), parse_config(text))
        ok(first.http.put(f"{path}/config", content=text))


@pytest.mark.parametrize("table", ["wines", "Wine list 2028"])
def test_publishing_keeps_a_kbs_wording_and_what_it_hides_even_from_a_renamed_sheet(pair, session, table):
    first, path = pair[0], f"/kbs/{session}"
    ok(put(first, path))
    theirs = {"tables": {"WINES": {"ignored": ["Cost"]}}, "wording": {"greeting": "Cheers!"}}
    ok(first.http.patch(f"{path}/config", json=theirs))
    ok(put(first, f"/sessions/{session}/kb", table=table))
    ok(first.http.patch(f"/sessions/{session}/config", json={"tables": {table: {"label": "bottle"}}}))
    merged = first.http.get("/console/merged-config", params={"session_id": session, "kb": session}).text
    ok(put(first, path, table=table))
    ok(first.http.put(f"{path}/config", content=merged))
    [shown] = ok(first.http.get(f"{path}/schema"))["tables"]
    assert (shown["label"], [each["header"] for each in shown["columns"] if each["ignored"]]) == ("bottle", ["Cost"])
    assert first.say(f"{session}-hello", "hello", kb=session)["response"] == "Cheers!"


def test_the_default_keeps_its_edits_through_a_lost_store_and_a_restart_with_a_new_file(pair, surgery, session):
    (first, second), (folder, store), path = pair, surgery, "/kbs/default/config"
    receipt = ok(first.http.put(path, content=CONFIG.replace("Salary", "Notes")))
    assert "Salary stays ignored" in receipt["notes"][0]
    ok(first.http.post(f"{path}/faq", json={"question": "Can I park?", "answer": "Behind the surgery."}))
    ok(put(second, f"/sessions/{session}-own/kb", DOCTORS, "doctors"))
    assert "Retiring" not in first.turn(f"{session}-own", "Tell me about Dr Amara Okafor").text

    with redis.Redis.from_url(store.url) as client:
        client.flushall()
    told = second.say(session, "Tell me about Dr Amara Okafor")
    assert (quoted(told, "Room"), quoted(told, "Notes"), quoted(told, "Salary")) == (["12"], [], [])

    (folder / "new.toml").write_text(CONFIG.replace("Hello", "Welcome"))
    with Server(folder, "--kb", "doctors.csv", "--config", "new.toml", "--store", store.url) as restarted:
        wait_until(lambda: "Notes" in restarted.http.get(path).text, "the restored configuration")
        assert restarted.say(session, "hello")["response"] == "Welcome, this is Elm Street Surgery."
        assert restarted.say(session, "Can I park?")["response"] == "Behind the surgery."
    first.http.delete(path)
    assert second.http.get(path).text == CONFIG
