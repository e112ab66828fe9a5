"""`graphtalk train --corpus desk`, on a few lines of each corpus and a few written tables."""

import json
import shutil

import numpy as np
import pytest

from graphtalk import Assistant
from graphtalk.cli import main
from graphtalk.runtime.bundle import Bundle
from graphtalk_model.networks.reader_weights import load_reader
from graphtalk_model.training import reader_data
from tests.model.labelling.corpora import write_corpora

SMALL = ["epoch_size=64", "dev_size=4", "encoder_layers=2", "dim=32", "layers=1"]


@pytest.fixture
def train(tmp_path, monkeypatch):
    source, written = reader_data.WRITTEN, tmp_path / "written"
    shutil.copytree(source / "talk", written / "talk")
    (written / "tables").mkdir()
    for is_dev in (True, False):
        files = [it for it in sorted(source.glob("tables/*.txt")) if reader_data.is_dev("tables", it.stem) == is_dev]
        for file in files[:2]:
            shutil.copy(file, written / "tables")
    monkeypatch.setattr(reader_data, "WRITTEN", written)
    (tmp_path / "data").mkdir()
    data = write_corpora(tmp_path / "data")
    options = ["--data", str(data), "--out", str(tmp_path / "mine"), *(f"--set={it}" for it in SMALL)]
    return lambda *more: main(["train", "--corpus", "desk", "--epochs", "1", *options, *more])


def test_one_command_trains_exports_and_resumes_and_its_bundle_serves(train, tmp_path, capsys):
    assert train() == 0
    bundle = Bundle.open(tmp_path / "mine")
    assert (bundle.manifest.format, bundle.manifest.training["network"]["dim"]) == (2, 32)
    assert bundle.read_arrays("reader.npz")["encoder.layers.0.widen.steps"].dtype == np.int8
    assert load_reader(bundle).config.dim == 32
    reply = Assistant(tmp_path / "mine").conversation().say("thai food", explain=True)
    assert {"word": 0, "node": "restaurant/food", "label": "spells a cell"} in reply.explanation["cross_edges"]

    assert "Epoch 1" in capsys.readouterr().out
    assert train() == 0
    assert "Epoch 1" not in capsys.readouterr().out
    assert json.loads((tmp_path / "mine/manifest.json").read_bytes())["files"] == bundle.manifest.files
    assert train("--seed", "2") == 2
    assert "another seed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "width=3"], '"width", which desk does not have'),
        (["--set", "dim=wide"], "network.dim"),
        (["--data", "nowhere"], "graphtalk data fetch desk"),
        (["--leave-out", "nowhere"], "not a folder"),
    ],
)
def test_a_mistake_gets_its_cause(train, capsys, options, cause):
    assert train(*options) == 2
    assert cause in capsys.readouterr().err
