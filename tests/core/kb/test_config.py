import pytest

from graphtalk.cli import main
from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import find_config, parse_config
from graphtalk.kb.schema import Kind
from tests.core.kb.making import BIKES, catalog


def test_settings_override_what_is_inferred():
    config = """
confirm = false
[aliases]
"Mountain bike" = ["mtb"]
[tables.Bikes]
key = "code"
label = "bicycle"
rank_by = ""
most_people = 2
booking = ["date", "time", "name"]
levels = { Make = ["Vant", "Orlo"] }
labels = { "weight kg" = ["heft", "mass"] }
"""
    found = catalog(config, bikes=BIKES)
    schema = found.tables["bikes"].schema
    assert (schema.key, schema.plural, schema.rank_by, schema.most_people) == ("Code", "bicycles", None, 2)
    assert [detail.kind for detail in schema.details] == ["date", "time", "name"]
    assert (schema.column("Make").kind, schema.column("Weight (kg)").label) == (Kind.SCALE, "heft")
    assert [link.value for link in found.linker.link(["mtb"])] == ["Mountain bike"]
    assert found.config.confirm is False


def test_a_schema_file_for_train_loads():
    config = """
format = 1
[tables.bikes]
called = ["cycle", "push bike"]
searched = ["Make", "Price"]
needed = ["Make"]
booking = ["date", "end_date", "helmets"]
kinds = { Price = "text", Grade = "number" }
says = { Electric = ["has a motor", "has no motor"] }
"""
    schema = catalog(config, bikes=BIKES).tables["bikes"].schema
    assert (schema.label, schema.labels, schema.column("Make").needed) == ("cycle", ("push bike",), "Make")
    assert [(d.name, d.kind) for d in schema.details] == [("date", "date"), ("nights", "nights"), ("helmets", "people")]
    assert (schema.column("Price").kind, schema.column("Electric").says[1]) == (Kind.TEXT, "has no motor")


def test_an_ignored_column_is_gone():
    found = catalog('[tables.bikes]\nignored = ["Make", "Model"]', bikes=BIKES)
    bikes = found.tables["bikes"]
    assert not {"Make", "Model"} & {*bikes.rows[0], *bikes.columns, bikes.schema.key}
    assert found.linker.link(["orlo", "signalman"]) == []
    assert found.linker.rows_named("bikes", "Zip Three") == ([], [])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("\nconfrim = true", 'line 2: there is no setting "confrim". Did you mean "confirm"?'),
        ('confirm = "yes"', "line 1: confirm has the wrong form. Write it as in confirm = true."),
        ("[tables.bikes]\nconfirm = true", "line 2: .* Move it above"),
        ("\n\n[tables.bike]", 'line 3: there is no table "bike". Did you mean "bikes"?'),
        ('[tables.bikes]\nkey = "Code"\nignored = [\n "Make",\n "Salary",\n]', 'line 5: bikes has no column "Salary"'),
        ('[tables.bikes.kinds]\nMake = "text"\nPrice = "money"', 'line 3: there is no kind "money"'),
        ('[tables.bikes.labels]\nMake = ["brand"]\nPrice = 3', "line 3: labels.Price has the wrong form"),
        ('[tables.bikes]\nignored = ["Code"]\nkey = "Code"', 'line 3: "Code" is ignored'),
        ('[aliases]\nOrlo = ["o"]\nBMX = ["b"]', 'line 3: no table has the value "BMX"'),
        ("\n[tables.bikes\n", "line 2: Expected ']'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(config, message):
    with pytest.raises(InputError, match=f"^graphtalk.toml, {message}"):
        catalog(config, bikes=BIKES)


def test_the_digest_follows_the_settings_and_not_the_comments():
    digests = [parse_config(text).digest for text in ("confirm = true", "# ours\nconfirm=true", "confirm = false")]
    assert digests[0] == digests[1] != digests[2]


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "bikes.tsv").write_text(BIKES.strip().replace("|", "\t"), encoding="utf-8")
    (tmp_path / "Restaurants.csv").write_text("Restaurant Name,Cuisine,Price\nLuigi's,Italian,$\nKoh,Thai,$$\n")
    (tmp_path / "faq.csv").write_text("Question,Answer\nDo you deliver?,Yes.\n")
    return tmp_path


def test_init_loads_back_to_the_same_schemas_and_overwrites_nothing(shop, capsys):
    assert main(["kb", "init", str(shop)]) == 0
    written = (shop / "graphtalk.toml").read_text(encoding="utf-8")
    kb = load_kb(shop)
    inferred, configured = ([i.schema for i in Catalog(kb, c).tables.values()] for c in (None, find_config(shop)))
    assert configured == inferred
    assert 'Price = "quantity"' in written
    assert main(["kb", "init", str(shop / "bikes.tsv")]) == 2
    assert "already exists" in capsys.readouterr().err
    assert (shop / "graphtalk.toml").read_text(encoding="utf-8") == written


def test_one_file_of_a_folder_takes_its_part_of_the_configuration(shop):
    (shop / "graphtalk.toml").write_text('[tables.bikes]\nkey = "Code"\n[tables.restaurants]\nbooking = []')
    file = shop / "bikes.tsv"
    assert Catalog(load_kb(file), find_config(file)).tables["bikes"].schema.key == "Code"


def test_check_shows_how_each_column_was_understood(shop, capsys):
    assert main(["kb", "check", str(shop)]) == 0
    assert {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()} >= {
        "bikes: bikes, named by Model; offered from the highest Avg Rating down; not booked",
        'Weight (kg) a quantity in kg, called "weight"',
        "Tier a scale (budget < mid-range < premium < luxury)",
        "faq: a FAQ, with 1 answer",
    }


def test_check_gives_the_line_of_an_unknown_template(shop, capsys):
    (shop / "graphtalk.toml").write_text('[wording]\ngreting = "Hi"')
    assert main(["kb", "check", str(shop)]) == 2
    assert 'line 2: [wording] has no template "greting"' in capsys.readouterr().err
