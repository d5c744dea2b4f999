"""A container's timestamps as seconds that start at zero and always advance."""

# The step given to a frame that repeats a timestamp: far below a frame at 240 fps.
MIN_STEP_S = 1e-4

# A step back of more than this is a clock that started again, as where two recordings were joined.
RESTART_S = 0.1

# The step given to a frame without a timestamp, until the clip has shown its own.
USUAL_STEP_S = 1 / 30


class Clock:
    def __init__(self, unit_s: float) -> None:
        self._unit_s = unit_s
        self._origin_s: float | None = None
        self._last_s: float | None = None
        self._step_s = USUAL_STEP_S

    def tick(self, timestamp: int | None) -> float:
        """The time of the next frame."""
        time_s = 0.0 if self._last_s is None else self._last_s + self._step_s
        if timestamp is not None:
            stamp_s = timestamp * self._unit_s
            if (
                self._origin_s is None
                or self._last_s is None
                or stamp_s - self._origin_s < self._last_s - RESTART_S
            ):
                self._origin_s = stamp_s - time_s
            elif stamp_s - self._origin_s < self._last_s + MIN_STEP_S:
                time_s = self._last_s + MIN_STEP_S
            else:
                time_s = stamp_s - self._origin_s
                self._step_s = time_s - self._last_s
        self._last_s = time_s
        return time_s
