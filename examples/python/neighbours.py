"""A method that uses the files themselves: k nearest neighbours and kernel k-means on subspaces."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]


def load(path: Path, views: int) -> list[Floats]:
    """Return an array of samples x features x order for each view."""
    with np.load(path) as arrays:
        return [arrays[f"view{v}"] for v in range(views)]


def kernel(a: list[Floats], b: list[Floats]) -> Floats:
    """Return the projection kernel, summed over the views."""
    total = np.zeros((len(a[0]), len(b[0])))
    for left, right in zip(a, b):
        for i, basis in enumerate(left):
            total[i] += np.square(basis.T @ right).sum(axis=(1, 2))
    return total


def vote(similarity: Floats, labels: Labels, k: int) -> Labels:
    """Give each row the commonest label of its k most similar columns."""
    nearest = np.argsort(-similarity, axis=1)[:, :k]
    return np.array([np.bincount(labels[row]).argmax() for row in nearest])


def kernel_k_means(gram: Floats, clusters: int, seed: int) -> Labels:
    """Group the samples, starting from randomly chosen ones."""
    starts = np.random.default_rng(seed).choice(len(gram), clusters, replace=False)
    groups: Labels = gram[:, starts].argmax(axis=1)
    for _ in range(100):
        members = np.eye(clusters)[groups]
        means = members / members.sum(axis=0).clip(min=1)
        products = gram @ means
        groups = (2 * products - (means * products).sum(axis=0)).argmax(axis=1)
    return groups


def main(folder: Path) -> None:
    """Answer the task in the folder."""
    task = json.loads((folder / "task.json").read_text(encoding="utf-8"))
    test = load(folder / "test.npz", len(task["views"]))
    output: Floats | Labels
    if task["task"] == "classification":
        train = load(folder / "train.npz", len(task["views"]))
        labels = np.load(folder / "train.npz")["labels"]
        output = vote(kernel(test, train), labels, task["params"].get("k", 1))
    elif task["task"] == "clustering":
        output = kernel_k_means(kernel(test, test), task["classes"], task["seed"])
    else:
        output = kernel(test, test)
    np.save(folder / "output.npy", output)


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
