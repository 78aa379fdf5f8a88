"""A program for the step `command`. Put your own network into describe()."""

import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def describe(frames: NDArray[np.uint8]) -> NDArray[Any]:
    """Turn frames × height × width × RGB into a row for each frame: here, the mean colour of each line."""
    return np.asarray(frames.mean(axis=2) / 255)


for line in sys.stdin.buffer:
    shape = json.loads(line)["shape"]
    pixels = sys.stdin.buffer.read(int(np.prod(shape)))
    rows = describe(np.frombuffer(pixels, np.uint8).reshape(shape)).astype("<f4")
    header = json.dumps({"shape": rows.shape, "dtype": "float32"})
    sys.stdout.buffer.write(header.encode() + b"\n" + rows.tobytes() + b"\n")
    sys.stdout.buffer.flush()
