"""A few eigenvalues of a Hermitian matrix or operator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Operand, lend_optional, operand
from ._errors import InvalidArgument
from ._formats import values_of
from ._operators import Operator, as_operator, common_type, is_matrix_free, lend_hints, lock_of
from ._options import Configuration, make_options
from ._result import NotConverged
from ._solve import Monitor


@dataclass(frozen=True)
class EigenResult:
    converged: bool
    status: str
    method: str
    iterations: int
    residuals: list[float]  # |A x - value B x| / |value B x|, computed afresh
    setup_seconds: float
    solve_seconds: float


@dataclass(frozen=True)
class Spectrum:
    """Both ends lie inside the spectrum, and an eigenvalue is within the error of each."""

    converged: bool
    status: str
    iterations: int
    smallest: float
    largest: float
    smallest_error: float
    largest_error: float
    condition_number: float  # Infinite unless the operator is definite


def _like(A: Any, guess: Array) -> Operand:
    """An array of the kind that results and callbacks should have."""
    if guess is not None:
        return operand(guess, "x0")
    if not is_matrix_free(A) and not isinstance(A, Operator):
        return values_of(A, "A")
    if not hasattr(A, "shape"):
        raise InvalidArgument("a function has no shape; wrap it in a LinearOperator")
    return operand(np.empty(0, getattr(A, "dtype", None)), "A")


def _operators(like: Operand, backend: str | None, A: Any, **others: Any) -> list[Any]:
    dtype = common_type(like, A, others.get("B"))
    a = as_operator(A, "A", dtype, backend, like)
    return [a] + [
        None if op is None else as_operator(op, name, dtype, a.backend, like, a.shape[0])
        for name, op in others.items()
    ]


def eigenpairs(
    A: Any,
    k: int = 1,
    *,
    B: Any = None,
    M: Any = None,
    largest: bool = False,
    x0: Array = None,
    tol: float | None = None,
    maxiter: int = 1000,
    coordinates: Array = None,
    near_null_space: Array = None,
    backend: str | None = None,
    monitor: Monitor | None = None,
    full_output: bool = False,
    options: Configuration = None,
    **settings: Any,
) -> Any:
    """The k smallest or largest pairs of A x = value B x, by LOBPCG. Returns (values, vectors).

    The values are a NumPy array, from the end of the spectrum inwards. The vectors are columns, in an array of
    the kind of x0, or else of A. B is Hermitian and positive definite. M is a preconditioner; without it, the
    options and settings describe one, by default multigrid where that suits. The rest is as for `solve`; with
    `full_output`, an EigenResult comes third.
    """
    like = _like(A, x0)
    a, mass, m = _operators(like, backend, A, B=B, M=M)
    guess, hints = lend_optional(x0, "x0", np.dtype(a.letter)), lend_hints(coordinates, near_null_space, a)
    with lock_of(A), lock_of(B), lock_of(M):
        values, vectors, fields = _core.eigenpairs(
            a, mass, m, guess, *hints, k, largest, tol, maxiter, make_options(options, settings), monitor
        )
    pairs, result = (np.array(values), like.make(vectors, len(values), a.shape[0]).T), EigenResult(**fields)
    if full_output:
        return *pairs, result
    if not result.converged:
        raise NotConverged(pairs, result)
    return pairs


def estimate_spectrum(
    A: Any, *, M: Any = None, tol: float | None = None, maxiter: int = 10000, backend: str | None = None
) -> Spectrum:
    """The ends of the spectrum of A, or of M A for a fixed definite M, by Lanczos's method; by default to 1%."""
    a, m = _operators(_like(A, None), backend, A, M=M)
    with lock_of(A), lock_of(M):
        return Spectrum(**_core.spectrum(a, m, tol, maxiter))
