"""A seeded dataset of simulated clips, with its manifest."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np
from PIL import Image

from tiltproof.datasets.layouts import MANIFEST_NAME
from tiltproof.datasets.species import GROUPS
from tiltproof.datasets.tables import write_table
from tiltproof.engine.inputs import in_parallel
from tiltproof.errors import TiltproofError
from tiltproof.files import replacing
from tiltproof.simulate.clips import Shot
from tiltproof.simulate.conditions import DEGRADATIONS, Conditions
from tiltproof.simulate.forgeries import ONLY_IN_PHOTOS
from tiltproof.simulate.motion import Recording
from tiltproof.simulate.presentations import DocumentType
from tiltproof.simulate.species import ATTACKS, NEED_A_SCENE, ON_THE_PORTRAIT

OPAQUE_EVERY = 3  # designs
COLUMNS = (
    "path",
    "label",
    "species",
    "holder",
    "document_type",
    "fold",
    "rectified",
    "simulated",
    "condition",
    "edited",
)


@dataclass(frozen=True)
class Plan:
    """Counts are for each design. Every clip has a holder of its own."""

    seed: int = 0
    designs: int = 1
    enrol: int = 10
    enrol_copies: int = 0  # attacks to learn from: of each Vanilla species, or for photos of every one
    genuine: int = 10
    per_species: int = 1
    species: Sequence[str] = tuple(ATTACKS)
    degradations: Sequence[str] = ("",)  # each test clip is filmed once for each; blank is well filmed
    short_side_px: int | None = 720  # None skips the scene
    fps: int = 15
    photos: bool = False  # instead of clips
    recordings: Sequence[Recording] = ()  # of real hands, in place of drawn drift and tremor


@dataclass(frozen=True)
class Planned:
    shot: Shot
    fold: str
    degradation: str
    is_photo: bool

    @property
    def type_name(self) -> str:
        return f"design-{self.shot.document_type.seed}"

    @property
    def path(self) -> Path:
        """Named after its content, so that a rerun finds its own clips and no others."""
        digest = hashlib.sha256(repr(self.shot).encode()).hexdigest()[:10]
        kind = self.shot.species
        if self.fold == "train":
            kind = "enrol" if kind == "genuine" else "enrol-copies"
        return Path(self.type_name, kind, f"{digest}.{'jpg' if self.is_photo else 'mp4'}")


def write_dataset(
    folder: Path, plan: Plan, jobs: int, on_progress: Callable[[int, int], None]
) -> list[Planned]:
    """Film whatever of the plan `folder` lacks."""
    for given, known in ((plan.species, ATTACKS), (set(plan.degradations) - {""}, DEGRADATIONS)):
        if unknown := sorted(set(given) - set(known)):
            raise TiltproofError("usage", f"'{unknown[0]}' is unknown. Choose from {', '.join(known)}.")
    manifest = folder / MANIFEST_NAME
    if manifest.exists() and b"simulated,condition" not in manifest.read_bytes()[:200]:
        raise TiltproofError("usage", f"{manifest} belongs to another dataset. Choose another folder.")
    clips = list(planned(plan))
    missing = [clip for clip in clips if not (folder / clip.path).exists()]
    for done, _ in enumerate(in_parallel(lambda clip: clip.shot.save(folder / clip.path), missing, jobs), 1):
        on_progress(done, len(missing))
    for name, document_type in {clip.type_name: clip.shot.document_type for clip in clips}.items():
        with replacing(folder / f"{name}.png") as draft:
            Image.fromarray(document_type.hologram.artwork).save(draft)
    write_table(manifest, [*COLUMNS, *(field.name for field in fields(Conditions))], map(_row, clips))
    return clips


def planned(plan: Plan) -> Iterator[Planned]:
    width_px = 640 if plan.short_side_px is None else max(640, plan.short_side_px * 8 // 9)
    for design in range(plan.designs):
        opaque = design % OPAQUE_EVERY == OPAQUE_EVERY - 1
        document_type = DocumentType(1000 * plan.seed + design, opaque=opaque, width_px=width_px)
        impossible = ON_THE_PORTRAIT * opaque + NEED_A_SCENE * (plan.short_side_px is None)
        impossible += ONLY_IN_PHOTOS * (not plan.photos)
        counts = {"genuine": plan.genuine} | {
            name: plan.per_species for name in plan.species if name not in impossible
        }
        groups = [("train", "genuine", "", plan.enrol)]
        groups += [
            ("train", name, "", plan.enrol_copies)
            for name in (plan.species if plan.photos else GROUPS["Vanilla"])
        ]
        groups += [
            ("test", name, kind, count) for kind in plan.degradations for name, count in counts.items()
        ]
        for fold, species, degradation, count in groups:
            for take in range(count):
                # One seed a clip, so that asking for more clips leaves the others as they were.
                key = [document_type.seed, take, *f"{fold} {species} {degradation}".encode()]
                seed = int(np.random.default_rng(key).integers(2**31))
                conditions = Conditions.draw(seed)
                if degradation:
                    conditions = conditions.degraded(degradation)
                recording = plan.recordings[seed % len(plan.recordings)] if plan.recordings else None
                shot = Shot(document_type, seed, species, conditions, plan.short_side_px, plan.fps, recording)
                yield Planned(shot, fold, degradation, plan.photos)


def _row(clip: Planned) -> list[str | float]:
    shot = clip.shot
    label, species = ("genuine", "") if shot.species == "genuine" else ("attack", shot.species)
    rectified = "true" if shot.short_side_px is None else "false"
    known = [
        clip.path.as_posix(),
        label,
        species,
        f"holder-{shot.holder}",
        clip.type_name,
        clip.fold if clip.fold == "train" else clip.type_name,  # each design is a fold of its own
        rectified,
        "true",
        clip.degradation,
        " ".join(f"{side:.4f}" for side in (clip.is_photo and shot.presentation().edited) or ()),
    ]
    return [*known, *astuple(shot.conditions)]
