"""A phone camera that films a presentation."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners, Rgb
from tiltproof.document.canvas import homography_between, outline, project
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.conditions import Conditions
from tiltproof.simulate.motion import Hand, Recording, Script, Wander
from tiltproof.simulate.optics import FIELD_WH, Lighting, radiance
from tiltproof.simulate.presentations import Presentation
from tiltproof.simulate.replay import Replay

SHUTTER_S = 1 / 150
SHAKE_PX = 16  # how far the background may slide
_SATURATION = 1.25 * np.eye(3) - 0.25 / 3  # phones exaggerate colour


class Camera:
    """With `short_side_px` None there is no scene: the picture is the card, roughly rectified."""

    def __init__(
        self,
        presentation: Presentation,
        conditions: Conditions,
        short_side_px: int | None,
        recording: Recording | None,
        script: Script | None = None,
    ) -> None:
        self._presentation, self._conditions = presentation, conditions
        rng = self._rng = np.random.default_rng([conditions.seed, 3])
        surface = presentation.surface_at(0)
        self._size_mm = np.array(surface.size_mm)
        self.card_wh = (surface.print.shape[1], surface.print.shape[0])
        self._has_scene = short_side_px is not None
        short = short_side_px or 1080
        long = short * 16 // 9 // 2 * 2
        self._scene_wh = (short, long) if conditions.upright_phone else (long, short)
        self._focal_px = rng.uniform(0.72, 0.9) * long
        card_px = conditions.card_share * (short if conditions.upright_phone else 0.62 * long)
        distance_mm = self._focal_px * self._size_mm[0] / card_px
        self._hand = Hand(rng, conditions.tilt_deg, distance_mm, recording, script)
        self._lighting = Lighting.draw(rng, conditions.light, distance_mm)
        self._drift, self._jitter = Wander(rng, 8, 0.05, 0.6), Wander(rng, 8, 1, 3)
        self._ripples = cv2.resize(rng.normal(0, 0.006, (5, 8, 2)), FIELD_WH, interpolation=cv2.INTER_CUBIC)
        self._grips = [
            (int(rng.integers(4)), rng.uniform(0.25, 0.75), rng.uniform(0.03, 0.08))
            for _ in range(conditions.fingers)
        ]
        self._skin = np.square(np.array([0.86, 0.63, 0.5]) * rng.uniform(0.55, 1))
        self._card_px = card_px if self._has_scene else self.card_wh[0]
        self.size_wh = (
            self._scene_wh if self._has_scene else (self.card_wh[0] // 2 * 2, self.card_wh[1] // 2 * 2)
        )

    def film(self, fps: float) -> Iterator[Rgb]:
        edit = self._presentation.edit or (lambda time_s: time_s)
        for index in range(round(self._conditions.duration_s * fps)):
            yield self.picture(round(edit(index / fps) * fps) / fps)

    def corners_xy(self, time_s: float) -> Corners:
        if not self._has_scene:
            return outline(*self.size_wh) + 1.5 * self._jitter(time_s).reshape(4, 2)
        pose = self._hand.pose(time_s)
        corners_mm = outline(1, 1) * self._size_mm @ pose.rotation[:, :2].T + pose.position_mm
        corners: Corners = (
            self._focal_px * corners_mm[:, :2] / corners_mm[:, 2:] + np.array(self._scene_wh) / 2
        )
        return corners

    def print_under(self, points_xy: Array, time_s: float) -> Array:
        """The ground truth of tracking: which pixel of the print each point of the picture shows."""
        flat_xy = project(homography_between(self.corners_xy(time_s), outline(*self.card_wh)), points_xy)
        return flat_xy + self._parallax(flat_xy[:, 0], time_s)

    def picture(self, time_s: float) -> Rgb:
        drift = self._drift(time_s)
        gains = self._conditions.brightness * np.exp(self._conditions.drift * (drift[0] + 0.4 * drift[1:4]))
        card = self._blurred(self._bent(self._developed(self._card_light(time_s), gains), time_s), time_s)
        if self._presentation.retouch:
            card = self._presentation.retouch(card)
        corners_xy = self.corners_xy(time_s)
        to_picture = homography_between(outline(*self.card_wh), corners_xy)
        if self._has_scene:
            picture = self._in_scene(card, to_picture, drift[4:6], gains)
        else:
            picture = cv2.warpPerspective(card, to_picture, self.size_wh, borderMode=cv2.BORDER_REPLICATE)
        if self._presentation.is_replayed:
            picture = self._replay(picture, time_s)
        # Seeded by the time of filming, so that a looped frame repeats its noise too.
        top, left = np.random.default_rng([self._conditions.seed, round(time_s * 1000)]).integers(64, size=2)
        grain = self._grain[top : top + self.size_wh[1], left : left + self.size_wh[0]]
        return cv2.add(picture, grain, dtype=cv2.CV_8U)

    def _card_light(self, time_s: float) -> Array:
        slope = self._ripples.copy()
        across = np.linspace(-1, 1, FIELD_WH[0])
        slope[..., 0] += self._sag_mm(time_s) * np.pi / self._size_mm[0] * np.sin(np.pi / 2 * across)
        surface, pose = self._presentation.surface_at(time_s), self._hand.pose(time_s)
        light = radiance(surface, pose, self._lighting, slope, self._conditions.hologram_gain)
        if self._presentation.relight:
            light = self._presentation.relight(light, time_s)
        width, height = self.card_wh
        for side, place, reach in self._grips:
            x, y = _grip_point(side, place)
            slip = self._drift(time_s)[6]
            axes = np.array([reach * (1 + 0.12 * slip), 0.075]) * width
            centre = (int((x + 0.004 * slip) * width), int(y * height))
            cv2.ellipse(light, (centre, tuple(2 * axes), 90.0 * (side > 1)), tuple(self._skin), cv2.FILLED)
        return light

    def _developed(self, light: Array, gains: Array) -> Rgb:
        exposed = np.maximum(cv2.transform(light, _SATURATION * gains[:, None] / 0.75), 0)
        return cv2.convertScaleAbs(cv2.sqrt(exposed), alpha=255)

    def _sag_mm(self, time_s: float) -> float:
        return float(self._conditions.bend_mm * (1 + 0.3 * self._drift(time_s)[7]))

    def _parallax(self, x_px: Array, time_s: float) -> Array:
        """A bowed page stands off the plane of its corners, so its middle shifts with the angle of view."""
        pose = self._hand.pose(time_s)
        ray = pose.rotation.T @ pose.position_mm
        height_px = (
            self._sag_mm(time_s) * self.card_wh[0] / self._size_mm[0] * np.sin(np.pi * x_px / self.card_wh[0])
        )
        return np.outer(height_px, ray[:2] / ray[2])

    def _blurred(self, card: Rgb, time_s: float) -> Rgb:
        sigma_px = self._conditions.blur * (1 + 0.25 * self._drift(time_s)[5]) * self.card_wh[0] / 1000
        sweep_px = np.abs(self.corners_xy(time_s + SHUTTER_S) - self.corners_xy(time_s)).mean(axis=0)
        sigma_x, sigma_y = np.hypot(sigma_px, 0.3 * sweep_px * self.card_wh[0] / self._card_px)
        return cv2.GaussianBlur(card, (0, 0), sigma_x, sigmaY=sigma_y)

    def _in_scene(self, card: Rgb, to_picture: Array, shake: Array, gains: Array) -> Rgb:
        width, height = self.size_wh
        left, top = np.clip(SHAKE_PX * (1 + 0.4 * shake), 0, 2 * SHAKE_PX).astype(int)
        picture = cv2.transform(
            self._background[top : top + height, left : left + width], np.diag(np.sqrt(gains / 0.65))
        )
        for side, place, _ in self._grips:
            grip: Array = np.asarray(_grip_point(side, place), float)
            outwards = (grip - 0.5) * (side < 2, side > 1)
            tip, knuckle = project(to_picture, np.array([grip, grip + 1.5 * outwards]) * self.card_wh).astype(
                int
            )
            skin = self._developed(self._skin.reshape(1, 1, 3), gains).ravel().tolist()
            cv2.line(picture, tip, knuckle, skin, round(0.15 * self._card_px))
        corners_xy = project(to_picture, outline(*self.card_wh))
        x0, y0 = np.clip(corners_xy.min(axis=0) - 2, 0, (width - 1, height - 1)).astype(int)
        x1, y1 = np.clip(corners_xy.max(axis=0) + 3, 1, self.size_wh).astype(int)
        to_patch = np.array([[1, 0, -x0], [0, 1, -y0], [0, 0, 1]]) @ to_picture
        size = (x1 - x0, y1 - y0)
        opacity = cv2.warpPerspective(self._silhouette, to_patch, size)
        patch = cv2.warpPerspective(card, to_patch, size, borderMode=cv2.BORDER_REPLICATE)
        picture[y0:y1, x0:x1] = cv2.blendLinear(patch, picture[y0:y1, x0:x1], opacity, 1 - opacity)
        return picture

    def _bent(self, card: Rgb, time_s: float) -> Rgb:
        if not self._conditions.bend_mm:
            return card
        shift = self._parallax(np.arange(self.card_wh[0]), time_s).astype(np.float32)
        return cv2.remap(
            card, self._pixel_grid + shift, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    @cached_property
    def _replay(self) -> Replay:
        return Replay(np.random.default_rng([self._conditions.seed, 8]), self.size_wh, self._has_scene)

    @cached_property
    def _pixel_grid(self) -> Array:
        return np.ascontiguousarray(np.indices(self.card_wh, np.float32).T)

    @cached_property
    def _silhouette(self) -> Array:
        """The card's shape, with its rounded corners."""
        radius = round(3 * self.card_wh[0] / self._size_mm[0])
        core = np.pad(
            np.zeros(np.array(self.card_wh[::-1]) - 2 * radius, np.uint8), radius, constant_values=1
        )
        silhouette: Array = np.clip(radius + 1 - cv2.distanceTransform(core, cv2.DIST_L2, 0), 0, 1)
        return silhouette

    @cached_property
    def _background(self) -> Rgb:
        width, height = self.size_wh
        return draw_background(
            np.random.default_rng([self._conditions.seed, 4]), (width + 2 * SHAKE_PX, height + 2 * SHAKE_PX)
        )

    @cached_property
    def _grain(self) -> Array:
        """Demosaicing spreads a sensor's noise over neighbouring pixels."""
        width, height = self.size_wh
        white = self._rng.standard_normal((height // 2 + 33, width // 2 + 33, 3), np.float32)
        return cv2.resize(white * (1.3 * self._conditions.noise), None, fx=2, fy=2).round().astype(np.int8)


def _grip_point(side: int, place: float) -> tuple[float, float]:
    return ((0, place), (1, place), (place, 0), (place, 1))[side]
