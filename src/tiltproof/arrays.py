"""Names for the arrays that pass between packages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# Any shape and type: each field or function says which. OpenCV's stubs do not keep dtypes.
Array: TypeAlias = NDArray[Any]

# (height, width, 3) uint8 sRGB, in the order red, green, blue.
Rgb: TypeAlias = NDArray[Any]

# (4, 2) float x, y in pixels: the document's own TL, TR, BR, BL. A pixel's centre is a whole number.
Corners: TypeAlias = NDArray[Any]

# Left, top, right, bottom, as fractions of the document's width and height.
Box: TypeAlias = tuple[float, float, float, float]
