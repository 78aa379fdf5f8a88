#!/usr/bin/env python3
"""SPDNet in PyTorch, layer by layer, as a speed baseline. Prints training samples per second as JSON.

The inputs are sample covariances with a ridge of a thousandth of their trace.
"""

import argparse
from typing import Any

import torch
import torch_timing
from torch import Tensor

SHAPES: dict[str, dict[str, Any]] = {
    "afew": {"dim": 400, "dims": [200, 100, 50], "classes": 7},
    "hdm05": {"dim": 93, "dims": [70, 50, 30], "classes": 130},
}
THRESHOLD = 1e-4
RATE = 0.01


class Spectral(torch.autograd.Function):
    """ReEig or LogEig. Stock eigh autograd gives NaN where an eigenvalue repeats."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, logarithm: bool) -> Tensor:
        values, vectors = torch.linalg.eigh(matrix)
        mapped = values.log() if logarithm else values.clamp(min=THRESHOLD)
        slopes = 1 / values if logarithm else (values > THRESHOLD).to(values.dtype)
        ctx.save_for_backward(values, vectors, mapped, slopes)
        result: Tensor = (vectors * mapped[..., None, :]) @ vectors.mT
        return result

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        values, vectors, mapped, slopes = ctx.saved_tensors
        gaps = values[..., :, None] - values[..., None, :]
        ratios = torch.where(gaps.abs() > 1e-10, (mapped[..., :, None] - mapped[..., None, :]) / gaps, slopes[..., None])
        symmetric = (grads[0] + grads[0].mT) / 2
        return vectors @ (ratios * (vectors.mT @ symmetric @ vectors)) @ vectors.mT, None


def features(maps: list[Tensor], x: Tensor) -> Tensor:
    for w in maps:
        x = Spectral.apply(w.T @ (x @ w), w is maps[-1])  # type: ignore[no-untyped-call, unused-ignore]
    return x.flatten(1)


def stiefel_step(w: Tensor, gradient: Tensor) -> None:
    overlap = w.T @ gradient
    q, r = torch.linalg.qr(w - RATE * (gradient - w @ ((overlap + overlap.T) / 2)))
    w.copy_(q * r.diagonal().sign())


def covariances(batch: int, dim: int, frames: int) -> Tensor:
    x = torch.randn(batch, dim, frames)
    scatter = x @ x.mT
    traces = scatter.diagonal(dim1=1, dim2=2).sum(1)[:, None, None]
    return dim * (scatter / traces + 1e-3 * torch.eye(dim))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES, help="the sizes that --dim, --dims and --classes override")
    parser.add_argument("--dim", type=int, help="the size of the input")
    parser.add_argument("--dims", type=torch_timing.sizes, help="the size after each BiMap, such as 200,100,50")
    parser.add_argument("--classes", type=int)
    parser.add_argument("--frames", type=int, default=100, help="the rank of a covariance before its ridge")
    args = torch_timing.parse(parser)
    for key, value in SHAPES[args.shape].items():
        setattr(args, key, getattr(args, key) or value)
    maps = [
        torch.linalg.qr(torch.randn(before, after)).Q.contiguous().requires_grad_()
        for before, after in zip([args.dim, *args.dims], args.dims, strict=False)
    ]
    head = (0.01 * torch.randn(args.classes, args.dims[-1] ** 2)).requires_grad_()
    x = covariances(args.batch, args.dim, args.frames)
    labels = torch.randint(args.classes, (args.batch,))

    def step() -> float:
        loss = torch.nn.functional.cross_entropy(features(maps, x) @ head.T, labels)
        by_head, *by_maps = torch.autograd.grad(loss, [head, *maps])
        with torch.no_grad():
            head.sub_(by_head, alpha=RATE)
            for w, gradient in zip(maps, by_maps, strict=True):
                stiefel_step(w, gradient)
        return loss.item()

    torch_timing.report(args, step)


if __name__ == "__main__":
    main()
