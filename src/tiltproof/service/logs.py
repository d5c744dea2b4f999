"""The service's log. It never holds what a request carried."""

import logging
import sys
import traceback
from types import TracebackType
from typing import Any

log = logging.getLogger("tiltproof")


class Discreet(logging.Formatter):
    def formatException(self, exc_info: Any) -> str:
        """Without the exception's message, which may quote a request."""
        kind, _, trace = exc_info
        return "".join([*traceback.format_tb(trace), kind.__name__])


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    log.setLevel(logging.INFO)
    # Its warnings quote the bytes that it could not parse.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    sys.excepthook = _log_crash


def _log_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    log.critical("The process crashed.", exc_info=(kind, error, trace))
