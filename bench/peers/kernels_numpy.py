#!/usr/bin/env python3
"""BLAS and LAPACK through NumPy and SciPy, as a speed baseline. Prints the median seconds of a call as JSON."""

import argparse
import json
import statistics
import time
from collections.abc import Callable

import numpy as np
import scipy.linalg


def operation(name: str, sizes: list[int]) -> Callable[[], object]:
    rng = np.random.default_rng(0)
    if name == "gemm":
        m, n, k = sizes
        a, b, c = rng.normal(size=(m, k)), rng.normal(size=(k, n)), np.empty((m, n))
        return lambda: np.matmul(a, b, out=c)
    n = sizes[0]
    factor = rng.normal(size=(n, n))
    symmetric = factor.T @ factor
    if name == "eigen":
        return lambda: scipy.linalg.eigh(symmetric, driver="evd", check_finite=False)
    return lambda: scipy.linalg.eigh(symmetric, subset_by_index=[n - sizes[1], n - 1], check_finite=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["gemm", "eigen", "leading"])
    parser.add_argument("sizes", type=int, nargs="+", help="M N K for gemm, N for eigen, N K for leading")
    args = parser.parse_args()
    call = operation(args.name, args.sizes)
    call()
    times: list[float] = []
    end = time.perf_counter() + 0.5
    while time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": statistics.median(times)}))


if __name__ == "__main__":
    main()
