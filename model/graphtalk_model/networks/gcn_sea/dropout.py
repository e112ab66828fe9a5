"""Dropout that is cheap on a CPU, where torch draws a whole random number for each element."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if input.is_cuda or not (self.training and 0 < self.p < 1):
            return super().forward(input)
        draws = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = draws[: input.numel()].view(input.shape) >= int(self.p * _LEVELS) - _LEVELS // 2
        return input * kept.view(torch.uint8).to(input.dtype).div_(1 - self.p)
