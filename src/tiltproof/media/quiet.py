"""Keeps Pillow's remarks and pixel limit out of the way, and leaves the host's settings as they were."""

import ctypes
import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, _imaging

# The settings are global, and two threads that restored them out of turn would leave ours in place.
_lock = threading.Lock()


@contextmanager
def quiet_pillow(max_pixels: int) -> Iterator[None]:
    logger, sink = logging.getLogger("PIL"), logging.NullHandler()
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        logger.addHandler(sink)
        # Its own limit refuses a 200-megapixel photo, and its AVIF reader allows only half of what is set.
        hosts_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, 2 * max_pixels
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = hosts_limit
            logger.removeHandler(sink)


@contextmanager
def quiet_libtiff() -> Iterator[None]:
    """For use within `quiet_pillow`. libtiff prints from C, and Pillow has no switch for that."""
    set_handler = getattr(ctypes.CDLL(_imaging.__file__), "TIFFSetErrorHandler", None)
    if set_handler is None:  # linked statically
        yield
        return
    set_handler.argtypes, set_handler.restype = [ctypes.c_void_p], ctypes.c_void_p
    previous = set_handler(None)
    try:
        yield
    finally:
        set_handler(previous)
