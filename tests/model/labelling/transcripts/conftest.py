import pytest

from graphtalk.kb import load_kb
from graphtalk_model.labelling.transcripts.study import study
from tests.support import ROOT

CHATS, TABLE = ROOT / "examples/workshops/chats.jsonl", ROOT / "examples/workshops/workshops.csv"


@pytest.fixture(scope="session")
def workshops():
    return study(CHATS, load_kb(TABLE))
