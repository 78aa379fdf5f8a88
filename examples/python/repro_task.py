"""Connects a method written in Python to repro. It needs only NumPy.

    task = Task()
    for epoch in range(1, epochs + 1):
        loss = ...  # train on task.train.x and task.train.labels
        task.report(epoch, epochs, loss, predict=lambda: predict(task.test.x))
    task.finish(predict(task.test.x))

repro keeps the test labels, scores the predictions, and tells the method nothing.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Samples:
    """A set of samples. Each view is read when it is first used."""

    def __init__(self, path: Path, names: list[str], chosen: NDArray[np.bool_] | None = None) -> None:
        self._path, self._names = path, names
        self._chosen = slice(None) if chosen is None else chosen

    def _read(self, name: str) -> NDArray[Any]:
        with np.load(self._path) as arrays:
            array: NDArray[Any] = arrays[name]
            return array

    def view(self, name: str) -> NDArray[Any]:
        """Return a view as samples x rows x columns.

        With `input: frames` it has one item for each sample, a frames x features array of its own length.
        """
        if name not in self._names:
            raise KeyError(f"the data has no view {name!r}; its views are {self._names}")
        index = self._names.index(name)
        values = self._read(f"view{index}")
        if values.ndim == 3:
            return values[self._chosen]
        lengths = self._read(f"lengths{index}")
        sequences = np.empty(len(lengths), dtype=object)
        for i, frames in enumerate(np.split(values, np.cumsum(lengths)[:-1])):
            sequences[i] = frames
        return sequences[self._chosen]

    @cached_property
    def x(self) -> NDArray[Any]:
        """The first view, which for most data is the only one."""
        return self.view(self._names[0])


class Labelled(Samples):
    """Samples whose labels a method may know."""

    @cached_property
    def labels(self) -> Ints:
        """Classes, counted from 0."""
        return self._read("labels")[self._chosen]


class Training(Labelled):
    """The training samples, with what is known of each."""

    def __init__(self, path: Path, names: list[str], fields: dict[str, list[str]]) -> None:
        super().__init__(path, names)
        self.groups: Ints = self._read("groups")
        """Samples of one recording have the same number."""
        self.validation: NDArray[np.bool_] = self._read("validation") == 1
        """True for the samples that are in the task's validation set."""
        self.fields: dict[str, NDArray[np.str_]] = {name: np.array(values) for name, values in fields.items()}
        """Each sample's fields, as in fields["subject"]."""


class Task:
    """One trial: a split of a dataset, and the options to run it with."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder: Path = Path(sys.argv[-1] if folder is None else folder)
        """A private folder, also for temporary files. It is removed afterwards."""
        if not (self.folder / "task.json").exists():
            raise SystemExit("This is a method for repro: name it in an experiment file, and use `repro run`.")
        task = json.loads((self.folder / "task.json").read_text(encoding="utf-8"))
        self.kind: str = task["task"]
        """classification, clustering or verification."""
        self.classes: int = task["classes"]
        self.seed: int = task["seed"]
        self.params: dict[str, Any] = task["params"]
        self.views: list[str] = task["views"]
        self.test: Samples = Samples(self.folder / "test.npz", self.views)
        """The samples to label, cluster or compare."""
        self.resume: Path | None = self.folder / "resume" if (self.folder / "resume").exists() else None
        """The last checkpoint of this trial, if an earlier run of it was interrupted."""
        self._curves: bool = task["curves"]
        self._fields: dict[str, list[str]] = task["fields"]

    @cached_property
    def train(self) -> Training:
        """The labelled samples. Clustering has none."""
        if self.kind == "clustering":
            raise ValueError("a clustering task has no training samples; cluster task.test")
        return Training(self.folder / "train.npz", self.views, self._fields)

    @cached_property
    def validation(self) -> Labelled:
        """What `tune` would validate on: the set that the protocol names, or else some of the training samples."""
        if (self.folder / "validation.npz").exists():
            return Labelled(self.folder / "validation.npz", self.views)
        if not self.train.validation.any():
            raise ValueError("there are too few training samples to hold some out for validation")
        return Labelled(self.folder / "train.npz", self.views, self.train.validation)

    def report(
        self,
        epoch: int,
        epochs: int,
        loss: SupportsFloat,
        predict: Callable[[], ArrayLike] | None = None,
        save: Callable[[BinaryIO], object] | None = None,
    ) -> None:
        """Report an epoch, counted from 1.

        `predict` returns what `finish` takes, and is called only if the experiment has `curves: true`.
        `save` writes a checkpoint to the file that it is given, which a later run finds as `resume`.
        """
        if predict is not None and self._curves:
            np.save(self.folder / f"epoch-{epoch}.npy", np.asarray(predict()))
        self._event(f"epoch {epoch} {epochs} {float(loss)!r}")
        if save is not None:
            partial = self.folder / "checkpoint.partial"
            with partial.open("wb") as file:
                save(file)
            partial.replace(self.folder / "checkpoint")

    def note(self, text: str) -> None:
        """Add a footnote to the score, such as a value that was chosen from the data."""
        self._event(f"note {text}")

    def meaningless(self, reason: str) -> None:
        """Mark the score as telling nothing about the method, as when the training was far from done."""
        self._event(f"meaningless {reason}")

    def finish(self, answers: ArrayLike) -> None:
        """Hand in a class or cluster for each test sample, or in verification their n x n similarities."""
        np.save(self.folder / "output.npy", np.asarray(answers))

    def _event(self, line: str) -> None:
        with (self.folder / "events.txt").open("a", encoding="utf-8") as file:
            file.write(" ".join(line.split()) + "\n")
