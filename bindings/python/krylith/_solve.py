"""One solve, and a sequence of them."""

from collections.abc import Callable
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, Operand, lend_optional, operand
from ._errors import InvalidArgument
from ._operators import as_matrix, as_operator, chosen_type, common_type, is_matrix_free, lend_hints, lock_of
from ._options import Configuration, make_options
from ._result import Result, deliver

Monitor = Callable[[int, float], bool | None]


def solve(
    A: Any,
    b: Array,
    x0: Array = None,
    *,
    M: Any = None,
    coordinates: Array = None,
    near_null_space: Array = None,
    backend: str | None = None,
    monitor: Monitor | None = None,
    full_output: bool = False,
    options: Configuration = None,
    **settings: Any,
) -> Any:
    """Solves A x = b by a method that it picks from the matrix, and returns x, as an array of the kind of b.

    A: sparse or dense, of SciPy, NumPy, CuPy or PyTorch; or a Matrix, a LinearOperator or a function.
    b: a vector, or a block with a column for each right-hand side.
    x0: a first guess, which stays as it is.
    M: a preconditioner of one's own. With M, or an A without entries, `solver` is "gmres" unless it is named.
    coordinates, near_null_space: for multigrid, with a row for each node or unknown.
    backend: "host", "gpu", "gpu:1" or "auto". By default it is where the data is.
    monitor: is called with the iteration and the relative residual. Returning False cancels.
    full_output: returns (x, Result), and leaves a failure to the caller. Otherwise that raises NotConverged.
    options: a configuration, as JSON or a dictionary.
    settings: its keys, as in solver="cg" or amg={"cycle": "w"}, and also rtol, atol and maxiter.
    """
    given, chosen = operand(b, "b"), make_options(options, settings)
    if M is not None or is_matrix_free(A):
        if coordinates is not None or near_null_space is not None:
            raise InvalidArgument("coordinates and near_null_space need A to be a matrix, and no M")
        return deliver(*iterate(A, M, given, x0, chosen, backend, monitor), full_output)
    matrix = as_matrix(A, "A", None, backend, given)
    dtype = np.dtype(matrix.letter)
    solver = _core.Solver(
        matrix, chosen, *lend_hints(coordinates, near_null_space, matrix), monitor is not None
    )
    x, outcome = solver.solve(given.lend_vectors(dtype), lend_optional(x0, "x0", dtype), monitor)
    return deliver(given.make_vectors(x), outcome, full_output)


def iterate(
    A: Any,
    M: Any,
    b: Operand,
    x0: Array,
    options: _core.Options,
    backend: str | None = None,
    monitor: Monitor | None = None,
    on_iterate: Callable[[_core.Output], Any] | None = None,
) -> tuple[Array, _core.Outcome]:
    """One Krylov method, on operators of any kind."""
    dtype = common_type(b, A)
    if M is not None and common_type(b, M).kind == "c":
        dtype = np.result_type(dtype, np.complex64)
    a = as_operator(A, "A", dtype, backend, b)
    m = None if M is None else as_operator(M, "M", dtype, a.backend, b)
    with lock_of(A), lock_of(M):
        x, outcome = _core.iterate(
            a, m, options, b.lend_vectors(dtype), lend_optional(x0, "x0", dtype), monitor, on_iterate
        )
    return b.make_vectors(x), outcome


class Solver:
    """For a sequence of systems. It remembers the method that worked, and when the matrix changes, decides
    whether to keep, refresh or rebuild its set-up. The arguments are those of `solve`.

    It works in `dtype`, by default that of A, to which each b is converted. Threads take turns with it.
    """

    def __init__(
        self,
        A: Any,
        *,
        coordinates: Array = None,
        near_null_space: Array = None,
        dtype: DTypeLike | None = None,
        backend: str | None = None,
        monitor: Monitor | None = None,
        options: Configuration = None,
        **settings: Any,
    ) -> None:
        matrix = as_matrix(A, "A", chosen_type(dtype), backend)
        hints = lend_hints(coordinates, near_null_space, matrix)
        self.dtype, self.backend = np.dtype(matrix.letter), matrix.backend
        self._native = _core.Solver(matrix, make_options(options, settings), *hints, monitor is not None)
        self._monitor, self._turn = monitor, Turn()
        self._outcome: _core.Outcome | None = None

    def solve(self, b: Array, x0: Array = None, *, full_output: bool = False) -> Any:
        """As `krylith.solve`."""
        given = operand(b, "b")
        with self._turn:
            x, outcome = self._native.solve(
                given.lend_vectors(self.dtype), lend_optional(x0, "x0", self.dtype), self._monitor
            )
            self._outcome = outcome
        return deliver(given.make_vectors(x), outcome, full_output)

    def update(self, A: Any) -> None:
        """Goes on with another matrix, of any pattern, or with the same one after an edit in place."""
        matrix = as_matrix(A, "A", self.dtype, self.backend)
        with self._turn:
            self._native.update(matrix)

    @property
    def result(self) -> Result | None:
        """Of the last solve."""
        return None if self._outcome is None else Result(**self._outcome.fields())


class Turn:
    """A lock that refuses the thread that holds it, where a plain one would hang."""

    def __init__(self) -> None:
        self._lock, self._is_taken = RLock(), False

    def __enter__(self) -> None:
        self._lock.acquire()
        if self._is_taken:
            self._lock.release()
            raise InvalidArgument("a Solver cannot be used from inside its own solve")
        self._is_taken = True

    def __exit__(self, *error: object) -> None:
        self._is_taken = False
        self._lock.release()
