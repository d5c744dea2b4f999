"""Building blocks of small convolutional networks."""

from itertools import pairwise

from torch import nn


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


def halvings(*widths: int) -> nn.Sequential:
    """Each layer halves the picture."""
    return nn.Sequential(*(convolution(inputs, outputs, 2) for inputs, outputs in pairwise(widths)))
