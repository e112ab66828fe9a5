import json

import pytest

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table, load_kb
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config, load_config, parse_config
from graphtalk.kb.config_writer import write_config
from graphtalk_model.labelling.transcripts.desk_config import learnt_config
from graphtalk_model.labelling.transcripts.headers import columns_of
from graphtalk_model.labelling.transcripts.report import findings
from graphtalk_model.labelling.transcripts.study import study
from tests.model.labelling.transcripts.conftest import CHATS, TABLE
from tests.support import ROOT, shared_data


def parts(table):
    return {
        "key": table.key,
        "searched": {column.name for column in table.columns if column.searched},
        "needed": {column.name for column in table.columns if column.needed},
        "booking": [column.name for column in table.details],
    }


def test_each_column_gets_the_part_that_the_transcripts_give_it(workshops):
    [table] = workshops.schema.tables
    searched = {"district", "speciality", "offers_pickup"}
    assert parts(table) == {"key": "name", "searched": searched, "needed": {"district"}, "booking": ["date", "time"]}
    assert table.label == "workshop"
    assert workshops.schema.aliases == {"Saint Orrin": ("st o",)}


def test_the_naming_column_is_found_under_any_header_and_in_any_place():
    rows = [{"Street": row["Address"], "Where": row["District"], "Who": row["Name"]} for row in own_rows()]
    kb = KnowledgeBase({"Sheet (1)": Table(list(rows[0]), rows), "staff": Table(["name"], [{"name": "Ulla Quist"}])})
    found = study(CHATS, kb)
    assert [(table.key, parts(table)["searched"]) for table in found.schema.tables] == [("who", {"where"})]
    assert "seldom names its rows: staff" in findings(found)


def own_rows():
    return load_kb(TABLE).tables["workshops"].rows


@pytest.mark.parametrize(
    ("header", "cells", "kind", "says"),
    [
        ("Rent", ["2,800", "$950"], "number", None),
        ("Zip", ["94110", "94701"], "text", None),
        ("Contact", ["01632960100", "5550101234"], "text", None),
        ("Opens", ["9:00", "10:30"], "time", None),
        ("is_unisex", ["yes", "no"], "flag", ("is unisex", "is not unisex")),
        ("Pets Allowed", ["yes"], "flag", ("allows pets", "does not allow pets")),
        ("servesAlcohol", ["yes", "no"], "flag", ("serves alcohol", "does not serve alcohol")),
        ("good_for_kids", ["no"], "flag", ("is good for kids", "is not good for kids")),
        ("Parking?", ["yes", "no"], "flag", ("has parking", "does not have parking")),
    ],
)
def test_a_header_and_its_cells_give_a_kind_and_a_phrase(header, cells, kind, says):
    [column] = columns_of(Table([header], [{header: cell} for cell in cells]))
    assert (column.kind, column.says) == (kind, says)


def test_the_report_lists_values_that_the_table_lacks_and_no_customer(workshops):
    assert "  Pellham (10)\n" in findings(workshops)


def test_dev_dialogues_are_not_trained_on_and_added_ones_only_are(tmp_path):
    messages = [{"role": "user", "content": "One in Tollgate"}, {"role": "assistant", "content": "Try Brass Valve."}]
    (tmp_path / "more.jsonl").write_text(json.dumps({"id": "added", "messages": messages}))
    found = study(CHATS, load_kb(TABLE), extra=[tmp_path / "more.jsonl"])
    train, dev = ({transcript.id for transcript in found.transcripts[split]} for split in ("train", "dev"))
    assert (len(train), len(dev), train & dev, "added" in train) == (91, 10, set(), True)


def corrected(tmp_path, text):
    (tmp_path / "schema.toml").write_text(text)
    return study(CHATS, load_kb(TABLE), load_config(tmp_path / "schema.toml"))


def test_a_schema_file_overrules_what_was_inferred(tmp_path):
    found = corrected(
        tmp_path,
        """
        [aliases]
        tollgate = ["the old gate"]
        [tables.Workshops]
        called = ["bike shop"]
        searched = ["District", "hourly rate"]
        needed = []
        ignored = ["Address"]
        rank_by = "Hourly Rate"
        booking = ["date", "bikes"]
        labels = { District = ["quarter"] }
        says = { "Offers Pickup" = ["collects bikes", "does not collect bikes"] }
        """,
    )
    [table] = found.schema.tables
    searched = {"district", "hourly_rate"}
    assert parts(table) == {"key": "name", "searched": searched, "needed": set(), "booking": ["bikes", "date"]}
    assert (table.label, table.rank_by, table.slot("address")) == ("bike shop", "hourly_rate", None)
    assert (table.slot("district").label, table.slot("offers_pickup").says[0]) == ("quarter", "collects bikes")
    assert found.reader.message("near the old gate").units[1].links == {"workshops.district": "Tollgate"}


def test_the_file_that_kb_init_writes_is_accepted_with_the_settings_of_desk(tmp_path):
    text = write_config(Catalog(load_kb(TABLE))).replace("# confirm", "confirm").replace("# greeting", "greeting")
    text = text.replace("# booking", "booking").replace('label = "workshop"', 'label = "garage"')
    [table] = corrected(tmp_path, text).schema.tables
    assert (table.label, table.slot("hourly_rate").kind) == ("garage", "number")
    assert parts(table)["booking"] == ["date", "time"]


def test_the_documented_schema_file_is_accepted(tmp_path):
    page = (ROOT / "docs/own-data.md").read_text()
    [table] = corrected(tmp_path, page.split("```toml")[1].split("```")[0]).schema.tables
    assert parts(table)["booking"] == ["bikes", "date", "time"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[tables", "schema.toml, line 1: Expected"),
        ("[tables.shops]", 'no table "shops". Use one of: workshops'),
        ("[tables.workshops]\nsearch = []", 'line 2: there is no setting "search"'),
        ('[tables.workshops]\nsearched = ["Town"]', 'no column "Town". Use one of: Name, District'),
        ('[tables.workshops]\nrank_by = "Phone"', "number column in use: hourly_rate"),
        ('[tables.workshops]\ncalled = ["(a|b"]', "called"),
        ('[aliases]\nAtlantis = ["A"]', 'no table has the value "Atlantis"'),
    ],
)
def test_a_mistake_in_a_schema_file_is_named(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        corrected(tmp_path, text)


def test_files_that_do_not_belong_together_are_refused():
    with pytest.raises(InputError, match="name no row of pets"):
        study(CHATS, KnowledgeBase({"pets": Table(["name"], [{"name": "Rexford"}])}))


def test_a_model_that_starts_from_nothing_is_refused_too_few_dialogues(tmp_path):
    (tmp_path / "few.jsonl").write_text("".join(CHATS.read_text().splitlines(keepends=True)[:5]))
    with pytest.raises(InputError, match="has 5 dialogues"):
        study(tmp_path / "few.jsonl", load_kb(TABLE))


def test_what_is_learnt_goes_under_the_owners_own_settings():
    own = parse_config('[aliases]\n"saint orrin" = ["the cathedral"]\n[tables.Workshops]\nbooking = []  # by phone\n')
    text = learnt_config(study(CHATS, load_kb(TABLE), desk_config=own), own)
    config = parse_config(text)
    [table] = config.tables.values()
    assert "# by phone" in text
    assert config.aliases == {"saint orrin": ("the cathedral", "st o")}
    assert (table.key, table.needed, table.booking) == ("Name", ("District",), ())


@pytest.mark.parametrize("signed", ["Hello, this is Marisol.", "marisol here.", "thanks, marisol."])
def test_a_regular_customers_name_does_not_become_an_alias(signed, tmp_path):
    def aliases(text):
        messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Try The Tandem Shed."}]
        (tmp_path / "chats.jsonl").write_text((json.dumps({"messages": messages}) + "\n") * 8 + CHATS.read_text())
        return study(tmp_path / "chats.jsonl", load_kb(TABLE), desk_config=Config()).schema.aliases

    assert "marisol" in aliases("One in Marisol?")["Tollgate"]
    assert "marisol" not in str(aliases(signed))


def test_real_transcripts_give_their_services_own_schema():
    folder = shared_data("sgd/apartments")
    [table] = study(folder / "test.jsonl", load_kb(folder / "table.csv")).schema.tables
    assert parts(table) == {
        "key": "property_name",
        "searched": {"area", "number_of_beds", "number_of_baths", "furnished", "pets_allowed"},
        "needed": {"area", "number_of_beds"},
        "booking": ["date"],
    }
