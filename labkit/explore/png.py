"""Lossless PNG in a hurry.

Pillow spends most of its time choosing a filter for each row, but a plot is mostly flat colour,
and compresses well enough with none. It leaves a palette image unfiltered, so the frame's bytes
are saved as one that is four times as wide, and then given the header of what they really are.
"""

import io
import struct
import zlib

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIGNATURE = b"\x89PNG\r\n\x1a\n"
RGBA = 6


def encode(pixels: NDArray[np.uint8]) -> bytes:
    """`pixels` has shape (height, width, 4)."""
    height, width, _ = pixels.shape
    wide = Image.frombuffer("P", (4 * width, height), pixels, "raw", "P", 0, 1)
    wide.putpalette(bytes(3 * 256))  # With fewer colours, it would keep fewer bits of each byte.
    file = io.BytesIO()
    wide.save(file, "png", compress_level=1)
    saved = file.getvalue()
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, RGBA, 0, 0, 0))
    return SIGNATURE + header + saved[saved.index(b"IDAT") - 4 :]  # From its length onwards.


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
