"""What a file is, by its first bytes."""

import re

from tiltproof.errors import TiltproofError

# Enough for the second sync byte of a transport stream, the deepest mark below.
HEAD_BYTES = 256

# Keyed by Pillow's name for the format.
PHOTOS = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\x00\x00\x00",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,5}avif)",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
}

# Keyed by FFmpeg's name for the demuxer. None of these takes a list of other files to play.
VIDEOS = {
    "mov": rb"....(ftyp(?!M4[ABP] )|styp)|[\x00-\x08]...(moov|mdat|wide|free|skip)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI ",
    "mpegts": rb"G[\x00\x1f\x40].{186}G|....G[\x00\x1f\x40].{190}G",
}

# What people send by mistake, keyed by how a message names it.
OTHERS = {
    "a PDF": rb"%PDF",
    "an archive": rb"PK\x03\x04|\x1f\x8b",
    "audio only": rb"ID3|fLaC|RIFF....WAVE|....ftypM4[ABP] |#!AMR|\xff[\xf1\xf3\xf9\xfb]",
    "a playlist": rb"#EXTM3U|ffconcat",
    "a bare video stream without timestamps": rb"\x00\x00\x00\x01[\x09\x27\x40\x46\x67]",
    "text": rb"[^\x00-\x08\x0e-\x1f]+\Z",
}


def identify(head: bytes, signatures: dict[str, bytes]) -> str | None:
    return next((name for name, mark in signatures.items() if re.match(mark, head, re.DOTALL)), None)


def refusal(head: bytes, wanted: str) -> TiltproofError:
    found = "a video" if identify(head, VIDEOS) else identify(head, OTHERS)
    cause = f"is {found}, not a {wanted}" if found else f"is not a {wanted} in a supported format"
    return TiltproofError("unreadable", f"The file {cause}.")
