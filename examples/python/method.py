"""A method to start from: softmax regression on each subspace's projection matrix."""

from functools import partial

import numpy as np
from repro_task import Floats, Ints, Task


def features(bases: Floats) -> Floats:
    """Flatten X Xᵀ, which does not depend on the choice of the basis X."""
    return (bases @ bases.transpose(0, 2, 1)).reshape(len(bases), -1)


def main() -> None:
    task = Task()
    epochs, rate, decay = task.params["epochs"], task.params["rate"], task.params["decay"]
    train, test = features(task.train.x), features(task.test.x)
    targets = np.eye(task.classes)[task.train.labels]

    weights, done = np.zeros((train.shape[1], task.classes)), 0
    if task.resume:
        with np.load(task.resume) as state:
            weights, done = state["weights"], int(state["epoch"])

    def predict() -> Ints:
        return (test @ weights).argmax(axis=1)

    for epoch in range(done + 1, epochs + 1):
        logits = train @ weights
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        loss = -(targets * logits).sum(axis=1).mean()
        weights -= rate * (train.T @ (np.exp(logits) - targets) / len(train) + decay * weights)
        task.report(epoch, epochs, loss, predict, save=partial(np.savez, weights=weights, epoch=epoch))
    task.finish(predict())


if __name__ == "__main__":
    main()
