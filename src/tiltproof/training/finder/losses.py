"""What each of the finder's networks minimises."""

import torch
from torch import Tensor
from torch.nn import functional

from tiltproof.document.finder_views import CELL_PX
from tiltproof.training.finder.networks import Locator, Outline, Outliner, Reader

# Neighbouring cells see the same letters, so a patch holds about this many independent opinions.
CELLS_OF_EVIDENCE = 6


def locator_losses(network: Locator, views: Tensor, targets: Tensor) -> dict[str, Tensor]:
    cells, heat = network(views), targets[:, 0]
    logits = cells[:, 0]
    # Weighting by the miss keeps the many easy cells from drowning the few hard ones.
    miss = (logits.sigmoid() - heat).abs()
    surprise = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    share = heat**2 / (heat**2).sum((1, 2), keepdim=True).clamp(min=1)
    errors = ((cells[:, 1:] - targets[:, 1:]).abs() * share[:, None]).sum((2, 3)).mean(0)
    return {
        "heat": 0.5 * (miss**2 * surprise).sum((1, 2)).mean(),
        "centre": errors[:2].sum(),
        "size": 2 * errors[2:4].sum(),
        "angle": errors[4:].sum(),
    }


def outliner_losses(
    network: Outliner, views: Tensor, corners_xy: Tensor, portrait_ltrb: Tensor, labels: Tensor
) -> dict[str, Tensor]:
    outline: Outline = network(views)
    is_document, has_portrait = labels[:, 0].float(), labels[:, 1].float()
    corner_error = (outline.corners_xy - corners_xy).abs().mean(2)
    order = functional.cross_entropy(outline.logits[:, 2:], labels[:, 2], reduction="none")
    portrait = functional.binary_cross_entropy_with_logits(outline.logits[:, 1], has_portrait)
    return {
        # The logarithm keeps rewarding precision on good outlines, and forgives sides that cannot be seen.
        "corners": 2 * _mean(corner_error.log1p().mean(1), is_document),
        "sides": _mean(_side_votes_loss(outline, network.cells_xy, corners_xy), is_document),
        "box": _mean(_portrait_loss(outline, network.cells_xy, portrait_ltrb), has_portrait),
        "document": functional.binary_cross_entropy_with_logits(outline.logits[:, 0], is_document),
        "portrait": 0.5 * portrait,
        "order": 0.5 * _mean(order, is_document),
    }


def reader_losses(network: Reader, views: Tensor, flips: Tensor) -> dict[str, Tensor]:
    logits = network(views).flatten(2)
    return {
        "cell": functional.cross_entropy(logits, flips[:, None].expand(-1, logits.shape[2])),
        "patch": 0.25 * functional.cross_entropy(CELLS_OF_EVIDENCE * logits.mean(2), flips),
    }


def _side_votes_loss(outline: Outline, cells_xy: Tensor, corners_xy: Tensor) -> Tensor:
    """Every cell on a side should know where that side is, and no other cell should be listened to."""
    sides, along_axis, across_axis = [0, 1, 2, 3], [0, 1, 0, 1], [1, 0, 1, 0]
    start, end = corners_xy[..., None], corners_xy.roll(-1, 1)[..., None]
    length = end[:, sides, along_axis] - start[:, sides, along_axis]
    progress = (cells_xy[along_axis] - start[:, sides, along_axis]) / length
    across = torch.lerp(start[:, sides, across_axis], end[:, sides, across_axis], progress)
    nearness = torch.exp(-(((cells_xy[across_axis] - across) / CELL_PX) ** 2)) * (
        (progress - 0.5).abs() < 0.5
    )
    share = nearness / nearness.sum(2, keepdim=True).clamp(min=1e-3)
    error = (share * (outline.side_votes - across).abs().log1p()).sum(2)
    surprise = -(share * outline.side_logits.log_softmax(2)).sum(2)
    return (error + 0.15 * surprise).mean(1)


def _portrait_loss(outline: Outline, cells_xy: Tensor, portrait_ltrb: Tensor) -> Tensor:
    centre_xy = (portrait_ltrb[:, :2] + portrait_ltrb[:, 2:]) / 2
    share = (-((cells_xy - centre_xy[..., None]) / CELL_PX).square().sum(1) / 2).softmax(1)
    votes = (share * (outline.portrait_votes - portrait_ltrb[..., None]).abs().mean(1)).sum(1)
    surprise = -(share * outline.portrait_logits.log_softmax(1)).sum(1)
    return 0.06 * (votes + (outline.portrait_ltrb - portrait_ltrb).abs().mean(1)) + 0.15 * surprise


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
