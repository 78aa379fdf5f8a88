"""Write the readers' test fixtures with NumPy, SciPy, h5py and Pillow."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray
from PIL import Image

FORMATS = Path(__file__).resolve().parent.parent
CUBE = np.arange(12).reshape(2, 3, 2)
SPARSE = np.array([[0, 1.5, 0], [2, 0, 0]])
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


def extremes(code: str) -> NDArray[Any]:
    return np.array([np.iinfo(code).min, 1, np.iinfo(code).max], code)


def write_numpy(folder: Path) -> None:
    arrays: dict[str, Any] = {
        f"{code}_{endian}_{order}": cube.astype(mark + code)
        for code in [*INTEGERS, "f2", "f4", "f8"]
        for endian, mark in [("little", "<"), ("big", ">")]
        for order, cube in [("C", CUBE), ("F", np.asfortranarray(CUBE))]
    }
    arrays |= {code: extremes(code) for code in INTEGERS}
    arrays |= {
        "half": np.array([-2.5, 2.0**-24, 65504, np.inf, np.nan], "f2"),
        "bool": np.array([True, False]),
        "scalar": np.float64(2.5),
        "empty": np.zeros((0, 3)),
        "labels": np.array([["walk", "é"], ["", "跑😀"]], ">U4", order="F"),
        "bytes": np.array([b"ab", b"c"]),
        "title": np.array("one"),
        "layer.weight": np.ones(1),
        "complex": np.array([1j]),
        "objects": np.array([None]),
        "records": np.zeros(1, [("a", "f8")]),
        "dates": np.array(["2020-01-01"], "M8[D]"),
    }
    np.savez_compressed(folder / "types.npz", **arrays)
    np.save(folder / "objects.npy", np.array([None]))
    with open(folder / "version3.npy", "wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(CUBE, "f4"), (3, 0))


def write_v5(folder: Path) -> None:
    variables: dict[str, Any] = {code: extremes(code) for code in INTEGERS}
    variables |= {
        "cube": CUBE.astype("f8"),
        "single": np.array([[0.5, -2]], "f4"),
        "logical": np.array([[True, False]]),
        "text": "Zoë",
        "rows": np.array(["ab ", "cde"]),
        "nothing": np.zeros((0, 3)),
        "blank": "",
        "complex": np.array([[1j]]),
        "sparse": scipy.sparse.csc_matrix(SPARSE),
        "mask": scipy.sparse.csc_matrix(SPARSE > 0),
        "cell": np.array([[1.0, "b"], [np.zeros((0, 0)), 4.0]], object),
        "nested": {"z": 1.0, "inner": {"name": "x"}},
        "people": np.array(
            [[(1.0, "a"), (2.0, "b")], [(3.0, "c"), (4.0, "d")]],
            [("id", object), ("code", object)],
        ),
    }
    scipy.io.savemat(folder / "v6.mat", variables)
    scipy.io.savemat(folder / "v7.mat", variables, do_compression=True)
    plain = ["i2", "u1", "u2", "i4", "single", "rows", "nothing", "complex", "sparse"]
    v4 = {name: variables[name] for name in plain} | {"matrix": SPARSE, "text": "Zoe"}
    scipy.io.savemat(folder / "v4.mat", v4, format="4")


def mark(node: Any, matlab_class: str, **attributes: Any) -> Any:
    node.attrs["MATLAB_class"] = np.bytes_(matlab_class)
    for name, value in attributes.items():
        node.attrs["MATLAB_" + name] = value
    return node


def put(group: Any, name: str, data: Any, matlab_class: str, **storage: Any) -> Any:
    """Store an array as MATLAB does, with its axes reversed."""
    dataset = group.create_dataset(name, data=np.atleast_2d(data).T, **storage)
    return mark(dataset, matlab_class)


def put_text(group: Any, name: str, *rows: str) -> Any:
    return put(group, name, np.array([list(map(ord, r)) for r in rows], "u2"), "char")


def put_empty(group: Any, name: str, shape: list[int], matlab_class: str) -> Any:
    dataset = group.create_dataset(name, data=np.array(shape, "u8"))
    return mark(dataset, matlab_class, empty=np.uint8(1))


def put_struct(group: Any, name: str, fields: list[str]) -> Any:
    struct = mark(group.create_group(name), "struct")
    names = np.empty(len(fields), h5py.vlen_dtype(np.dtype("S1")))
    for i, field in enumerate(fields):
        names[i] = np.array(list(field), "S1")
    struct.attrs["MATLAB_fields"] = names
    return struct


def put_sparse(file: Any, name: str, dense: NDArray[Any], matlab_class: str) -> None:
    matrix = scipy.sparse.csc_matrix(dense)
    group = mark(file.create_group(name), matlab_class, sparse=np.uint64(len(dense)))
    group["data"] = matrix.data
    group["ir"] = matrix.indices.astype("u8")
    group["jc"] = matrix.indptr.astype("u8")


def references(rows: list[list[Any]]) -> NDArray[Any]:
    return np.array([[node.ref for node in row] for row in rows], h5py.ref_dtype)


def write_v73(path: Path) -> None:
    """Write the variables of write_v5 in MATLAB's HDF5 layout."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for code in INTEGERS:
            put(file, code, extremes(code), np.dtype(code).name)
        put(file, "cube", CUBE.astype("f8"), "double", chunks=(1, 2, 2), compression=3)
        put(file, "single", np.array([0.5, -2], "f4"), "single")
        put(file, "logical", np.array([1, 0], "u1"), "logical")
        put_text(file, "text", "Zoë")
        put_text(file, "rows", "ab ", "cde")
        put_empty(file, "nothing", [0, 3], "double")
        put_empty(file, "blank", [0, 0], "char")
        put(file, "complex", np.zeros(1, [("real", "f8"), ("imag", "f8")]), "double")
        put_sparse(file, "sparse", SPARSE, "double")
        put_sparse(file, "mask", (SPARSE > 0).astype("u1"), "logical")
        mark(put(file, "table", np.ones(6, "u4"), "table"), "table", object_decode=3)

        refs = file.create_group("#refs#")
        empty = put_empty(refs, "empty", [0, 0], "canonical empty")
        ids = [put(refs, f"id{i}", float(i), "double") for i in range(1, 5)]
        codes = [put_text(refs, code, code) for code in "abcd"]
        put(file, "cell", references([[ids[0], codes[1]], [empty, ids[3]]]), "cell")
        put(file, "empties", references([[empty, empty]]), "cell")
        nested = put_struct(file, "nested", ["z", "inner"])
        put(nested, "z", 1.0, "double")
        put_text(put_struct(nested, "inner", ["name"]), "name", "x")
        people = put_struct(file, "people", ["id", "code"])
        people["id"] = references([ids[:2], ids[2:]]).T
        people["code"] = references([codes[:2], codes[2:]]).T
    with open(path, "r+b") as header:
        header.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_plain_hdf5(folder: Path) -> None:
    with h5py.File(folder / "plain.h5", "w") as file:
        file["group/cube"] = CUBE.astype(">i2")
        file["again"] = file["group"]
        # A name that is not ASCII moves a group of more than eight to the newer format.
        for name in ["José", *map(str, range(10))]:
            file[f"people/{name}"] = len(name)
        file["scalar"] = 2.5
        file["flags"] = np.array([True, False])
        file["names"] = ["walk", "", "Zoë"]
        file["codes"] = np.array([b"ab", b"c"])
        file["link"] = h5py.SoftLink("/scalar")
        file.create_dataset("lzf", data=CUBE, compression="lzf")
        file.create_dataset("unwritten", (2,), "f8")
        file.create_dataset("gaps", (5,), "f4", chunks=(2,), fillvalue=7)[2:4] = 1
        filters = {"shuffle": True, "compression": "gzip", "fletcher32": True}
        file.create_dataset("filtered", data=CUBE, chunks=(2, 2, 2), **filters)
        file.create_dataset("many", data=np.arange(100, dtype="u1"), chunks=(1,))
    with h5py.File(folder / "latest.h5", "w", libver="latest") as file:
        file["cube"] = CUBE.astype("f2")
        put(file, "marked", SPARSE, "double")
        file.create_dataset("chunked", data=CUBE, chunks=(1, 1, 1))
        for i in range(20):
            file[f"large/{i}"] = file["cube"]
    with h5py.File(folder / "crowd.h5", "w", libver="latest") as file:
        file["x"] = 1
        for i in range(1500):
            file[str(i)] = file["x"]


def write_hostile_hdf5(folder: Path) -> None:
    with h5py.File(folder / "huge.h5", "w") as file:
        file.create_dataset("x", (10**6, 10**6), "f8", chunks=(10, 10))
    with h5py.File(folder / "hollow.h5", "w") as file:
        file.create_dataset("x", (16000, 16000), "f8", chunks=(10, 10))[0, 0] = 1
    with h5py.File(folder / "false-chunk.h5", "w") as file:
        shape = (10000, 10000)
        dataset = file.create_dataset("x", shape, "f8", chunks=shape, compression=1)
        dataset.id.write_direct_chunk((0, 0), b"too short")
    with h5py.File(folder / "cycle.h5", "w") as file:
        cell = file.create_dataset("x", (1, 1), h5py.ref_dtype)
        mark(cell, "cell")[0, 0] = cell.ref
    with h5py.File(folder / "doubling.h5", "w", libver="latest") as file:
        group = file.create_group("x")
        for _ in range(40):
            group["b"] = group.create_group("a")
            group = group["a"]
    with h5py.File(folder / "deep.h5", "w", libver="latest") as file:
        file.create_group("x/" * 70)


def write_images(folder: Path) -> None:
    """Write images, and an archive of what Pillow makes of them."""
    y, x = np.mgrid[:13, :19]
    noise = np.random.default_rng(1).integers(0, 40, (13, 19, 4))
    pixels = np.dstack([11 * x, 17 * y, 200 * (x > y), 7 * (x + y)]) + noise
    rgba = Image.fromarray(pixels.astype("u1"))
    rgb = rgba.convert("RGB")
    modes = {
        "png": ["1", "L", "LA", "P", "RGB", "RGBA"],
        "jpg": ["L", "RGB", "CMYK"],
        "bmp": ["1", "L", "P", "RGB", "RGBA"],
        "pnm": ["1", "L", "RGB"],
        "tif": ["1", "L", "RGB"],
    }
    expected: dict[str, Any] = {}
    for extension, names in modes.items():
        for mode in names:
            path = folder / f"{'bit' if mode == '1' else mode.lower()}.{extension}"
            (rgba if "A" in mode else rgb).convert(mode).save(path)
            expected[path.name] = np.asarray(Image.open(path).convert("L"))
    deep = (pixels[..., 0] * 250).astype("u2")
    rgb.save(folder / "lzw.tif", compression="tiff_lzw")
    expected["lzw.tif"] = expected["rgb.tif"]
    rgb.convert("1").save(
        folder / "pages.tif", save_all=True, append_images=[rgb.convert("1")]
    )
    for name in ["deep.png", "deep.pnm", "deep.tif"]:
        Image.fromarray(deep).save(folder / name)
        expected[name] = deep / 257
    np.savez_compressed(folder / "decoded.npz", **expected)

    # Mid-range levels keep the overshoot inside 0 to 255, where Pillow's floats are not clipped.
    source = Image.fromarray((64 + pixels[..., 2] / 2).astype("f4"))
    resized: dict[str, Any] = {"source": np.asarray(source)}
    for size in [(7, 5), (19, 4), (25, 20), (1, 1)]:
        resized[f"{size[0]}x{size[1]}"] = np.asarray(source.resize(size))
    np.savez_compressed(folder / "resized.npz", **resized)


if __name__ == "__main__":
    write_numpy(FORMATS / "npy/testdata")
    write_v5(FORMATS / "matfile/testdata")
    write_v73(FORMATS / "matfile/testdata/v73.mat")
    write_plain_hdf5(FORMATS / "matfile/testdata")
    write_hostile_hdf5(FORMATS / "matfile/testdata")
    write_images(FORMATS / "frames/testdata")
