"""`graphtalk train --corpus desk` and `graphtalk distil`, on a few lines of each corpus and a few written tables."""

import json
import shutil

import numpy as np
import pytest

from graphtalk import Assistant
from graphtalk.cli import main
from graphtalk.nlu.scoring import STUDENT_FILES
from graphtalk.runtime.bundle import SHIPPED, Bundle
from graphtalk_export.reader import export_tuned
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


@pytest.fixture
def distil(train, tmp_path):
    options = ["--data", str(tmp_path / "data"), "--epochs", "2", "--set=epoch_size=64", "--set=dev_size=4"]
    return lambda model, *more: main(["distil", model, "--out", str(tmp_path / "quick"), *options, *more])


def test_a_student_joins_its_teacher_s_files_and_answers_only_where_its_gate_lets_it(distil, tmp_path, capsys):
    def read_by():
        return Assistant(tmp_path / "quick").conversation().say("thai food", explain=True).explanation["network"]

    assert distil("desk") == 0
    bundle, desk = Bundle.open(tmp_path / "quick"), Bundle.open("desk")
    changed = {file for file, digest in bundle.manifest.files.items() if desk.manifest.files.get(file) != digest}
    assert {"student.npz", "student.json"} <= changed <= set(STUDENT_FILES)
    assert str(SHIPPED) not in (bundle.path / "manifest.json").read_text()

    scores = tmp_path / "quick/run/scores.json"
    for threshold, network in ((0.5, "reader"), (0, "student")):  # after four steps it is sure of nothing
        scores.write_text(json.dumps(json.loads(scores.read_bytes()) | {"threshold": threshold}))
        assert main(["export", str(tmp_path / "quick"), "--out", str(tmp_path / "quick")]) == 0
        assert read_by() == network

    assert distil("desk", "--set=dim=64") == 2
    assert "another network" in capsys.readouterr().err
    shutil.copytree(bundle.path, tmp_path / "other")
    assert distil(str(tmp_path / "other")) == 2
    assert "another teacher" in capsys.readouterr().err


def test_a_tuned_reader_is_not_overruled_by_its_parent_s_student(train, tmp_path):
    desk = Bundle.open("desk")
    tuned = export_tuned(desk, load_reader(desk), tmp_path / "tuned")
    assert desk.manifest.files.keys() - tuned.manifest.files.keys() == set(STUDENT_FILES)


def test_only_a_reader_has_a_student(distil, capsys):
    assert distil("town") == 2
    assert "town has no reader" in capsys.readouterr().err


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
