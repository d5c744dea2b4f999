"""Train one of the document finder's networks and export it.

python -m tiltproof.training.finder outliner --checkpoints checkpoints
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from tiltproof.arrays import Array
from tiltproof.datasets.outlines import HELD_OUT_TYPES, data_root, read_phone_frames, read_sidtd
from tiltproof.document.finder import MODELS
from tiltproof.files import replacing
from tiltproof.training.export import to_onnx
from tiltproof.training.finder import examples, losses
from tiltproof.training.finder.cards import CARD_WH
from tiltproof.training.finder.networks import Locator, Outliner, Reader
from tiltproof.training.finder.stock import Stock, gather
from tiltproof.training.loop import Losses, Schedule, fit, stacked
from tiltproof.training.muon import Muon

BATCH = 32
SEED = 0
# Drawing a card costs as much as three training steps on it, so each is used in many scenes.
USES_OF_A_CARD = 100


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    example: Callable[[np.random.Generator, Stock], tuple[Array, ...]]
    losses: Losses
    outputs: tuple[str, ...]
    steps: int
    card_wh: tuple[int, int]
    free_axes: tuple[int, ...] = ()


RECIPES = {
    "locator": Recipe(
        Locator, examples.locator_example, losses.locator_losses, ("cells",), 15_000, (160, 104), (1, 2)
    ),
    "outliner": Recipe(
        Outliner,
        examples.outliner_example,
        losses.outliner_losses,
        ("corners_xy", "portrait_ltrb", "logits"),
        18_000,
        (200, 130),
    ),
    "reader": Recipe(
        Reader, examples.reader_example, losses.reader_losses, ("logits",), 12_000, CARD_WH, (1, 2)
    ),
}


def train(recipe: Recipe, stock: Stock, steps: int, checkpoint: Path, output: Path) -> None:
    def batches(rng: np.random.Generator) -> list[Array]:
        return stacked([recipe.example(rng, stock) for _ in range(BATCH)])

    torch.manual_seed(SEED)
    network = recipe.network()
    kernels = [
        module.weight for module in network.modules() if isinstance(module, nn.Conv2d) and module.bias is None
    ]
    for kernel in kernels:
        kernel.data = kernel.data.contiguous(memory_format=torch.channels_last)
    others = [weight for weight in network.parameters() if all(weight is not kernel for kernel in kernels)]
    optimisers = Muon(kernels, 0.01, 0.03), torch.optim.AdamW(others, 0.003, (0.9, 0.98), fused=True)
    fit(network, optimisers, batches, recipe.losses, Schedule(steps, SEED), checkpoint)
    view = torch.from_numpy(batches(np.random.default_rng(SEED))[0][:1])
    with replacing(output) as draft:
        draft.write_bytes(to_onnx(network, view, recipe.outputs, recipe.free_axes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("--checkpoints", type=Path, required=True, help="folder; a run resumes from it")
    parser.add_argument("--output", type=Path, default=MODELS, help="folder for the ONNX file")
    parser.add_argument("--steps", type=int, help="instead of the shipped network's")
    parser.add_argument(
        "--leave-out", nargs="*", default=[], metavar="TYPE", help="besides the held-out types"
    )
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(1)

    name, recipe = arguments.network, RECIPES[arguments.network]
    left_out = HELD_OUT_TYPES.union(arguments.leave_out)
    frames = [*read_phone_frames(data_root()), *read_sidtd(data_root() / "sidtd")]
    sources = [frame for frame in frames if frame.document_type not in left_out]
    steps = arguments.steps or recipe.steps
    stock = gather(
        sources, steps * BATCH // USES_OF_A_CARD + 1, recipe.card_wh, SEED, mine=name == "outliner"
    )
    train(recipe, stock, steps, arguments.checkpoints / f"{name}.pt", arguments.output / f"{name}.onnx")


if __name__ == "__main__":
    main()
