"""Lossless PNG in a hurry, for frames that differ only in one band of rows.

Pillow spends most of its time choosing a filter for each row. A plot is mostly flat colour,
and compresses well enough with none. The titles and labels outside the band are compressed once.
"""

import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
ZLIB_HEADER = b"\x78\x01"
RGBA = 6
# Compressing is the largest part of a frame, and zlib lets another thread share it.
_HELPER = ThreadPoolExecutor(1)

Pixels = NDArray[np.uint8]


class Encoder:
    def __init__(self, background: Pixels, top: int, bottom: int) -> None:
        """`background` has shape (height, width, 4). Frames may change rows top to bottom - 1."""
        height, width, _ = background.shape
        self._header = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, RGBA, 0, 0, 0))
        self._rows = np.zeros((height, 1 + 4 * width), np.uint8)  # A leading 0 means "no filter".
        self._rows[:, 1:] = background.reshape(height, -1)
        self._band = slice(top, bottom)
        self._above = ZLIB_HEADER + _deflated(self._rows[:top], zlib.Z_SYNC_FLUSH)
        self._below = _deflated(self._rows[bottom:], zlib.Z_FINISH)

    def encode(self, frame: Pixels) -> bytes:
        self._rows[self._band, 1:] = frame.reshape(len(frame), -1)[self._band]
        band = self._rows[self._band]
        first, second = np.split(band, [len(band) * 3 // 5])  # This thread has the checksum too.
        meanwhile = _HELPER.submit(_deflated, first, zlib.Z_SYNC_FLUSH)
        rest = _deflated(second, zlib.Z_SYNC_FLUSH) + self._below
        checksum = struct.pack(">I", zlib.adler32(self._rows.data))
        stream = self._above + meanwhile.result() + rest + checksum
        return SIGNATURE + self._header + _chunk(b"IDAT", stream) + _chunk(b"IEND", b"")


def _deflated(rows: Pixels, ending: int) -> bytes:
    """Compress with no header, and end on a whole byte, so that the pieces can be joined."""
    compressor = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    return compressor.compress(rows.ravel().data) + compressor.flush(ending)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
