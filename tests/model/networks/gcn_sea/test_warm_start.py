import msgspec
import torch

from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.eager import torch_model
from graphtalk_model.networks.gcn_sea.model import GCNSeA
from graphtalk_model.training.gcn_sea.warm_start import Parent

COLUMNS = (Column("title"), Column("sea", searched=True, labels=("area",)), Column("heated", "flag", searched=True))
SCHEMA = Schema((TableSchema("boats", "title", COLUMNS),))


def test_weights_are_carried_by_name_and_columns_by_their_part():
    bundle = Bundle.open("town")
    parent, theirs, old = Parent(bundle), torch_model(bundle), bundle.read_json("vocabulary.json", Vocabulary)
    outputs = ["<start>", "<is:sea>", "<cell:title>", "<yes:heated>", "<run>", "ahoy ."]
    words = ["", "<unknown>", "zzz", "phone", old.words[-1]]
    new = Vocabulary(words, 4, [], ["", "type:boats.sea", "want:sea:is", "focus"], outputs, [])
    ours = GCNSeA(msgspec.convert(parent.shape, Config), new)
    fresh = ours.decoder.output.weight[-1].clone()
    parent.teach(ours, SCHEMA, new)

    def rows(names, wanted):
        return [names.index(name) for name in wanted]

    symbols = rows(old.outputs, ["<start>", "<is:area>", "<cell:name>", "<yes:parking>", "<run>"])
    features = rows(old.features, ["", "type:area", "want:area:is", "focus"])
    assert torch.equal(ours.decoder.output.weight[:-1], theirs.decoder.output.weight[symbols])
    assert torch.equal(ours.decoder.output.weight[-1], fresh)
    assert torch.equal(ours.embedding.features.weight, theirs.embedding.features.weight[features])
    assert torch.equal(ours.embedding.words.weight[3], theirs.embedding.words.weight[old.words.index("phone")])
    assert torch.equal(ours.embedding.vectors[3:], theirs.embedding.vectors[rows(old.words, words[3:])])
    assert torch.equal(ours.decoder.rnn.weight_hh_l0, theirs.decoder.rnn.weight_hh_l0)
