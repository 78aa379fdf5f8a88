#!/usr/bin/env python3
"""Files to subspaces in NumPy, SciPy and Pillow, as a speed baseline.

Reads every matching member of a zip and prints the time taken, without imports, as JSON.
images: a sample is a folder of frames. amc: a sample is a motion, with its mean pose removed.
mat: a sample is a file of one array: a covariance if it is square, else frames x features.
"""

import argparse
import io
import json
import multiprocessing
import os
import posixpath
import time
import zipfile
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import scipy.io
import scipy.linalg
from numpy.typing import NDArray
from PIL import Image
from threadpoolctl import threadpool_limits

Floats = NDArray[np.float64]
EXTENSIONS = {
    "images": (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pbm"),
    "amc": (".amc",),
    "mat": (".mat",),
}


def leading_eigenvectors(matrix: Floats, order: int) -> tuple[Floats, Floats]:
    wanted = [len(matrix) - order, len(matrix) - 1]
    values, vectors = scipy.linalg.eigh(
        matrix, subset_by_index=wanted, check_finite=False
    )
    return values[::-1], vectors[:, ::-1]


def subspace(frames: Floats, order: int) -> Floats:
    """The leading right singular vectors, from the smaller Gram matrix: faster than an SVD."""
    if len(frames) >= frames.shape[1]:
        return leading_eigenvectors(frames.T @ frames, order)[1]
    values, vectors = leading_eigenvectors(frames @ frames.T, order)
    return frames.T @ (vectors / np.sqrt(values))


def rotate(matrices: Floats, axis: int, sin: Floats, cos: Floats) -> None:
    """Multiply on the right, in place, by a rotation about an axis. matrices is column x row x frame."""
    u, v = matrices[(axis + 1) % 3], matrices[(axis + 2) % 3]
    u[:], v[:] = cos * u + sin * v, cos * v - sin * u


@dataclass
class Bone:
    parent: str
    axes: list[int]  # of its rotations, in the file's order
    frame: Floats
    offset: Floats  # in its own frame


class Skeleton:
    """An ASF file as HDM05 has them: degrees, XYZ axes, and a root of TX TY TZ RX RY RZ."""

    def __init__(self, text: str) -> None:
        head, rest = text.split(":bonedata")
        blocks, hierarchy = rest.split(":hierarchy")
        self.unit = float(head.split("length")[1].split()[0])
        rows = [line.split() for line in hierarchy.splitlines()]
        parents = {child: row[0] for row in rows for child in row[1:]}
        self.bones = {"root": Bone("", [0, 1, 2], np.eye(3), np.zeros(3))}
        for block in blocks.split("begin")[1:]:
            fields = {w[0]: w[1:] for w in map(str.split, block.splitlines()) if w}
            columns = np.eye(3)[:, :, None]
            angles = np.radians(np.array(fields["axis"][:3], float))[:, None]
            for axis in (2, 1, 0):
                rotate(columns, axis, np.sin(angles[axis]), np.cos(angles[axis]))
            length = float(fields["length"][0]) / self.unit
            offset = columns[:, :, 0] @ np.array(fields["direction"], float) * length
            axes = ["xyz".index(name[1]) for name in fields.get("dof", [])]
            name = fields["name"][0]
            self.bones[name] = Bone(parents[name], axes, columns[:, :, 0].T, offset)

    def positions(self, data: bytes) -> Floats:
        """Frames x (3 joints), with each step done for all frames at once."""
        values, first_row = parse_motion(data)
        radians = np.radians(values)
        sin, cos = np.sin(radians), np.cos(radians)
        world = {"": np.repeat(np.eye(3)[:, :, None], values.shape[1], 2)}
        ends = {"": values[first_row["root"] :][:3] / self.unit}
        first_row["root"] += 3
        for name, bone in self.bones.items():
            above = self.bones[bone.parent].frame if bone.parent else np.eye(3)
            turned = bone.frame.T @ above @ world[bone.parent].reshape(3, -1)
            world[name] = turned.reshape(3, 3, -1)
            for k, axis in reversed(list(enumerate(bone.axes))):
                row = first_row[name] + k
                rotate(world[name], axis, sin[row], cos[row])
            ends[name] = ends[bone.parent] + (bone.offset @ turned).reshape(3, -1)
        return np.concatenate([ends[name] for name in self.bones]).T


def parse_motion(data: bytes) -> tuple[Floats, dict[str, int]]:
    """Channels x frames and each bone's first row. Joining each frame's lines lets loadtxt's C parser do the work."""
    data = data.replace(b"\r", b"").rstrip()
    start = data.index(b"\n1\n") + 1
    lines = data[start : data.index(b"\n2\n")].decode().splitlines()
    first_row: dict[str, int] = {}
    columns: list[int] = []
    column = 1
    for name, *numbers in map(str.split, lines[1:]):
        first_row[name] = len(columns)
        columns += range(column + 1, column + 1 + len(numbers))
        column += 1 + len(numbers)
    text = np.frombuffer(data, np.uint8, offset=start).copy()
    breaks = np.flatnonzero(text == ord("\n"))
    text[breaks] = ord(" ")
    text[breaks[len(lines) - 1 :: len(lines)]] = ord("\n")
    values = np.loadtxt(io.BytesIO(text.tobytes()), usecols=columns, comments=None)
    return np.ascontiguousarray(values.T), first_row


class Loader:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.archive = zipfile.ZipFile(arguments.zip)
        self.skeletons = {
            posixpath.basename(name)[:-4]: Skeleton(self.read(name).decode("latin-1"))
            for name in self.archive.namelist()
            if arguments.kind == "amc" and name.lower().endswith(".asf")
        }

    def read(self, name: str) -> bytes:
        return self.archive.read(name)

    def samples(self) -> list[list[str]]:
        kind = self.arguments.kind
        groups = defaultdict(list)
        for name in sorted(self.archive.namelist()):
            if name.lower().endswith(EXTENSIONS[kind]):
                groups[posixpath.dirname(name) if kind == "images" else name].append(
                    name
                )
        return list(groups.values())

    def grey(self, name: str) -> bytes:
        image = Image.open(io.BytesIO(self.read(name))).convert("L")
        size = self.arguments.size
        return (image.resize(size) if size else image).tobytes()

    def basis(self, names: list[str]) -> Floats:
        order = self.arguments.order
        if self.arguments.kind == "images":
            pixels = np.frombuffer(b"".join(map(self.grey, names)), np.uint8)
            return subspace(pixels.reshape(len(names), -1).astype(float), order)
        data = self.read(names[0])
        if self.arguments.kind == "amc":
            file = posixpath.basename(names[0])
            actor = max(filter(file.startswith, self.skeletons), key=len)
            poses = self.skeletons[actor].positions(data)
            return subspace(poses - poses.mean(0), order)
        variables = scipy.io.loadmat(io.BytesIO(data))
        matrix = next(v for k, v in variables.items() if k[:2] != "__").astype(float)
        if matrix.shape[0] == matrix.shape[1]:
            return leading_eigenvectors(matrix, order)[1]
        return subspace(matrix, order)


def load_share(arguments: argparse.Namespace, worker: int) -> list[Floats]:
    loader = Loader(arguments)
    return list(map(loader.basis, loader.samples()[worker :: arguments.workers]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=EXTENSIONS)
    parser.add_argument("zip")
    parser.add_argument("--order", type=int, required=True)
    parser.add_argument("--size", type=int, nargs=2, metavar=("W", "H"))
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="processes")
    arguments = parser.parse_args()

    Image.preinit()
    threadpool_limits(1)  # threads slow down matrices this small
    start = time.perf_counter()
    if arguments.workers == 1:
        shares = [load_share(arguments, 0)]
    else:
        with multiprocessing.get_context("fork").Pool(arguments.workers) as pool:
            jobs = [(arguments, worker) for worker in range(arguments.workers)]
            shares = pool.starmap(load_share, jobs)
    bases = np.stack([basis for share in shares for basis in share])
    seconds = time.perf_counter() - start
    report = {"seconds": seconds, "shape": bases.shape, "workers": arguments.workers}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
