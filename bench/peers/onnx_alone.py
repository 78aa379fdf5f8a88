"""Time ONNX Runtime alone on the passes that one frame needs, with inputs that are ready in memory.

Each pass counts at the quickest of these: batches of 1 or 16, and all cores on one batch or a batch on each.
"""

import argparse
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

CORES = len(os.sched_getaffinity(0))


def seconds_per_frame(model: str, width: int, height: int, batch: int, threads: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    wanted = session.get_inputs()[0]
    batch = wanted.shape[0] if isinstance(wanted.shape[0], int) else batch
    feed = {wanted.name: np.random.default_rng(0).uniform(0, 255, (batch, 3, height, width)).astype("f4")}

    def run(_: int) -> float:
        session.run(None, feed)
        start, frames = time.perf_counter(), 0
        while time.perf_counter() < start + 0.5:
            session.run(None, feed)
            frames += batch
        return frames / (time.perf_counter() - start)

    with ThreadPoolExecutor(CORES) as pool:
        return 1 / sum(pool.map(run, range(CORES // threads)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passes", nargs="+", help="each is COUNT,WIDTH,HEIGHT,MODEL")
    total = 0.0
    for text in parser.parse_args().passes:
        count, width, height, model = text.split(",", 3)
        settings = [(batch, threads) for batch in (1, 16) for threads in {1, CORES}]
        total += int(count) * min(seconds_per_frame(model, int(width), int(height), *s) for s in settings)
    print(json.dumps({"seconds": total}))


if __name__ == "__main__":
    main()
