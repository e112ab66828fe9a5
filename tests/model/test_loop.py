import pytest
import torch
from torch import nn

from graphtalk_model.training.loop import Schedule, fit


def train(folder, scores):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Dropout(0.3), nn.Linear(3, 1))
    batches, seen = list(torch.randn(5, 4, 3)), []

    def score(kept):
        seen.append(kept[1].weight.clone())
        return {"score": next(scores)}

    best = fit(
        model,
        batches=lambda _: batches,
        loss=lambda net, batch, _: (net(batch) - 1).square().mean(),
        score=score,
        schedule=Schedule(3, 0.1, averaging=0.5),
        folder=folder,
        seed=1,
    )
    return model[1].weight, best, seen


def test_the_epoch_that_is_best_on_dev_is_kept(tmp_path):
    weight, best, seen = train(tmp_path, iter([1.0, 3.0, 2.0]))
    assert best == {"score": 3.0, "epoch": 2}
    assert [torch.equal(weight, epoch) for epoch in seen] == [False, True, False]


def test_a_resumed_run_ends_as_an_unbroken_one_does(tmp_path):
    whole, _, _ = train(tmp_path / "whole", iter([1.0, 2.0, 3.0]))
    with pytest.raises(StopIteration):
        train(tmp_path / "broken", iter([1.0]))
    resumed, _, seen = train(tmp_path / "broken", iter([2.0, 3.0]))
    assert len(seen) == 2
    assert torch.equal(resumed, whole)


def weights_after(folder, schedule):
    """Adam moves a weight by the learning rate at each step, while its gradient stays the same."""
    model = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(model.weight)
    options = {"schedule": schedule, "folder": folder, "seed": 1}
    fit(
        model,
        batches=lambda _: range(20),
        loss=lambda net, *_: -net.weight.sum(),
        score=lambda _: {"score": 0},
        **options,
    )
    return model.weight.item()


def test_a_constant_rate_neither_warms_up_nor_decays(tmp_path):
    assert weights_after(tmp_path, Schedule(1, 0.1, 0.0, constant=True)) == pytest.approx(2.0)


def test_the_average_is_short_at_first_and_then_has_its_decay(tmp_path):
    average = 0.0
    for step in range(1, 21):
        average += max(0.4, 9 / (8 + step)) * (0.1 * step - average)
    assert weights_after(tmp_path, Schedule(1, 0.1, 0.0, averaging=0.6, constant=True)) == pytest.approx(average)
