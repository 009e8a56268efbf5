"""Serializes the scene for static/payload.js."""

import base64
import json
import struct
import zlib
from typing import Any

import numpy as np

_ALIGNMENT = 8  # a JavaScript typed array must start at a multiple of its item size
_COMPRESSION_LEVEL = 3


def encode_payload(scene: dict[str, Any]) -> str:
    """Return base64 of a zlib stream: the JSON's byte length as uint32, the JSON, and the arrays.

    In the JSON, each NumPy array is replaced by its dtype, byte offset and length. Base64 has no
    character with a meaning in HTML, so no text in `scene` can become markup.
    """
    array_bytes = bytearray()

    def store_array(array: np.ndarray) -> dict[str, Any]:
        array_bytes.extend(bytes(-len(array_bytes) % _ALIGNMENT))
        reference = {"dtype": array.dtype.name, "offset": len(array_bytes), "length": array.size}
        array_bytes.extend(array.tobytes())
        return reference

    text = json.dumps(
        scene, default=store_array, ensure_ascii=False, allow_nan=False, separators=(",", ":")
    ).encode()
    text += b" " * (-(4 + len(text)) % _ALIGNMENT)
    stream = zlib.compress(struct.pack("<I", len(text)) + text + array_bytes, _COMPRESSION_LEVEL)
    return base64.b64encode(stream).decode()
