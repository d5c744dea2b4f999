"""The time of Pouliquen et al.'s pipeline, from a video to a score. Random weights cost the same."""

import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np

from tiltproof.document.canvas import homography_between, outline

FPS, SPAN, PAGE_WH, SIDE = 15, 5, (1123, 709), 224


def seconds_for(clip):
    import torch
    from transformers import VideoMAEConfig, VideoMAEForVideoClassification

    small = {"hidden_size": 384, "num_attention_heads": 6, "intermediate_size": 1536}
    network = VideoMAEForVideoClassification(VideoMAEConfig(**small, num_frames=SPAN, num_labels=2)).eval()

    def once():
        started = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder, av.open(clip) as container:
            stream = container.streams.video[0]
            stream.codec_context.thread_type = "AUTO"
            for index, frame in enumerate(container.decode(stream)):
                if index % round(stream.average_rate / FPS) == 0:
                    cv2.imwrite(f"{folder}/{index:05}.jpg", frame.to_ndarray(format="bgr24"))
            regions = [_region(cv2.imread(str(path))) for path in sorted(Path(folder).iterdir())]
        frames = np.array(regions[: len(regions) // SPAN * SPAN], np.float32)
        spans = torch.from_numpy(np.abs(frames - np.median(frames, axis=0)) / 255).reshape(
            -1, SPAN, SIDE, SIDE, 3
        )
        with torch.inference_mode():
            network(spans.permute(0, 1, 4, 2, 3)).logits.softmax(1).mean()
        return time.perf_counter() - started

    return min(once() for _ in range(3))


def _region(picture):
    """The corners are given, so any will do."""
    corners_xy = outline(900, 570) + 60
    page = cv2.warpPerspective(picture, homography_between(corners_xy, outline(*PAGE_WH)), PAGE_WH)
    return cv2.resize(page[190:520, 170:500], (SIDE, SIDE))
