"""What the PyTorch baselines share: their flags, and the timing of a training step."""

import argparse
import json
import math
import statistics
import time
from collections.abc import Callable

import torch


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the common flags, reads the command line, and sets PyTorch up."""
    parser.add_argument("--batch", type=int, default=30)
    parser.add_argument("--threads", type=int, default=2, help="this many or one, whichever is faster")
    parser.add_argument("--float32", action="store_true")
    parser.add_argument("--seconds", type=float, default=3, help="for each number of threads")
    parser.add_argument("--cpu-time", action="store_true", help="time by CPU use; for one thread on a busy machine")
    args = parser.parse_args()
    torch.manual_seed(1)
    torch.set_default_dtype(torch.float32 if args.float32 else torch.float64)
    return args


def median_step(args: argparse.Namespace, step: Callable[[], float], threads: int) -> float:
    torch.set_num_threads(threads)
    clock = time.process_time if args.cpu_time else time.perf_counter
    step()
    times: list[float] = []
    while len(times) < 3 or sum(times) < args.seconds:
        start = clock()
        loss = step()
        times.append(clock() - start)
        if not math.isfinite(loss):
            raise ArithmeticError(f"the loss is {loss}")
    return statistics.median(times)


def report(args: argparse.Namespace, step: Callable[[], float]) -> None:
    """Prints the arguments and the rate of the median step as JSON. A step returns its loss."""
    seconds, threads = min((median_step(args, step, threads), threads) for threads in {1, args.threads})
    print(json.dumps({**vars(args), "threads": threads, "samples_per_second": round(args.batch / seconds, 1)}))


def sizes(text: str) -> list[int]:
    """Reads a list such as 300,100."""
    return [int(size) for size in text.split(",")]
