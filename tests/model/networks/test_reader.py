import numpy as np
import pytest
import torch

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.batches import as_batch
from graphtalk.nlu.decoding import decode
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device, open_network
from graphtalk.text.parsing import Parser
from graphtalk_model.evaluation.readings import decide, is_right, is_same, score_graphs
from graphtalk_model.labelling.example import Example, Span
from graphtalk_model.networks.encoder import download_pretrained
from graphtalk_model.networks.reader import ReaderConfig, ReaderNetwork
from graphtalk_model.networks.reader_weights import load_reader
from graphtalk_model.networks.student import StudentConfig, StudentNetwork
from graphtalk_model.synthesis.staging import Setting, Staged
from graphtalk_model.training import reader_loss
from graphtalk_model.training.distillation import Judged, distillation_loss, gate_figures
from graphtalk_model.training.reader import meanings_of

LAMPS = [{"Lamp": "Arc", "Colour": "red", "Price": "£20"}, {"Lamp": "Orb", "Colour": "blue", "Price": "£35"}]
WIDE = [row | {"Bulb": "E27", "Height": "40 cm"} for row in LAMPS]
EXAMPLES = [
    (LAMPS, Example("a red one", Intent.FIND, spans=(Span(2, 5, Role.IS, "Colour"),))),
    (WIDE, Example("what does Orb cost, roughly?", Intent.TELL, spans=(Span(10, 13, Role.ROW),), asked=("Price",))),
    (WIDE, Example("tallest", Intent.FIND, marks={"Height": Mark.HIGHEST})),
]
SMALL = {"encoder_layers": 1, "dim": 32, "layers": 1, "dropout": 0.0}


@pytest.fixture(scope="module")
def meanings():
    return meanings_of(*download_pretrained()[:2])


@pytest.fixture(scope="module")
def graphs(meanings):
    settings = (Setting.of(KnowledgeBase({"lamps": Table(list(rows[0]), rows)}), meanings) for rows, _ in EXAMPLES)
    staged = (Staged(example, [setting]) for (_, example), setting in zip(EXAMPLES, settings, strict=True))
    return [each.graph(Parser.load("en"), meanings) for each in staged]


def tensors(graphs, meanings):
    return {name: torch.from_numpy(array) for name, array in as_batch(graphs, meanings and meanings.pieces).items()}


def test_the_sentence_encoder_is_the_pretrained_one(meanings):
    fizz, sparkling, invoice = meanings.of(["champagne", "sparkling wine", "invoice"])
    assert fizz @ sparkling > 0.5 > 0.25 > fizz @ invoice
    assert np.linalg.norm(fizz) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("is_student", [False, True])
def test_a_message_s_scores_do_not_depend_on_its_batch(graphs, meanings, is_student):
    torch.manual_seed(1)
    network = (StudentNetwork(StudentConfig(dim=32)) if is_student else ReaderNetwork(ReaderConfig(**SMALL))).eval()
    alone, together = (network(**tensors(each, None if is_student else meanings)) for each in (graphs[:1], graphs))
    assert alone.pointers.shape[1:] == (4, 5)
    assert together.pointers.shape[1:] == (8, 7)
    for own, padded in zip(alone, together, strict=True):
        torch.testing.assert_close(padded[tuple(map(slice, own.shape))], own, atol=1e-4, rtol=1e-4)


def test_the_network_rebuilt_from_a_bundle_scores_as_its_graph_for_a_gpu_does(graphs, meanings):
    bundle = Bundle.open("desk")
    served = open_network(bundle, "reader", Device("cpu", rehearsal=True)).run(as_batch(graphs, meanings.pieces))
    for name, scores in load_reader(bundle)(**tensors(graphs, meanings))._asdict().items():
        np.testing.assert_allclose(scores.detach(), served[name], atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(("part", "name"), [("cross_edges", "edges"), ("parse", "arcs")])
def test_an_ablation_hides_its_input_and_the_whole_network_reads_it(graphs, meanings, part, name):
    inputs = tensors(graphs, meanings)
    for is_on in (True, False):
        torch.manual_seed(1)
        network = ReaderNetwork(ReaderConfig(**SMALL, **{part: is_on})).eval()
        assert torch.equal(network(**inputs).intent, network(**inputs | {name: 0 * inputs[name]}).intent) != is_on


def test_the_loss_teaches_what_the_decoder_reads(graphs, meanings):
    torch.manual_seed(1)
    examples, inputs = [example for _, example in EXAMPLES], tensors(graphs, meanings)
    wanted = reader_loss.targets(examples, graphs, *inputs["edges"].shape[1:3])
    network = ReaderNetwork(ReaderConfig(**SMALL))
    optimizer = torch.optim.Adam(network.parameters(), 2e-3)

    def right():
        return list(map(is_right, decide(network, graphs, meanings.pieces), examples))

    assert right() == [False] * 3
    for _ in range(80):
        optimizer.zero_grad()
        reader_loss.loss(network(**inputs), wanted).backward()
        optimizer.step()
    assert right() == [True] * 3


def test_distillation_teaches_the_student_its_teacher_s_decisions(graphs, meanings):
    torch.manual_seed(1)
    teacher, student = load_reader(Bundle.open("desk")), StudentNetwork(StudentConfig(dim=32, dropout=0))
    with torch.no_grad():
        wanted = teacher(**tensors(graphs, meanings))
    inputs, taught = tensors(graphs, None), list(decide(teacher, graphs, meanings.pieces))
    is_table = torch.arange(7).expand(3, 7) == 1
    optimizer = torch.optim.Adam(student.parameters(), 3e-3)

    def same():
        return list(map(is_same, map(decode, graphs, score_graphs(student, graphs, None)), taught))

    assert distillation_loss(wanted, wanted, inputs, is_table, 1).item() == pytest.approx(0, abs=1e-5)
    assert same() == [False] * 3
    for _ in range(120):
        optimizer.zero_grad()
        distillation_loss(student(**inputs), wanted, inputs, is_table, 1).backward()
        optimizer.step()
    assert same() == [True] * 3


@pytest.mark.parametrize(
    ("spoilt", "standing", "threshold", "together"), [(0, 0.2, 0.8, 0.8), (0.1, 0.7, 0.3, 0.8), (0.5, 1, 0, 0.6)]
)
def test_the_gate_lets_through_as_many_as_it_may_spoil_and_counts_no_gain(spoilt, standing, threshold, together):
    ours, theirs = [1, 1, 0, 1, 1, 1, 0, 0, 1, 0], [1, 1, 1, 1, 0, 1, 0, 1, 1, 1]
    judged = [
        Judged((9 - at) / 10, -0.1 * at, a == b, a, b) for at, (a, b) in enumerate(zip(ours, theirs, strict=True))
    ]
    figures = gate_figures(judged[::-1], spoilt)
    found = [figures[name] for name in ("standing", "threshold", "together", "score", "student", "teacher")]
    assert found == pytest.approx([standing, threshold, together, 0.6, 0.6, 0.8])
