#!/usr/bin/env python3
"""GrNet in PyTorch, as a speed baseline. Prints training samples per second as JSON.

`literal` runs the paper's layers one by one, as the public ports do.
`collapsed` runs the same function through the identity in docs/models/grnet.md, with
autograd: the fastest PyTorch version known to us. Both take plain gradient steps.
"""

import argparse
from typing import Any

import torch
import torch_timing
from torch import Tensor

SHAPES: dict[str, dict[str, Any]] = {
    "afew-1block": {"dim": 400, "dims": [100], "classes": 7},
    "afew-2blocks": {"dim": 400, "dims": [300, 100], "classes": 7},
    "hdm05-1block": {"dim": 93, "dims": [60], "classes": 130},
    "hdm05-2blocks": {"dim": 93, "dims": [80, 30], "classes": 130},
}
POOLED_CHANNELS = 4
RATE = 0.01


class TopEigenvectors(torch.autograd.Function):
    """OrthMap. Stock eigh autograd gives NaN here, since the eigenvalue 0 repeats."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, order: int) -> Tensor:
        values, vectors = torch.linalg.eigh(matrix)
        ctx.save_for_backward(values, vectors)
        leading: Tensor = vectors[..., -order:]
        return leading

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        values, vectors = ctx.saved_tensors
        order = grads[0].shape[-1]
        kept, rest = vectors[..., -order:], vectors[..., :-order]
        gaps = values[..., None, -order:] - values[..., :-order, None]
        half = rest @ ((rest.mT @ grads[0]) / gaps) @ kept.mT
        return (half + half.mT) / 2, None


def literal(maps: list[Tensor], x: Tensor, across: bool) -> Tensor:
    x = x[:, None]
    for w in maps:
        q = torch.linalg.qr(w @ x).Q
        projections = q @ q.mT
        if across:
            pooled = projections.unflatten(1, (-1, POOLED_CHANNELS)).mean(2)
        else:
            pooled = torch.nn.functional.avg_pool2d(projections, 2)
        x = TopEigenvectors.apply(pooled, q.shape[-1])  # type: ignore[no-untyped-call, unused-ignore]
    return (x @ x.mT).flatten(1)


def collapsed(maps: list[Tensor], x: Tensor) -> Tensor:
    batch, dim, order = x.shape
    total, *later = [(w[:, 0::2] + w[:, 1::2]) / 2 for w in maps]
    for pooled in later:
        total = pooled @ total
    filters, rows, _ = total.shape
    y = total.reshape(-1, dim) @ x.permute(1, 0, 2).reshape(dim, -1)
    y = y.reshape(filters, rows, batch, order).permute(2, 0, 1, 3).contiguous()
    projections: Tensor = y @ (torch.linalg.inv(y.mT @ y) @ y.mT)
    return projections.flatten(1)


def initial_weights(args: argparse.Namespace) -> list[Tensor]:
    """Returns the maps of each block, and then the linear layer."""
    weights = []
    channels, dim = args.filters, args.dim
    for rows in args.dims:
        weights.append(torch.linalg.qr(torch.randn(channels, dim, rows)).Q.mT.contiguous())
        channels, dim = (channels // POOLED_CHANNELS, rows) if args.pooling == "across" else (channels, rows // 2)
    weights.append(0.01 * torch.randn(args.classes, channels * dim**2))
    return [w.requires_grad_() for w in weights]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES, help="the sizes that --dim, --dims and --classes override")
    parser.add_argument("form", choices=["literal", "collapsed"])
    parser.add_argument("--dim", type=int, help="the dimension of the input")
    parser.add_argument("--dims", type=torch_timing.sizes, help="the rows of each FRMap, such as 300,100")
    parser.add_argument("--classes", type=int)
    parser.add_argument("--order", type=int, default=10)
    parser.add_argument("--filters", type=int, default=16)
    parser.add_argument("--pooling", choices=["within", "across"], default="within")
    args = torch_timing.parse(parser)
    if args.pooling == "across" and args.form == "collapsed":
        parser.error("pooling across does not collapse; use the literal form")
    for key, value in SHAPES[args.shape].items():
        setattr(args, key, getattr(args, key) or value)
    return args


def main() -> None:
    args = arguments()
    weights = initial_weights(args)
    *maps, head = weights
    x = torch.linalg.qr(torch.randn(args.batch, args.dim, args.order)).Q
    labels = torch.randint(args.classes, (args.batch,))

    def step() -> float:
        features = collapsed(maps, x) if args.form == "collapsed" else literal(maps, x, args.pooling == "across")
        loss = torch.nn.functional.cross_entropy(features @ head.T, labels)
        with torch.no_grad():
            for w, gradient in zip(weights, torch.autograd.grad(loss, weights), strict=True):
                w.sub_(gradient, alpha=RATE)
        return loss.item()

    torch_timing.report(args, step)


if __name__ == "__main__":
    main()
