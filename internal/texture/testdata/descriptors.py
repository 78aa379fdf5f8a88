"""Write golden.npz: a picture, and scikit-image's descriptors of it."""

from pathlib import Path

import numpy as np
from skimage.feature import hog, local_binary_pattern

y, x = np.mgrid[:29, :42]
noise = np.random.default_rng(1).integers(0, 60, x.shape)
picture = (90 + 80 * np.sin(x / 3 + y / 5) * np.cos(y / 4) + noise).astype("u1")
even = picture.copy()
even[:17, :17] = 50  # a block without any gradient

patterns = local_binary_pattern(picture, 8, 1, "nri_uniform")[1:-1, 1:-1].astype(int)
cells = [cell for band in np.split(patterns, 3) for cell in np.split(band, 2, axis=1)]
np.savez_compressed(
    Path(__file__).parent / "golden.npz",
    picture=picture,
    even=even,
    hog=hog(even, 9, (8, 8), (2, 2), "L2-Hys"),
    hog_unclipped=hog(even, 4, (5, 5), (3, 3), "L2"),
    lbp=np.concatenate([np.bincount(cell.ravel(), minlength=59) / cell.size for cell in cells]),
)
