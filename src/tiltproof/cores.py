"""How a process uses the machine's cores."""

import os

CPUS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_cores() -> None:
    """For a process that is one of as many as there are cores: more threads would only take turns."""
    import cv2

    cv2.setNumThreads(1)
