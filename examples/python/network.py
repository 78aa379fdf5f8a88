"""A PyTorch method on raw frames: a small network with batch normalisation, averaged over time."""

from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from repro_task import Task
from torch import Tensor, nn


class Network(nn.Module):
    """Maps each frame to features, and classifies their mean, so that sequences may have any length."""

    def __init__(self, features: int, width: int, classes: int, bn: bool) -> None:
        super().__init__()
        self.frame = nn.Sequential(nn.Linear(features, width), nn.BatchNorm1d(width) if bn else nn.Identity(), nn.ReLU())
        self.head = nn.Linear(width, classes)

    def forward(self, sequences: list[Tensor]) -> Tensor:
        frames = self.frame(torch.cat(sequences)).split([len(sequence) for sequence in sequences])
        return self.head(torch.stack([sequence.mean(dim=0) for sequence in frames]))


def main() -> None:
    task = Task()
    epochs, batch_size = task.params["epochs"], task.params["batch"]
    device = "cuda" if torch.cuda.is_available() else "cpu"

    def tensors(sequences: NDArray[Any]) -> list[Tensor]:
        return [torch.tensor(frames, dtype=torch.float32, device=device) for frames in sequences]

    train, test, labels = tensors(task.train.x), tensors(task.test.x), torch.tensor(task.train.labels, device=device)
    torch.manual_seed(task.seed)
    network = Network(train[0].shape[1], task.params["width"], task.classes, task.params["bn"]).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=task.params["rate"])
    done = 0
    if task.resume:
        state = torch.load(task.resume)
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["epoch"]

    @torch.no_grad()
    def predict() -> NDArray[Any]:
        network.eval()  # Batch normalisation must use the training statistics, not the test set's.
        return network(test).argmax(dim=1).cpu().numpy()

    for epoch in range(done + 1, epochs + 1):
        network.train()
        torch.manual_seed(task.seed + epoch)  # so that a resumed training shuffles as an unbroken one does
        total = 0.0
        for batch in torch.randperm(len(train)).split(batch_size):
            loss = nn.functional.cross_entropy(network([train[i] for i in batch]), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() * len(batch)
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
        task.report(epoch, epochs, total / len(train), predict, save=partial(torch.save, state))
    task.finish(predict())


if __name__ == "__main__":
    main()
