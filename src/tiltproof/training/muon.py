"""Muon: momentum made orthogonal, so that every direction of a weight matrix learns at one pace.

PyTorch's own takes only matrices; this one flattens convolution kernels.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
# A quintic Newton-Schulz step with these coefficients drives singular values close to 1 in a few rounds.
QUINTIC = (3.4445, -4.775, 2.0315)
ROUNDS = 4


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                state = self.state[weight]
                if not state:
                    state["velocity"] = torch.zeros_like(weight)
                velocity = state["velocity"].lerp_(weight.grad, 1 - MOMENTUM)
                update = _orthogonal(weight.grad.lerp(velocity, MOMENTUM).flatten(1))
                weight.data.mul_(1 - group["lr"] * group["weight_decay"])
                weight.data.sub_(update.view_as(weight), alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    linear, cubic, quintic = QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
