"""Run by `torchrun`, this file is also the program under test."""

import os
import subprocess
import sys
from pathlib import Path

import torch
from torch import nn

from graphtalk_model.training.loop import Schedule, fit
from tests.service.processes import free_port
from tests.support import ROOT


def train(folder, batches):
    torch.manual_seed(0)
    model, seen = nn.Linear(3, 1), []

    def loss(net, batch, _):
        seen.append(batch)
        return (net(batch) - 1).square().mean()

    options = {"schedule": Schedule(4, 0.1), "folder": folder, "seed": 1}
    fit(model, batches=lambda _: batches, loss=loss, score=lambda _: {"score": len(seen)}, **options)
    return model.weight.detach(), len(seen)


def examples():
    return torch.randn(2, 5, 3, generator=torch.Generator().manual_seed(1))


def torchrun(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*launcher, f"--master-port={free_port()}", *map(str, arguments)]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_two_processes_learn_what_one_does_from_both_their_batches(tmp_path):
    torchrun("-m", __name__, tmp_path)
    (first, steps), (second, _) = (torch.load(tmp_path / f"{rank}.pt") for rank in "01")
    alone, _ = train(tmp_path / "alone", [examples().flatten(0, 1)])
    assert steps == 4
    assert torch.equal(first, second)
    assert torch.allclose(first, alone, atol=1e-5)


if __name__ == "__main__":
    out = Path(sys.argv[1]) / os.environ["RANK"]
    torch.save(train(out, list(examples())), out.with_suffix(".pt"))
