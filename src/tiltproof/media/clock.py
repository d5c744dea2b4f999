"""A container's timestamps as seconds that start at zero and always advance."""

import math

# The step given to a frame that repeats a timestamp: far below a frame at 240 fps.
MIN_STEP_S = 1e-4

# A step back of more than this is a clock that started again, as where two recordings were joined.
RESTART_S = 0.1

# The step given to a frame without a timestamp, until the clip has shown its own.
USUAL_STEP_S = 1 / 30


class Clock:
    def __init__(self, unit_s: float) -> None:
        self.origin_s = math.inf  # the container's time at the first frame, once a timestamp has told it
        self._unit_s = unit_s
        self._step_s = USUAL_STEP_S
        self._last_s = -USUAL_STEP_S

    def tick(self, timestamp: int | None) -> float:
        """The time of the next frame."""
        time_s = self._last_s + self._step_s
        if timestamp is not None:
            stamp_s = timestamp * self._unit_s
            step_s = stamp_s - self.origin_s - self._last_s
            if step_s < -RESTART_S:
                self.origin_s = stamp_s - time_s
            elif step_s < MIN_STEP_S:
                time_s = self._last_s + MIN_STEP_S
            else:
                time_s, self._step_s = stamp_s - self.origin_s, step_s
        self._last_s = time_s
        return time_s
