"""Systems for the tests, and the verdict on an answer, which is SciPy's."""

import numpy as np
import scipy.sparse as sp

SCALARS = [np.float32, np.float64, np.complex64, np.complex128]


def laplacian(edge, dtype=np.float64):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(edge, edge))
    return sp.csr_array(sp.kronsum(line, line)).astype(dtype)


def random(shape, dtype=np.float64, seed=1):
    parts = np.random.default_rng(seed).uniform(-1, 1, (2, *np.atleast_1d(shape)))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def general(edge, dtype=np.float64):
    """Dominant, and unlike its transpose and its conjugate."""
    A = laplacian(edge, dtype)
    A.data += 0.1 * random(A.nnz, dtype, seed=2)
    return sp.csr_array(A + sp.eye_array(edge**2, dtype=dtype))


def assert_solved(A, x, b, tolerance=None):
    tolerance = tolerance or (2e-5 if np.finfo(x.dtype).bits == 32 else 1.01e-8)
    assert x.shape == b.shape
    assert np.all(np.linalg.norm(b - A @ x, axis=0) <= tolerance * np.linalg.norm(b, axis=0))
