"""Print checksums.json: what SciPy, h5py, NumPy and Pillow read from a folder of real data.

Usage: checksums.py FOLDER > checksums.json
"""

import hashlib
import io
import json
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse
from PIL import Image


def flatten(value: Any) -> Iterator[bytes]:
    """Serialise a value as flatten in realdata_test.go does."""
    if scipy.sparse.issparse(value):
        value = value.toarray()
    if isinstance(value, dict):
        for name in sorted(value):
            yield name.encode()
            yield from flatten(value[name])
    elif isinstance(value, str):
        yield value.encode()
    elif value.dtype.kind == "U":
        yield "".join(row.rstrip() if value.size > 1 else row for row in value).encode()
    elif value.dtype.names:
        for record in value.flat:
            yield from flatten({name: record[name] for name in value.dtype.names})
    elif value.dtype == object:
        for item in value.flat:
            yield from flatten(item)
    else:
        yield np.array(value.shape, "<i8").tobytes()
        yield value.astype("<f8").tobytes()


def from_hdf5(node: Any) -> Any:
    if isinstance(node, h5py.Group):
        return {name: from_hdf5(node[name]) for name in node if name != "#refs#"}
    data = node[()].T
    if node.attrs["MATLAB_class"] == b"char":
        return "".join(map(chr, data.flat))
    if node.attrs["MATLAB_class"] == b"cell":
        return np.frompyfunc(lambda ref: from_hdf5(node.file[ref]), 1, 1)(data)
    return data


def read_mat(path: Path) -> dict[str, Any]:
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            return dict(from_hdf5(file))
    return {k: v for k, v in scipy.io.loadmat(path).items() if not k.startswith("__")}


def read_member(name: str, data: bytes) -> Any:
    if name.endswith(".txt"):
        return np.loadtxt(io.BytesIO(data), delimiter=",")
    if name.endswith(".png"):
        rgb = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
        return rgb @ np.array([299, 587, 114]) / 1000
    fields = json.loads(data).items()
    return {k: v if isinstance(v, str) else np.array(v) for k, v in fields}


def read_zip(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        return {n: read_member(n, archive.read(n)) for n in archive.namelist()}


def describe(root: dict[str, Any], with_shapes: bool) -> dict[str, Any]:
    digest = hashlib.sha256()
    for part in flatten(root):
        digest.update(part)
    shapes = {
        name: "×".join(map(str, value.shape))
        for name, value in root.items()
        if with_shapes and not isinstance(value, str) and value.dtype.kind in "fiuO"
    }
    return {"entries": len(root), "shapes": shapes, "sha256": digest.hexdigest()}


def main(folder: Path) -> None:
    result = {
        path.relative_to(folder).as_posix(): describe(read_mat(path), True)
        for path in sorted(folder.rglob("*.mat"))
    }
    for name in ["dsa-subset.zip", "eth80-32px.zip", "nucla-skeletons.zip"]:
        result[name] = describe(read_zip(folder / name), False)
    lines = [f'  "{k}": {json.dumps(v, ensure_ascii=False)}' for k, v in result.items()]
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
