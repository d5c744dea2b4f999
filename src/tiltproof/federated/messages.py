"""All that passes between the coordinator and a site, besides a network's weights."""

from pydantic import BaseModel, ConfigDict

from tiltproof.errors import TiltproofError
from tiltproof.training.detectors.trainer import DetectorTrainer
from tiltproof.training.presets import Settings

# The other detectors keep embeddings of single pictures, or change their shape with the data.
SHAREABLE = ("patch-cnn", "two-branch", "pixel-wise", "mmdt", "foundation", "fakeidet")


class Plan(BaseModel):
    method: str | None
    preset: str
    rounds: int
    steps: int  # of each round
    seed: int

    def trainer(self) -> DetectorTrainer | None:
        if self.method and self.method not in SHAREABLE:
            raise TiltproofError("usage", f"Sites can train {', '.join(SHAREABLE)}, and not '{self.method}'.")
        settings = Settings(self.preset, steps=self.rounds * self.steps, seed=self.seed)
        return DetectorTrainer(self.method, settings) if self.method else None


class Contribution(BaseModel):
    """A site's own enrolment."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")

    profile: bytes  # without the detector
    tested: list[tuple[int, dict[str, float]]]  # each genuine capture's holder, by number, and its raw scores
