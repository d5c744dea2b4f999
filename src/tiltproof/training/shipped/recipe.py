"""How a shipped forensic network is trained: from scratch, on a fixed stock of examples."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array
from tiltproof.checks import forensics
from tiltproof.files import replacing
from tiltproof.training.export import to_onnx
from tiltproof.training.loop import Schedule, fit, stacked

FIRST_DESIGN = 500_000  # far from any that a benchmark films
UNKNOWN = -1.0  # a label that teaches nothing
BATCH = 96
MODELS = Path(forensics.__file__).with_name("models")


def ship(
    name: str,
    build: Callable[[], nn.Module],
    example: Callable[[Generator], tuple[Array, Array]],
    examples: int,
    steps: int,
    optimisers: Callable[[nn.Module], Sequence[torch.optim.Optimizer]],
) -> None:
    rng = np.random.default_rng(1)
    stock = [example(rng) for _ in range(examples)]

    def batches(rng: Generator) -> list[Array]:
        return stacked([stock[index] for index in rng.integers(examples, size=BATCH)])

    torch.manual_seed(0)
    network = build().to(memory_format=torch.channels_last)
    fit(network, optimisers(network), batches, _losses, Schedule(steps, report_every=500), None)
    with replacing(MODELS / f"{name}.onnx") as draft:
        draft.write_bytes(to_onnx(network, torch.from_numpy(batches(rng)[0][:2]), ["logits"], [0]))


def _losses(network: nn.Module, views: Tensor, labels: Tensor) -> dict[str, Tensor]:
    errors = functional.binary_cross_entropy_with_logits(
        network(views), labels.clamp(0.01, 0.99), reduction="none"
    )
    return {f"output {n}": error for n, error in enumerate((errors * (labels != UNKNOWN)).mean(0))}
