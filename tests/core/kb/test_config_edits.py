import tomllib

import pytest

from graphtalk.kb.config_edits import add_alias, add_faq, add_label, patch_config, rebase_config
from graphtalk.kb.config_writer import write_config
from tests.core.kb.making import BIKES, catalog

HOSTILE = 'a "b" \\ \'\'\' """\n[tables.x]\n# é \x7f \x1b \t {x}'
LAYOUTS = [
    '# mine\n[tables.bikes]\nkey = "Code"\n[aliases]\nOrlo = ["o"]\n[[faq]]\nquestion = "q"\nanswer = "a"',
    '# mine\ntables.bikes.key = "Code"\naliases.Orlo = ["o"]\nfaq = [{ question = "q", answer = "a" }]\n[wording]\n',
    '# mine\ntables = { bikes = { key = "Code" } }\naliases = { Orlo = ["o"] }\nfaq = [{question="q",answer="a"}]',
    '[[faq]]\nquestion = "q"\nanswer = "a"\n[tables.bikes.kinds]\n[aliases]\nOrlo = [\n"o", # mine\n]\n'
    '[tables.bikes]\nkey = "Code"\n',
]


@pytest.mark.parametrize("text", LAYOUTS)
def test_edits_keep_comments_and_text_stays_text_in_any_layout(text):
    text = add_faq(add_faq(add_alias(text, "orlo", HOSTILE), HOSTILE, HOSTILE), "Q", "b")
    text = add_label(text, catalog(text, bikes=BIKES), "Bikes", "weight kg", "heft")
    patch = {"confirm": False, "tables": {"Bikes": {"key": None, "ignored": ["Make"]}, "b": {"label": "c"}}}
    text = patch_config(text, patch)
    found = tomllib.loads(text)
    assert "# mine" in text
    assert (found["confirm"], found["aliases"]) == (False, {"Orlo": ["o", HOSTILE]})
    assert found["faq"] == [{"question": HOSTILE, "answer": HOSTILE}, {"question": "Q", "answer": "b"}]
    bikes = {key: value for key, value in found["tables"]["bikes"].items() if value}
    assert bikes == {"ignored": ["Make"], "labels": {"Weight (kg)": ["weight", "heft"]}}
    assert found["tables"]["b"] == {"label": "c"}


def test_a_changed_base_is_merged_with_the_edits_made_since():
    old = '[aliases]\nOrlo = ["a", "b"]\n[wording]\ngreeting = "1"\ngoodbye = "1"\n'
    ours = patch_config(add_alias(old, "Orlo", "c"), {"wording": {"greeting": "2", "thanks": "2"}})
    new = 'confirm = false\n[aliases]\nOrlo = ["b", "d"]\n[wording]\ngreeting = "3"\n'
    assert tomllib.loads(rebase_config(ours, old, new)) == {
        "confirm": False,
        "aliases": {"Orlo": ["b", "c", "d"]},
        "wording": {"greeting": "3", "thanks": "2"},
    }


def test_the_written_file_holds_all_that_is_in_force():
    bikes = {
        "ignored": ["Tier"],
        "needed": ["Make"],
        "called": ["cycle", "ride"],
        "most_people": 3,
        "booking": ["name"],
    }
    bikes |= {"says": {"Electric": ["hums", "is silent"]}, "wording": {"no_match": "None."}}
    patch = {"confirm": False, "tables": {"bikes": bikes}, "aliases": {"Orlo": [HOSTILE]}, "wording": {"thanks": "Ta"}}
    before = catalog(add_faq(patch_config("", patch), "Why?", HOSTILE), bikes=BIKES)
    after = catalog(write_config(before), bikes=BIKES)
    assert after.tables["bikes"].schema == before.tables["bikes"].schema
    assert (after.config.confirm, after.config.aliases) == (False, {"Orlo": (HOSTILE,)})
    assert after.wording("bikes") == {"thanks": "Ta", "no_match": "None."}
    assert [(entry.question, entry.answer) for entry in after.faqs] == [("Why?", HOSTILE)]
