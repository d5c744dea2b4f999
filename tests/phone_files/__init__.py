"""Writers of the files that people really send. Each variant holds the same scene as the plain one."""

from phone_files.photos import PHOTO_VARIANTS, write_photo
from phone_files.videos import VIDEO_VARIANTS, write_video

__all__ = ["PHOTO_VARIANTS", "VIDEO_VARIANTS", "write_photo", "write_video"]
