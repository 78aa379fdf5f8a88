"""Write golden.npz: small clips, and every stage of STM-ExpLet on them.

This follows the formulas literally and shares no shortcut with the Go code: it ranks blocks by
their density, builds both graphs, and leaves the mixture, the logarithm, the eigenproblem and the
SVM to scikit-learn and SciPy.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, logm
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.svm import LinearSVC

Array = NDArray[Any]
WIDTH, HEIGHT, PATCH = 20, 16, 8
K, T, RIDGE, REDUCED, EMBEDDED, COST = 4, 12, 1e-3, 10, 5, 10.0
CLASSES, TRAIN, TEST = 3, 13, 5


def make_clip(label: int, length: int, rng: np.random.Generator) -> Array:
    t, y, x = np.mgrid[:length, :HEIGHT, :WIDTH]
    wave = np.sin((x * np.cos(label) + y * np.sin(label)) / 2 + t)
    return np.array(100 + 30 * wave + rng.integers(0, 80, wave.shape), "u1")


def descriptor(dx: Array, dy: Array) -> Array:
    """Return the HOG of a block, with a triangle of weights round each of eight directions."""
    offsets = np.arctan2(dy, dx)[..., None] - np.arange(8) * np.pi / 4
    weights = np.maximum(0, 1 - np.abs(np.angle(np.exp(1j * offsets))) / (np.pi / 4))
    votes = np.hypot(dx, dy)[..., None] * weights
    cells = votes.reshape(2, PATCH // 2, 2, PATCH // 2, 8).sum((1, 3)).ravel()
    return np.array(cells / np.linalg.norm(cells))


def features(clip: Array) -> Array:
    levels = clip.astype(float)
    dx, dy = np.zeros_like(levels), np.zeros_like(levels)
    dx[:, :, 1:-1] = levels[:, :, 2:] - levels[:, :, :-2]
    dy[:, 1:-1] = levels[:, 2:] - levels[:, :-2]
    lefts, tops = (range(0, side - PATCH + 1, PATCH // 2) for side in (WIDTH, HEIGHT))
    rows = []
    for t in range(len(clip)):
        for j, top in enumerate(tops):
            for i, left in enumerate(lefts):
                block = np.s_[t, top : top + PATCH, left : left + PATCH]
                place = (np.array([i, j, t]) + 0.5) / [len(lefts), len(tops), len(clip)]
                rows.append(np.concatenate([descriptor(dx[block], dy[block]), place]))
    return np.array(rows)


def fit_mixture(f: Array, start: Array) -> GaussianMixture:
    groups = [f[start == k] for k in range(K)]
    return GaussianMixture(
        K,
        covariance_type="spherical",
        max_iter=30,
        weights_init=[len(g) / len(f) for g in groups],
        means_init=[g.mean(0) for g in groups],
        precisions_init=[1 / (g.var(0).mean() + 1e-6) for g in groups],
    ).fit(f)


def expressionlets(f: Array, mixture: GaussianMixture) -> Array:
    rows = []
    for weight, mean, variance in zip(mixture.weights_, mixture.means_, mixture.covariances_, strict=True):
        fit = np.log(weight) + multivariate_normal(mean, variance).logpdf(f)
        c = np.cov(f[np.argsort(-fit)[:T]].T)
        log = logm(c + RIDGE * np.trace(c) * np.eye(len(c))).real
        scaled = np.where(np.eye(len(c)), 1, np.sqrt(2)) * log
        rows.append(scaled[np.triu_indices(len(c))])
    return np.array(rows)


def scatter(x: Array, links: Array) -> Array:
    return np.array(x.T @ (np.diag(links.sum(1)) - links) @ x)


def main() -> None:
    rng = np.random.default_rng(1)
    labels = np.arange(TRAIN + TEST) % CLASSES
    clips = [make_clip(int(label), 3 + i % 4, rng) for i, label in enumerate(labels)]
    blocks = [features(clip) for clip in clips]
    pooled = np.vstack(blocks[:TRAIN])
    start = np.arange(len(pooled)) % K
    mixture = fit_mixture(pooled, start)
    lets = np.vstack([expressionlets(f, mixture) for f in blocks])

    pca = PCA(REDUCED, svd_solver="full").fit(lets[: TRAIN * K])
    x = pca.transform(lets[: TRAIN * K])
    component, label = np.tile(np.arange(K), TRAIN), np.repeat(labels[:TRAIN], K)
    linked, alike = component[:, None] == component, label[:, None] == label
    within, between = scatter(x, 1.0 * (linked & alike)), scatter(x, 1.0 * (linked & ~alike))
    ridge = 1e-6 * np.trace(within) / REDUCED * np.eye(REDUCED)
    directions = eigh(between, within + ridge)[1][:, ::-1][:, :EMBEDDED]

    vectors = (pca.transform(lets) @ directions).reshape(len(clips), -1)
    vectors -= vectors[:TRAIN].mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    svm = LinearSVC(C=COST, dual=False, tol=1e-12).fit(vectors[:TRAIN], labels[:TRAIN])
    np.savez_compressed(
        Path(__file__).parent / "golden.npz",
        frames=np.vstack(clips).reshape(-1, WIDTH * HEIGHT),
        lengths=[len(clip) for clip in clips],
        features=blocks[0],
        weights=mixture.weights_,
        means=mixture.means_,
        variances=mixture.covariances_,
        expressionlets=lets[:K],
        reduced=x,
        within=within,
        between=between,
        vectors=vectors,
        scores=svm.decision_function(vectors),
    )


if __name__ == "__main__":
    main()
