import pytest

from graphtalk.cli import main
from graphtalk_export.experiments import report
from graphtalk_export.experiments.catalogue import experiments
from graphtalk_export.experiments.plan import Evaluation, Recipe, Row
from graphtalk_model.corpora.named import NAMES
from graphtalk_model.networks.g_duha import config as simulators
from graphtalk_model.networks.gcn_sea import config as assistants
from tests import toy_corpus


def test_an_experiment_trains_scores_and_resumes(tmp_path, capsys):
    small = [part for change in (*toy_corpus.SMALL, "epochs=1") for part in ("--set", change)]
    data, out = toy_corpus.write(tmp_path / "data", (20, 2, 2)), tmp_path / "out"
    flags = ["--data", str(data), "--out", str(out), "--device", "cpu", *small]
    assert main(["experiment", "gcn-sea-1", "--row", "*/gcn-sea", *flags]) == 0
    assert "graphtalk train --corpus dstc2-en --preset paper-no-rnn --seed 1" in capsys.readouterr().out
    [model] = (out / "models").iterdir()
    accuracy = toy_corpus.accuracy(model, data, capsys)
    rows = {line.split(" | ")[1]: line.split(" | ") for line in (out / "gcn-sea-1.md").read_text().splitlines()}
    assert rows["GCN-SeA"][3] == "1"
    assert float(rows["GCN-SeA"][4].removesuffix("(47.1)")) == pytest.approx(accuracy, abs=0.051)
    assert rows["Model"][5] == "BLEU with end"
    assert rows["GCN-SeA"][5].count(" ") == 1
    assert rows["HRED"][3:5] == ["not run", "(48.9)"]
    assert (out / "gcn-sea-1.png").read_bytes().startswith(b"\x89PNG")

    # Another table has the same row.
    assert main(["experiment", "gcn-sea-5", "--row", "dstc2-en/GCN-SeA", *flags]) == 0
    assert "graphtalk " not in capsys.readouterr().out
    assert " | ".join(rows["GCN-SeA"]) in (out / "gcn-sea-5.md").read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["table-9"], "Choose from grounded"),
        (["graphs", "--row", "x"], "dstc2-en/no graph"),
        (["graphs", "--seeds", "0"], "1 or more"),
    ],
)
def test_a_mistake_is_named(flags, cause, tmp_path, capsys):
    assert main(["experiment", *flags, "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_every_row_names_a_corpus_a_preset_and_fields_that_exist():
    for experiment in experiments().values():
        assert len({row.name for row in experiment.rows}) == len(experiment.rows)
    for recipe in {row.trial.recipe for each in experiments().values() for row in each.rows if row.trial} - {None}:
        assert recipe.corpus in NAMES
        if recipe.preset in assistants.PRESETS:
            assistants.make_config(recipe.preset, {}, recipe.changes)
        else:
            assert all(
                hasattr(simulators.PRESETS[recipe.preset], change.partition("=")[0]) for change in recipe.changes
            )


def test_the_default_preset_is_held_to_the_best_of_each_column():
    [best] = [row.paper for row in experiments()["grounded"].rows if row.name == "dstc2-gu/consensus"]
    assert (best["accuracy"], best["bleu_with_end"], best["entity_f1"]) == (49.4, 56.9, 75.5)


def test_a_cell_has_the_mean_the_spread_and_the_papers_figure():
    row = Row("babi5", "small", Evaluation(Recipe("babi5", "grounded")), {"bleu": 61.2})
    seeds = [{"bleu": bleu, "parameters": 1_250_000} for bleu in (50, 52, 54)]
    assert report.table([report.Result(row, seeds)], ["bleu"]).endswith(
        "| babi5 | small | 1.25 M | 3 | 52.0 ± 2.0 (61.2) |\n"
    )
