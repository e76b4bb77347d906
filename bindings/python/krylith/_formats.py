"""From the matrices of SciPy, CuPy, PyTorch and NumPy to the library's."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Operand, is_instance, operand, scalar_type
from ._errors import InvalidArgument

MAX_BLOCK_SIZE = 32
# The format, the values, and for a sparse matrix its two arrays of indices.
Parts = tuple[str, Array, Array, Array]


def _scipy_parts(A: Any) -> Parts:
    kind = A.format
    if kind == "coo":
        return kind, A.data, A.row, A.col
    if kind == "bsr" and not A.blocksize[0] == A.blocksize[1] <= MAX_BLOCK_SIZE:
        A.check_format(full_check=True)  # SciPy's conversion trusts the indices.
    elif kind in ("csr", "csc", "bsr"):
        return kind, A.data, A.indptr, A.indices
    return _scipy_parts(A.tocsr())


def _torch_parts(A: Any) -> Parts:
    kind = str(A.layout).removeprefix("torch.").removeprefix("sparse_")
    if kind == "strided":
        return "dense", A, None, None
    if A.dense_dim() > 0:
        raise TypeError("a sparse tensor must have no dense dimension")
    if kind == "coo":
        return kind, A._values(), A._indices()[0], A._indices()[1]
    if kind == "csc":
        return kind, A.values(), A.ccol_indices(), A.row_indices()
    if kind == "csr" or (kind == "bsr" and A.values().shape[1] == A.values().shape[2] <= MAX_BLOCK_SIZE):
        return kind, A.values(), A.crow_indices(), A.col_indices()
    return _torch_parts(A.to_sparse_coo())


def take_apart(A: Any, name: str) -> tuple[tuple[int, ...], Parts]:
    is_scipy = hasattr(A, "tocsr")
    is_torch = not is_scipy and is_instance(A, "torch", "Tensor")
    if not is_scipy and not is_torch:
        A = operand(A, name).data
    shape = tuple(A.shape)
    if len(shape) != 2:
        raise InvalidArgument(f"{name} has the shape {shape}, but must be a matrix")
    return shape, _scipy_parts(A) if is_scipy else _torch_parts(A.detach()) if is_torch else (
        "dense",
        A,
        None,
        None,
    )


def values_of(A: Any, name: str) -> Operand:
    return operand(take_apart(A, name)[1][1], name)


def import_matrix(
    A: Any, name: str, dtype: np.dtype | None, backend: str | None, b: Operand | None = None
) -> _core.Matrix:
    """Unless they are named, the type is one that also holds b, and the backend is the GPU of A or b.

    With a b, the matrix is for one call.
    """
    shape, (kind, data, first, second) = take_apart(A, name)
    values = operand(data, name)
    dtype, backend = settle(values, dtype, backend, b)
    how = _core.Import(dtype.char, shape, backend, b is not None)
    if kind == "dense":
        by_columns = values.is_by_columns()
        return how.dense(values.lend(dtype, by_columns), by_columns)
    first, second = operand(first, "indices").lend_indices(), operand(second, "indices").lend_indices()
    if kind == "coo":
        return how.triplets(first, second, values.lend(dtype))
    block_size = data.shape[1] if kind == "bsr" else 1
    return how.compressed(first, second, values.lend(dtype), block_size, kind == "csc")


def settle(a: Any, dtype: np.dtype | None, backend: str | None, b: Operand | None) -> tuple[np.dtype, str]:
    """The type and the backend in which to work on `a` and b."""
    if b is None:
        b = a
    if backend is None:
        backend = b.backend if a.backend == "host" else a.backend
    return scalar_type(a.dtype, b.dtype) if dtype is None else dtype, backend
