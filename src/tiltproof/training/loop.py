"""The one training loop: seeded, resumable, on a CPU or a GPU, in mixed precision."""

import math
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from tiltproof.arrays import Array
from tiltproof.files import replacing

Batches: TypeAlias = Callable[[np.random.Generator], Sequence[Array]]
# Named terms, whose sum is minimised.
Losses: TypeAlias = Callable[..., dict[str, Tensor]]


@dataclass(frozen=True)
class Schedule:
    """Each optimiser's own rate is reached after `warm_up` of the steps, and falls to 0 over `cool_down`."""

    steps: int
    seed: int = 0
    warm_up: float = 0.02
    cool_down: float = 0.7
    cosine: bool = False  # else it falls in a straight line
    report_every: int = 250
    title: str = ""  # starts each line of progress
    max_gradient_norm: float = 5.0

    def rate_factor(self, step: int) -> float:
        done = (step + 0.5) / self.steps
        if done < self.warm_up:
            return done / self.warm_up
        left = min(1, (1 - done) / self.cool_down) if self.cool_down else 1
        return (1 - math.cos(math.pi * left)) / 2 if self.cosine else left


def stacked(examples: Sequence[Sequence[Array]]) -> list[Array]:
    """A batch: one array for each part of an example."""
    return [np.stack(column) for column in zip(*examples, strict=True)]


def fit(
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    batches: Batches,
    losses: Losses,
    schedule: Schedule,
    checkpoint: Path | None,
) -> None:
    """Minimise `losses(network, *batch)`, carrying on from `checkpoint` if it exists.

    A step's randomness depends only on the seed and the step's number, so a resumed run ends with the
    same weights as an unbroken one. The network is left on the CPU, in evaluation mode.
    """
    for _ in fitting(network, optimisers, batches, losses, schedule, checkpoint):
        pass


def fitting(
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    batches: Batches,
    losses: Losses,
    schedule: Schedule,
    checkpoint: Path | None,
) -> Iterator[None]:
    """`fit`, with a pause after each step."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    peak_rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    first_step = _resume(checkpoint, network, optimisers) if checkpoint and checkpoint.exists() else 0
    history: dict[str, list[float]] = defaultdict(list)
    started = time.monotonic()
    for step in range(first_step, schedule.steps):
        rng = np.random.default_rng([schedule.seed, step])
        torch.manual_seed(int(rng.integers(2**62)))
        batch = [torch.from_numpy(array).to(device) for array in batches(rng)]
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            terms = losses(network, *batch)
        network.zero_grad()
        torch.autograd.backward(torch.stack(list(terms.values())).sum())
        nn.utils.clip_grad_norm_(network.parameters(), schedule.max_gradient_norm, error_if_nonfinite=True)
        groups = (group for optimiser in optimisers for group in optimiser.param_groups)
        for group, peak_rate in zip(groups, peak_rates, strict=True):
            group["lr"] = peak_rate * schedule.rate_factor(step)
        for optimiser in optimisers:
            optimiser.step()

        for name, term in terms.items():
            history[name].append(term.item())
        done = step + 1
        if done % schedule.report_every == 0 or done == schedule.steps:
            if checkpoint:
                _save(checkpoint, done, network, optimisers)
            left_s = (time.monotonic() - started) / (done - first_step) * (schedule.steps - done)
            means = "  ".join(f"{name} {np.mean(values):.3f}" for name, values in history.items())
            print(
                f"{schedule.title}{done}/{schedule.steps}  {means}  ({left_s / 60:.1f} min left)",
                file=sys.stderr,
            )
            history.clear()
        yield
    network.cpu().eval()


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _save(path: Path, step: int, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> None:
    states = [optimiser.state_dict() for optimiser in optimisers]
    with replacing(path) as draft, draft.open("wb") as file:
        torch.save({"step": step, "network": network.state_dict(), "optimisers": states}, file)


def _resume(path: Path, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> int:
    saved = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(saved["network"])
    for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
        optimiser.load_state_dict(state)
    return int(saved["step"])
