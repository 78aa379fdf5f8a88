"""Writes reference.json: what NumPy makes of each step. Run it in this folder."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def unit(v: Array) -> Array:
    return np.asarray(v / np.linalg.norm(v, axis=-1, keepdims=True))


def body_axes(joints: Array) -> Array:
    """Returns frames x axes x 3, by Gram-Schmidt on joints 1 to 2 and 3 to 4."""
    x = unit(joints[:, 1] - joints[:, 0])
    up = joints[:, 3] - joints[:, 2]
    y = unit(up - (up * x).sum(1, keepdims=True) * x)
    return np.stack([x, y, np.cross(x, y)], axis=1)


def resample(frames: Array, length: int) -> Array:
    times = np.linspace(0, len(frames) - 1, length)
    return np.stack([np.interp(times, np.arange(len(frames)), column) for column in frames.T], axis=1)


def fill(frames: Array) -> Array:
    known = ~np.isnan(frames) & (frames != 0).any(1, keepdims=True)
    times = np.arange(len(frames))
    return np.stack([np.interp(times, times[k], column[k]) for column, k in zip(frames.T, known.T)], axis=1)


def main() -> None:
    rng = np.random.default_rng(1)
    clip, first, second = (np.round(5 + 2 * rng.normal(size=(t, 12)), 2) for t in (6, 3, 4))
    first[:, 0] = second[:, 0] = 0.7
    holes = clip.copy()
    holes[2] = 0
    holes[0, 1] = holes[3, 2] = holes[4:, 3] = np.nan
    joints, pairs, training = clip.reshape(6, 4, 3), clip.reshape(6, 6, 2), np.vstack([first, second])
    deviation = np.where(np.ptp(training, axis=0) == 0, 1, training.std(0))
    results = {
        "root: {joint: 2}": joints - joints[:, 1:2],
        "root: {joint: 6, size: 2}": pairs - pairs[:, 5:],
        "scale: {bone: [4, 1]}": clip / np.linalg.norm(joints[:, 3] - joints[:, 0], axis=1).mean(),
        "rotate: {across: [1, 2], up: [3, 4]}": joints @ body_axes(joints)[0].T,
        "rotate: {across: [1, 2], up: [3, 4], each_frame: true}": np.einsum("tjk,tak->tja", joints, body_axes(joints)),
        "velocity": np.diff(clip, axis=0),
        "velocity: {positions: true}": np.hstack([clip[1:], np.diff(clip, axis=0)]),
        "resample: {frames: 4}": resample(clip, 4),
        "resample: {frames: 9}": resample(clip, 9),
        "fill_missing": fill(holes),
        "unit_length": unit(clip),
        "standardize": (clip - training.mean(0)) / deviation,
    }
    document = {
        "clip": clip.tolist(),
        "holes": [[None if np.isnan(x) else x for x in frame] for frame in holes.tolist()],
        "training": [first.tolist(), second.tolist()],
        "results": {step: np.round(r.reshape(len(r), -1), 13).tolist() for step, r in results.items()},
    }
    Path("reference.json").write_text(json.dumps(document, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
