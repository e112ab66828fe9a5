"""A simulator from unlabelled chats to served dialogues, on a schema that no code knows."""

import pytest
import torch

from graphtalk.errors import BundleError, InputError
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Options, Simulator
from graphtalk_export.simulator import export
from graphtalk_model.training.g_duha.run import Run
from graphtalk_model.training.g_duha.train import train_on
from tests.model.networks.g_duha import salon


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    out = tmp_path_factory.mktemp("barber")
    run = train_on(
        salon.corpus(), salon.arguments(out, "g-duha-checklist", epochs=10, changes=["scheduled_sampling=0"])
    )
    return Simulator(export(run, out, "barber"), Device("cpu"))


@pytest.mark.parametrize("asked", ["phone", "address"])
@pytest.mark.parametrize("book", [False, True])
def test_it_learns_to_follow_goals(simulator, asked, book):
    inform = {"city": "Elmton"} | ({"time": "09:15"} if book else {})
    goals = simulator.check([{"domain": "barber", "inform": inform, "request": [asked]}])
    [dialogue] = simulator.simulate([goals], simulator.catalog(), Options(temperature=0), seed=0)
    texts = [message.content for message in dialogue.messages]
    assert texts[:4] == [
        "Find me a barber in Elmton.",
        "I suggest Mane Street.",
        f"What is their {asked}?",
        f"The {asked} is {salon.ROWS[2][asked]}.",
    ]
    assert texts[4] == ("Book it for 09:15." if book else "Thanks a lot.")
    assert (dialogue.ended, dialogue.coverage, len(texts)) == ("finished", 1, 8 if book else 6)
    assert dialogue.messages[-2].state == {"barber": inform}


def test_what_one_customer_typed_is_not_in_the_bundle(simulator):
    spec = simulator.bundle.read("simulator.json").lower()
    assert b"zebedee" not in spec
    assert b"qx0" not in spec


@pytest.mark.parametrize("preset", ["lm-g", "hred", "g-duha"])
def test_a_baseline_trains_exports_and_generates(tmp_path, preset):
    run = train_on(salon.corpus(20), salon.arguments(tmp_path, preset))
    simulator = Simulator(export(run, tmp_path, preset), Device("cpu", rehearsal=True))
    goals = simulator.check([{"domain": "barber", "inform": ["city"]}])
    for dialogue in simulator.simulate([goals] * 2, simulator.catalog(), Options(max_messages=4), seed=0):
        assert 2 <= len(dialogue.messages) <= 4
        assert not any("[" in message.content or "<" in message.content for message in dialogue.messages)


def test_word_vectors_start_the_embedding(tmp_path):
    arguments = salon.arguments(tmp_path, changes=["embedding=3", "learning_rate=1e-9"])
    arguments.vectors = tmp_path / "words.vec"
    arguments.vectors.write_text("2 3\nBarber 1 2 -2\nsuggest 0 3 4\n")
    run = Run.load(train_on(salon.corpus(20), arguments))
    row = run.model.embedding.weight[run.spec.tokens.index("barber")]
    assert torch.allclose(row / row[0], torch.tensor([1.0, 2, -2]), atol=0.01)
    with pytest.raises(InputError, match="other settings"):
        train_on(salon.corpus(20), salon.arguments(tmp_path))


def test_an_unknown_setting_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"hiden.*The keys are.*hidden"):
        train_on(salon.corpus(20), salon.arguments(tmp_path, changes=["hiden=3"]))


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(BundleError, match="not a finished simulator run"):
        export(tmp_path, tmp_path / "out", "none")
