"""Matrices and preconditioners that the library holds, and Python's own operators as it calls them."""

from contextlib import AbstractContextManager, nullcontext
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, Operand, lend_optional, operand, scalar_type, type_named
from ._errors import InvalidArgument
from ._formats import import_matrix, settle
from ._options import Configuration, make_options

UNLOCKED = nullcontext()


class Operator:
    """Has what SciPy and CuPy ask of a LinearOperator. A product is of the same kind of array as x."""

    ndim = 2

    def __init__(self, native: _core.Operator, lock: AbstractContextManager = UNLOCKED) -> None:
        self._native, self._lock = native, lock
        self.shape = native.shape
        self.dtype = np.dtype(native.letter)
        self.backend = native.backend

    def __matmul__(self, x: Array) -> Array:
        given = operand(x, "x")
        if given.dtype.kind == "c" and self.dtype.kind != "c":
            return self @ given.data.real + 1j * (self @ given.data.imag)
        with self._lock:
            return given.make_vectors(self._native.apply(given.lend_vectors(self.dtype)))

    matvec = matmat = dot = __call__ = __matmul__

    def __repr__(self) -> str:
        return f"<krylith {self._native.name}, {self.shape[0]} x {self.shape[1]}, {self.dtype}, on {self.backend}>"


class Matrix(Operator):
    """A matrix that has been checked, and moved to its backend, once for many calls.

    It views the arrays of A where it can, so they must not change while it is in use.
    """

    _native: _core.Matrix

    def __init__(self, A: Any, *, dtype: DTypeLike | None = None, backend: str | None = None) -> None:
        super().__init__(A if isinstance(A, _core.Matrix) else as_matrix(A, "A", chosen_type(dtype), backend))

    @property
    def nnz(self) -> int:
        return self._native.nonzeros

    def to_scipy(self) -> Any:
        """A copy, as a scipy.sparse.csr_array."""
        from scipy.sparse import csr_array

        return csr_array(tuple(part.numpy() for part in self._native.csr_arrays()), shape=self.shape)


class Preconditioner(Operator):
    """An approximate inverse of A, set up here and now, to pass as M to the solvers of Krylith, SciPy or CuPy.

    `kind` is any value of the option `preconditioner`; the other options are as for `solve`. With `solver`
    among them, it is that solve from zero. Threads take turns with it.
    """

    def __init__(
        self,
        A: Any,
        kind: str = "amg",
        *,
        coordinates: Array = None,
        near_null_space: Array = None,
        dtype: DTypeLike | None = None,
        backend: str | None = None,
        options: Configuration = None,
        **settings: Any,
    ) -> None:
        matrix = as_matrix(A, "A", chosen_type(dtype), backend)
        chosen = make_options(options, {"preconditioner": kind, **settings})
        hints = lend_hints(coordinates, near_null_space, matrix)
        super().__init__(_core.preconditioner(matrix, chosen, *hints), RLock())


def chosen_type(dtype: Any) -> np.dtype | None:
    return None if dtype is None else scalar_type(type_named(dtype))


def lend_hints(coordinates: Array, near_null_space: Array, matrix: _core.Operator) -> tuple[Any, Any]:
    if coordinates is None and near_null_space is None:
        return None, None
    dtype = np.dtype(matrix.letter)
    return lend_optional(coordinates, "coordinates", dtype), lend_optional(
        near_null_space, "near_null_space", dtype
    )


def is_matrix_free(A: Any) -> bool:
    return (hasattr(A, "matvec") or callable(A)) and not isinstance(A, Matrix)


def as_matrix(
    A: Any, name: str, dtype: np.dtype | None, backend: str | None, b: Operand | None = None
) -> _core.Matrix:
    if backend is not None and not isinstance(backend, str):
        raise TypeError(f"backend must be a name, such as 'gpu', not {backend!r}")
    if isinstance(A, Matrix):
        dtype, backend = settle(A, dtype, backend, b)
        is_ready = dtype == A.dtype and _core.resolve_backend(backend) == A.backend
        return A._native if is_ready else A._native.converted(dtype.char, backend)
    if is_matrix_free(A):
        raise TypeError(f"{name} must be a matrix with entries, not {type(A).__name__}")
    return import_matrix(A, name, dtype, backend, b)


def as_operator(
    A: Any, name: str, dtype: np.dtype, backend: str | None, b: Operand, rows: int | None = None
) -> _core.Operator:
    """Python's own operators are given vectors of the same kind of array as b. A function is square."""
    if not is_matrix_free(A):
        return as_matrix(A, name, dtype, backend, b)
    backend = _core.resolve_backend(backend or b.backend)
    if isinstance(A, Operator) and (A.dtype, A.backend) == (dtype, backend):
        return A._native
    shape = tuple(getattr(A, "shape", 2 * (b.data.shape[:1] if rows is None else (rows,))))
    if len(shape) != 2:
        raise InvalidArgument(f"{name} has the shape {shape}, but must have rows and columns")
    multiply = getattr(A, "matvec", A)

    def product(x: _core.Output) -> Any:
        return operand(operand(multiply(b.make(x)), name).data.reshape(-1), f"a product with {name}").lend(
            dtype
        )

    return _core.function(dtype.char, shape, backend, product)


def lock_of(A: Any) -> AbstractContextManager:
    return A._lock if isinstance(A, Operator) else UNLOCKED


def common_type(b: Operand, *operators: Any) -> np.dtype:
    """A plain function has no type of its own."""
    dtypes = [b.dtype]
    for A in operators:
        dtype = getattr(A, "dtype", None)
        if dtype is not None:
            dtypes.append(type_named(dtype))
        elif A is not None and not is_matrix_free(A):
            dtypes.append(operand(A, "a matrix").dtype)
    return scalar_type(*dtypes)
