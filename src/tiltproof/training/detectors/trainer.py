"""Takes a photo detector through the training loop, and out to ONNX."""

import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from tiltproof.checks.detectors.scorer import DETECTORS, Detector, Input
from tiltproof.checks.detectors.snapshot import Snapshot
from tiltproof.checks.method import Lesson, Scorer, Scores
from tiltproof.document.card import TrackedCard
from tiltproof.engine.observation import Observation
from tiltproof.training.detectors.examples import Examples
from tiltproof.training.detectors.network import Network, Terms
from tiltproof.training.export import to_onnx
from tiltproof.training.loop import Schedule, fitting
from tiltproof.training.presets import Settings

PARTS = {
    "two-stage": "two_stage:TwoStage",
    "meijering": "meijering:Meijering",
    "pixel-wise": "pixel_wise:PixelWise",
    "foundation": "foundation:WithHead",
    "foundation-knn": "foundation:Untrained",
    "fakeidet": "foundation:FakeIDet",
    "prototypes": "prototypes:Prototypes",
    "patch-cnn": "patch_cnn:PatchCnn",
    "siamese": "siamese:Siamese",
    "two-branch": "two_branch:TwoBranch",
    "mmdt": "mmdt:Mmdt",
    "halftone": "halftone_aid:HalftoneAid",
    "surrogate": "surrogate_aid:SurrogateAid",
}


@dataclass(frozen=True)
class DetectorTrainer:
    name: str  # a detector, and after a plus any aid
    settings: Settings

    sees_photos = True

    @property
    def learns_from_attacks(self) -> bool:
        return True

    def view(self, card: TrackedCard) -> Snapshot:
        return Detector.view(card)

    def prepare(self) -> None:
        self.network()

    def train(self, lesson: Lesson) -> tuple[Scorer, list[Scores]]:
        network = self.network()
        self.teach(
            network, Examples.of([*lesson.genuine, *lesson.attacks], lesson.annotations, _input(network))
        )
        scorer = self.exported(network)
        return scorer, [scorer.score(snapshot)[0].scores for snapshot in lesson.held_out]

    def network(self) -> Network:
        family = self.name.partition("+")[0]
        torch.manual_seed(self.settings.seed)
        network: Network = _part(family)(self.settings.recipe(family), self.settings.pretrained)
        return network.eval()

    def examples(self, network: Network, captures: Sequence[Observation]) -> Examples:
        snapshots = [capture.views[self.name] for capture in captures]
        return Examples.of(snapshots, [capture.annotation for capture in captures], _input(network))

    def teach(self, network: Network, examples: Examples) -> None:
        for _ in self.teaching(network, examples, self.settings.seed):
            pass

    def teaching(self, network: Network, examples: Examples, seed: int) -> Iterator[None]:
        """Trains `network` in place, with a pause after each step. `seed` decides the batches."""
        recipe, aid_name = network.recipe, self.name.partition("+")[2]
        aid = _part(aid_name)(examples) if aid_name else None
        network.is_aided = bool(aid)
        network.begin(examples)

        def losses(_: nn.Module, *batch: Tensor) -> Terms:
            terms: Terms = aid.losses(network, *batch) if aid else network.losses(*batch)
            return terms

        learners = nn.ModuleList([network, aid] if aid else [network])
        if parameters := [weights for weights in learners.parameters() if weights.requires_grad]:
            optimiser = torch.optim.AdamW(parameters, recipe.rate, weight_decay=0.02, fused=True)
            steps = recipe.steps_for(len(examples.views))
            schedule = Schedule(steps, seed, recipe.warm_up, title=f"{self.name}  ")
            yield from fitting(
                learners, [optimiser], lambda rng: network.batch(examples, rng), losses, schedule, None
            )
        network.finish(examples)

    def exported(self, network: Network) -> Detector:
        sample = torch.from_numpy(_input(network).blank(2))
        return DETECTORS[self.name](_input(network), to_onnx(network, sample, ["maps"], [0]))


def _part(name: str) -> type:
    part: type = pkgutil.resolve_name(f"{__package__}.{PARTS[name]}")
    return part


def _input(network: Network) -> Input:
    return Input(sight=network.sight, card_wh=network.recipe.card_wh)
