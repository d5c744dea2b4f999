"""The published methods' networks. Each takes what its scorer gives it, so that export needs no wrapper."""

import math
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from tiltproof.checks.published.film import SPAN_FRAMES
from tiltproof.checks.published.scorers import SEQUENCE_FRAMES
from tiltproof.errors import TiltproofError
from tiltproof.training.backbones import load_backbone, missing_weights
from tiltproof.training.presets import VIDEOMAE, Recipe

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
RESIDUALS = (0.1,) * 3, (0.2,) * 3


class FrameNetwork(nn.Module):
    """(batch, height, width, 3) uint8 to `outputs` numbers, or with none to the backbone's own embedding."""

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, recipe: Recipe, outputs: int, levels: tuple[tuple[float, ...], ...], pretrained: bool
    ) -> None:
        super().__init__()
        self.backbone = _timm(recipe, outputs, 3, pretrained)
        self.register_buffer("mean", 255 * torch.tensor(levels[0]))
        self.register_buffer("deviation", 255 * torch.tensor(levels[1]))

    def forward(self, views: Tensor) -> Tensor:
        outputs: Tensor = self.backbone(((views - self.mean) / self.deviation).permute(0, 3, 1, 2))
        return outputs.float()


class SpanNetwork(nn.Module):
    """(batch, frames, height, width, 3) uint8 to two logits.

    The backbone is a VideoMAE, or any timm network, which then takes the frames as channels.
    """

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__()
        if recipe.backbone is None:
            raise TiltproofError(
                "missing_weights",
                f"The paper's Span starts from weights that are not for commercial use. If that suits you, "
                f"name them: --backbone span={VIDEOMAE}",
            )
        self.is_video = _is_videomae(recipe.backbone)
        self.backbone = (
            _videomae(recipe, pretrained) if self.is_video else _timm(recipe, 2, 3 * SPAN_FRAMES, pretrained)
        )

    def forward(self, views: Tensor) -> Tensor:
        spans = views.float()
        spans = spans / spans.amax((1, 2, 3, 4), keepdim=True).clamp(min=1)
        if self.is_video:
            # Its patches are two frames deep, so a fifth frame on its own would be dropped.
            logits: Tensor = self.backbone(torch.cat([spans, spans[:, -1:]], 1).permute(0, 1, 4, 2, 3)).logits
        else:
            logits = self.backbone(spans.permute(0, 2, 3, 1, 4).flatten(3).permute(0, 3, 1, 2))
        return logits.float()


class SequenceNetwork(nn.Module):
    """Reconstructs (batch, frames, width) embeddings."""

    positions: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        rates = torch.exp(torch.arange(0, width, 2) * -math.log(10_000) / width)
        angles = torch.arange(SEQUENCE_FRAMES)[:, None] * rates
        self.register_buffer("positions", torch.stack([angles.sin(), angles.cos()], 2).flatten(1))
        layers = (nn.TransformerEncoderLayer(width, 4, 200, 0.1, "gelu", batch_first=True) for _ in range(4))
        self.layers = nn.Sequential(nn.Dropout(0.1), *layers, nn.Linear(width, width))

    def forward(self, views: Tensor) -> Tensor:
        reconstructed: Tensor = self.layers(views + self.positions)
        return reconstructed.float()


def _timm(recipe: Recipe, outputs: int, channels: int, pretrained: bool) -> nn.Module:
    return load_backbone(
        str(recipe.backbone), recipe.side_px, pretrained, num_classes=outputs, in_chans=channels
    )


def _is_videomae(name: str) -> bool:
    config = Path(name, "config.json")
    return b"videomae" in (config.read_bytes() if config.is_file() else name.encode()).lower()


def _videomae(recipe: Recipe, pretrained: bool) -> nn.Module:
    from transformers import VideoMAEConfig, VideoMAEForVideoClassification

    shape: dict[str, Any] = {"num_frames": SPAN_FRAMES + 1, "image_size": recipe.side_px, "num_labels": 2}
    if not pretrained:
        small: dict[str, Any] = {"hidden_size": 384, "num_attention_heads": 6, "intermediate_size": 1536}
        return VideoMAEForVideoClassification(VideoMAEConfig(**small, **shape))
    try:
        return VideoMAEForVideoClassification.from_pretrained(
            str(recipe.backbone), use_safetensors=True, ignore_mismatched_sizes=True, **shape
        )
    except OSError as error:
        raise missing_weights(str(recipe.backbone), error) from error
