import numpy as np
import pytest
import torch
from msgspec.structs import replace

from graphtalk.simulator.vocabulary import END, PAD, SPECIALS, START, Vocabulary
from graphtalk_model.networks.g_duha.config import PRESETS
from graphtalk_model.networks.g_duha.g_duha import ChecklistGDuHA, GDuHA
from graphtalk_model.networks.g_duha.language_model import GoalLanguageModel
from graphtalk_model.networks.g_duha.layers import Encoder, GoalEmbedding
from graphtalk_model.networks.g_duha.packing import Packing
from graphtalk_model.training.g_duha import objective
from graphtalk_model.training.g_duha.batches import Encoded, collate

VOCABULARY = Vocabulary([*SPECIALS, *"abcdefghi."])
PLACEHOLDERS = VOCABULARY.encode(tuple("bdeh"))[:-1]
DIALOGUES = [["abc", "d", "efghi", "ab"], ["ih", "gfedcba"], ["a", "b", "c", "dd", "ee"]]
GOALS = [np.eye(6, dtype=np.float32)[rows] for rows in ([0, 3], [1], [2, 4, 5])]


def build(preset, **changes):
    torch.manual_seed(0)
    config = replace(PRESETS[preset], hidden=12, embedding=7, **changes)
    if config.checklist:
        return ChecklistGDuHA(config, len(VOCABULARY), 6, PLACEHOLDERS).eval()
    return (GDuHA if config.hierarchical else GoalLanguageModel)(config, len(VOCABULARY), 6).eval()


def batch():
    encoded = [Encoded.of([tuple(text) for text in texts], VOCABULARY) for texts in DIALOGUES]
    return collate(encoded, GOALS, torch.device("cpu"))


def loss_step_by_step(model, texts, goals, cues=None):
    """Equation 3, one word at a time and with no padding."""
    state = model.start(torch.from_numpy(goals)[None])
    past, heard, total = state[:, :1], [END], 0
    for at, text in enumerate([*texts, None]):
        turn = model.listen(at % 2, model.embed(torch.tensor([heard])), torch.tensor([len(heard)]), state, past)
        if cues is not None and text:
            decoder, guide = model.cue(torch.from_numpy(cues[at : at + 1]).float(), turn.decoder, turn.guide)
            turn = turn._replace(decoder=decoder, guide=guide)
        state, past, decoder = turn.state, torch.cat([past, turn.context[:, None]], 1), turn.decoder
        total -= torch.nn.functional.logsigmoid(turn.end if text is None else -turn.end).item()
        heard = VOCABULARY.encode(tuple(text)) if text else []
        for before, word in zip([START, *heard], heard, strict=False):
            logits, decoder = model.speak(at % 2, model.embed(torch.tensor([before])), decoder, turn.guide)
            total -= logits.log_softmax(1)[0, word].item()
    return total


@pytest.mark.parametrize("preset", [name for name, config in PRESETS.items() if not config.checklist])
def test_the_loss_of_a_padded_batch_is_that_of_generating_each_dialogue_alone(preset):
    model = build(preset)
    expected = sum(loss_step_by_step(model, *pair) for pair in zip(DIALOGUES, GOALS, strict=True))
    words = sum(len(text) + 1 for texts in DIALOGUES for text in texts)
    assert objective.loss(model, batch()).item() == pytest.approx(expected / words, abs=1e-5)


def test_a_checklist_is_ticked_in_a_padded_batch_as_it_is_one_message_at_a_time(monkeypatch):
    model = build("g-duha-checklist", shun=0, press=0, planned_from=0.5)
    monkeypatch.setattr(model.checklist, "teach", lambda goals, _: model.checklist.plan(goals, 0.5))
    expected = sum(loss_step_by_step(model, *pair) for pair in zip(DIALOGUES, GOALS, strict=True))
    assert objective.loss(model, batch()).item() * batch().words == pytest.approx(expected, abs=1e-3)


def test_a_cue_acts_in_training_as_it_does_in_generation(monkeypatch):
    model = ChecklistGDuHA(build("g-duha-checklist").config, len(VOCABULARY), 6, PLACEHOLDERS, cues=5).eval()
    torch.nn.init.normal_(model.cues, std=0.1)
    monkeypatch.setattr(model.checklist, "teach", lambda goals, _: model.checklist.plan(goals, 0.3))
    cues = [np.eye(5, dtype=bool)[: len(texts)] for texts in DIALOGUES]
    cued = collate(
        [Encoded.of(list(map(tuple, texts)), VOCABULARY) for texts in DIALOGUES], GOALS, torch.device("cpu"), cues
    )
    expected = sum(loss_step_by_step(model, *each) for each in zip(DIALOGUES, GOALS, cues, strict=True))
    assert objective.loss(model, cued).item() * cued.words == pytest.approx(expected, abs=1e-3)
    assert objective.loss(model, cued) != objective.loss(model, cued._replace(cues=cued.cues * 0))


def test_the_planner_is_taught_who_says_which_placeholder():
    planned = build("g-duha-checklist").checklist.held(batch().said)
    # b, d, e and h, for the user and then for the assistant
    assert planned.tolist() == [[1, 0, 1, 1, 1, 1, 0, 0], [0, 0, 0, 1, 1, 1, 1, 0], [0, 0, 1, 0, 1, 1, 0, 0]]


@pytest.mark.parametrize(
    ("preset", "reads_goals"), [("g-duha", True), ("lm-g", True), ("g-duha-no-goal", False), ("hred", False)]
)
def test_only_models_with_a_goal_embedding_start_from_the_goals(preset, reads_goals):
    first, second = build(preset).start(batch().goals)[:2]
    assert torch.equal(first, second) != reads_goals


def test_goal_embeddings_add_up_and_padding_adds_nothing():
    embed, goals = GoalEmbedding(6, 5), torch.eye(6)[None, :2]
    padded = torch.cat([goals, torch.zeros(1, 1, 6)], 1)
    assert torch.allclose(embed(padded), embed(goals[:, :1]) + embed(goals[:, 1:]), atol=1e-6)


def test_the_encoder_is_a_bidirectional_gru():
    encoder, reference = Encoder(3, 8, 2, 0), torch.nn.GRU(3, 4, 2, batch_first=True, bidirectional=True)
    reference.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: weight
            for suffix, layers in (("", encoder.forwards), ("_reverse", encoder.backwards))
            for layer, gru in enumerate(layers)
            for name, weight in gru.state_dict().items()
        }
    )
    words = torch.randn(2, 7, 3)
    assert torch.allclose(encoder(words, torch.tensor([7, 5]))[1, :5], reference(words[1:, :5])[0][0], atol=1e-6)


def test_scheduled_sampling_changes_what_is_heard_in_training_only():
    plain, sampled = (build("g-duha", dropout=0, scheduled_sampling=share) for share in (0, 1))
    assert objective.loss(plain, batch()) == objective.loss(sampled, batch())
    assert objective.loss(plain.train(), batch()) != objective.loss(sampled.train(), batch())


def test_a_long_dialogue_is_cut_at_a_sentence_and_not_marked_as_ended():
    encoded = Encoded.of([tuple("ab." + "c" * 40)] * 30, VOCABULARY)
    assert len(encoded.words) == 22
    assert encoded.words[0, :5].tolist() == [*VOCABULARY.encode(tuple("ab.")), PAD]
    assert collate([encoded], GOALS[:1], torch.device("cpu")).ends.max() == 0


def test_the_packed_gru_has_the_states_and_gradients_of_torchs():
    gru, lengths = torch.nn.GRU(3, 5, batch_first=True), np.array([2, 0, 6, 4])
    inputs, state = torch.randn(4, 7, 3, requires_grad=True), torch.randn(4, 5, requires_grad=True)
    packing, weights = Packing.of(lengths, 7, torch.from_numpy), torch.randn(12, 5)
    ours = packing.run(gru, inputs.flatten(0, 1)[packing.places], state)
    theirs = gru(inputs, state[None])[0].flatten(0, 1)[packing.places]
    torch.testing.assert_close(ours, theirs)
    gradients = (torch.autograd.grad(states, [inputs, state, *gru.parameters()], weights) for states in (ours, theirs))
    torch.testing.assert_close(*gradients)
