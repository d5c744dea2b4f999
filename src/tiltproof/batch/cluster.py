"""Starts Ray on this machine, or joins a cluster."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from tiltproof.errors import TiltproofError


@contextmanager
def ray_session(address: str | None, cpus: int | None) -> Iterator[Any]:
    """Yields the module, which reads its settings as it loads."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it warns of any actor with large arguments
    if address is None or address.startswith(("127.0.0.1:", "localhost:")):
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray's only switch for loopback
    import ray
    import ray.data

    local: dict[str, Any] = (
        {}
        if address
        else {"num_cpus": cpus, "num_gpus": 0, "include_dashboard": False, "object_store_memory": 2**28}
    )
    try:
        with without_api_server():
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
    except ConnectionError as error:
        raise TiltproofError("unavailable", f"No Ray cluster answers at {address}.") from error
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # it prints a traceback for each lost block
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # pyproject.toml caps Ray for it
    ray.data.DataContext.get_current().enable_progress_bars = False
    try:
        yield ray
    finally:
        ray.shutdown()


def without_api_server() -> Any:
    """Even with usage statistics off, that process asks the cloud metadata addresses where it is running."""
    return mock.patch("ray._private.node.Node.start_api_server")
