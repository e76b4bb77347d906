"""Many small sparse systems on one pattern."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, operand
from ._errors import InvalidArgument
from ._formats import settle, take_apart
from ._options import make_options
from ._result import NotConverged


@dataclass(frozen=True, eq=False)
class BatchResult:
    """The arrays have an element for each system."""

    converged: bool  # All did
    method: str
    statuses: np.ndarray
    iterations: np.ndarray
    relative_residuals: np.ndarray

    def __str__(self) -> str:
        solved = np.count_nonzero(self.statuses == "converged")
        return f"{self.method}: {solved} of {len(self.statuses)} systems converged"


def _result(outcome: _core.BatchOutcome) -> BatchResult:
    statuses, iterations, residuals = (part.numpy() for part in outcome.by_system())
    names = np.array([_core.status_name(number) for number in range(statuses.max(initial=0) + 1)])
    return BatchResult(outcome.converged, outcome.method, names[statuses], iterations, residuals)


def solve_batch(
    pattern: Any,
    values: Array,
    b: Array,
    x0: Array = None,
    *,
    solver: str = "auto",
    preconditioner: str = "auto",
    rtol: float | None = None,
    atol: float = 0.0,
    maxiter: int | None = None,
    backend: str | None = None,
    full_output: bool = False,
) -> Any:
    """Solves each system on its own, and returns x, with a row for each as b has.

    Matrix k is the CSR matrix `pattern` with values[k] in place of its own values. The rest is as for `solve`;
    with `full_output`, a BatchResult comes too.
    """
    shape, (kind, _, offsets, columns) = take_apart(pattern, "pattern")
    if kind != "csr" or getattr(pattern, "format", kind) != kind or shape[0] != shape[1]:
        raise InvalidArgument("pattern must be a square CSR matrix, whose order of entries the values follow")
    entries, given = operand(values, "values"), operand(b, "b")
    guess = None if x0 is None else operand(x0, "x0")
    count = len(entries.data) if entries.data.ndim > 0 else 0
    for array, width in ((entries, len(columns)), (given, shape[0]), (guess, shape[0])):
        if array is not None and (count == 0 or tuple(array.data.shape) != (count, width)):
            raise InvalidArgument(
                f"{array.name} has the shape {tuple(array.data.shape)}, but needs a row of {width} for each system"
            )
    dtype, backend = settle(entries, None, backend, given)
    settings = {
        "solver": solver,
        "preconditioner": preconditioner,
        "rtol": rtol,
        "atol": atol,
        "maxiter": maxiter,
    }
    solutions, outcome = _core.solve_batch(
        dtype.char,
        backend,
        operand(offsets, "indices").lend_indices(),
        operand(columns, "indices").lend_indices(),
        entries.lend(dtype),
        given.lend(dtype),
        None if guess is None else guess.lend(dtype),
        make_options(None, settings),
    )
    x = given.make(solutions, count, shape[0])
    if full_output:
        return x, _result(outcome)
    if not outcome.converged:
        raise NotConverged(x, _result(outcome))
    return x
