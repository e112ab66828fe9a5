import pytest

from graphtalk_model.corpora.dialog_babi import TASKS
from graphtalk_model.networks.gcn_sea.config import make_config
from graphtalk_model.training.lessons.course import Course
from tests import toy_corpus


@pytest.mark.parametrize(
    ("preset", "split", "share"), [("grounded", "train", 0.75), ("grounded", "dev", 1), ("paper", "train", 1)]
)
def test_only_the_default_preset_loses_greetings_and_only_in_training(preset, split, share, tmp_path):
    data = toy_corpus.write(tmp_path)
    for name in ("trn", "dev"):
        dialogues = ["1 <SILENCE>\thello\n2 thai food\twhich area ?\n"] * 100
        (data / f"dstc2/en/dialog-dstc2-{name}.txt").write_text("\n".join(dialogues))
    corpus = TASKS["dstc2-en"].corpus(data)
    course = Course(corpus, make_config(preset, corpus.config, []))
    greeted = [next(course.lessons(script, 1)).target[0].name == "hello" for script in course.scripts(split)]
    assert sum(greeted) / 100 == pytest.approx(share, abs=0.1 if share < 1 else 0)
