"""What the PyTorch baselines share: their flags, and the timing of a training step."""

import argparse
import json
import statistics
import time
from collections.abc import Callable

import torch


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the common flags, reads the command line, and sets PyTorch up."""
    parser.add_argument("--batch", type=int, default=30)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--float32", action="store_true")
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="time by CPU use; for one thread on a busy machine")
    args = parser.parse_args()
    torch.manual_seed(1)
    torch.set_num_threads(args.threads)
    torch.set_default_dtype(torch.float32 if args.float32 else torch.float64)
    return args


def report(args: argparse.Namespace, step: Callable[[], float]) -> None:
    """Prints the arguments and the rate of the median step as JSON. A step returns its loss."""
    clock = time.process_time if args.cpu_time else time.perf_counter
    loss = step()
    times: list[float] = []
    while not times or sum(times) < args.seconds:
        start = clock()
        loss = step()
        times.append(clock() - start)
    rate = round(args.batch / statistics.median(times), 1)
    print(json.dumps({**vars(args), "loss": loss, "samples_per_second": rate}, allow_nan=False))


def sizes(text: str) -> list[int]:
    """Reads a list such as 300,100."""
    return [int(size) for size in text.split(",")]
