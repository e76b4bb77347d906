"""How a solve ended."""

from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._arrays import Array
from ._errors import Error


@dataclass(frozen=True)
class Result:
    """For a block of right-hand sides: the worst column's result, with the times of all."""

    converged: bool
    status: str  # As in docs/solvers.md
    method: str
    iterations: int
    relative_residual: float  # |b - A x| / |b|, computed afresh from the x that is returned
    weighted_residual: float = field(repr=False)  # With each row divided by its largest entry
    normal_residual: float = field(repr=False)  # Of a least-squares problem
    backward_error: float = field(repr=False)  # Given with the status "rounding_limit"
    history: list[float] = field(repr=False)  # The method's own residual: of the guess, then each iteration
    setup_seconds: float
    solve_seconds: float
    set_up: str = field(repr=False)  # What became of a Solver's earlier one: fresh, kept or refreshed
    explanation: str = field(repr=False)  # Each attempt: why it was made, and how it ended
    configuration: str = field(repr=False)  # JSON for `options`, which goes straight to the last attempt
    saved_to: str = field(repr=False)  # The folder that `save_failures` filled
    save_error: str = field(repr=False)  # Or why it could not

    def __str__(self) -> str:
        return (
            f"{self.method}: {self.status} after {self.iterations} iterations, "
            f"relative residual {self.relative_residual:.2e}"
        )


class NotConverged(Error, RuntimeError):
    """`x` is the best that was found, and `result` says why it is not enough."""

    def __init__(self, x: Array, result: Any) -> None:
        super().__init__(x, result)
        self.x, self.result = x, result

    def __str__(self) -> str:
        return str(self.result)


def deliver(x: Array, outcome: _core.Outcome, full_output: bool) -> Any:
    if full_output:
        return x, Result(**outcome.fields())
    if not outcome.converged:
        raise NotConverged(x, Result(**outcome.fields()))
    return x
