"""The solvers of scipy.sparse.linalg, with its signatures.

`info` is 0 only if b - A x, computed afresh, is within max(rtol |b|, atol). It is negative after a breakdown,
and otherwise counts the iterations as `maxiter` does. M may also be the name of a preconditioner, as "amg".
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Array, Operand, operand
from ._errors import InvalidArgument
from ._operators import Matrix, Preconditioner, as_matrix, common_type, is_matrix_free
from ._options import make_options
from ._result import Result
from ._solve import Monitor, iterate

Callback = Callable[[Any], object] | None
MOST_ITERATIONS = 2**31 - 1
BREAKDOWN = -10


def _vector(v: Array, name: str) -> Operand:
    given = operand(v, name)
    shape = tuple(given.data.shape)
    if len(shape) == 1:
        return given
    if shape[1:] != (1,):
        raise InvalidArgument(
            f"{name} has the shape {shape}, but must be (n,) or (n, 1); `solve` takes blocks"
        )
    return operand(given.data[:, 0], name)


def _apply(A: Any, b: Operand) -> Callable[[Array], Array]:
    return getattr(A, "matvec", A) if is_matrix_free(A) else Matrix(as_matrix(A, "A", None, None, b))


def _run(
    method: str,
    A: Any,
    b: Operand,
    x0: Array,
    M: Any,
    limits: tuple[float, float, int],
    callback: Callback = None,
    monitor: Monitor | None = None,
    **more: Any,
) -> tuple[Array, _core.Outcome]:
    if isinstance(M, str):
        A = Matrix(as_matrix(A, "A", None, None, b))
        M = Preconditioner(A, M)
    if isinstance(x0, str) and x0 == "Mb":
        x0 = b.data if M is None else _apply(M, b)(b.data)
    rtol, atol, maxiter = limits
    iteration = {"weighted_test": False, **more}
    settings = {"solver": method, "rtol": rtol, "atol": atol, "maxiter": min(maxiter, MOST_ITERATIONS)}
    options = make_options(None, {**settings, "iteration": iteration})
    on_iterate = None if callback is None else lambda x: callback(b.make(x))
    return iterate(
        A, M, b, None if x0 is None else _vector(x0, "x0").data, options, None, monitor, on_iterate
    )


def _info(outcome: _core.Outcome, iterations_each: int = 1) -> int:
    if outcome.converged:
        return 0
    if outcome.status in ("breakdown", "not_finite"):
        return BREAKDOWN
    return max(-(-outcome.iterations // iterations_each), 1)


def _plain(
    method: str,
    A: Any,
    b: Array,
    x0: Array,
    rtol: float,
    atol: float,
    maxiter: int | None,
    M: Any,
    callback: Callback,
) -> tuple[Array, int]:
    given = _vector(b, "b")
    limits = rtol, atol, 10 * len(given.data) if maxiter is None else maxiter
    x, outcome = _run(method, A, given, x0, M, limits, callback)
    return x, _info(outcome)


def cg(
    A: Any,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
) -> tuple[Array, int]:
    """Conjugate gradients, for a Hermitian definite A and M. Returns (x, info), and calls callback(x)."""
    return _plain("cg", A, b, x0, rtol, atol, maxiter, M, callback)


def bicgstab(
    A: Any,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
) -> tuple[Array, int]:
    """BiCGStab, for any A. Returns (x, info), and calls callback(x)."""
    return _plain("bicgstab", A, b, x0, rtol, atol, maxiter, M, callback)


def gmres(
    A: Any,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
    callback_type: Literal["x", "pr_norm", "legacy"] | None = None,
) -> tuple[Array, int]:
    """Restarted GMRES, preconditioned from the right. Returns (x, info). `maxiter` counts restarts.

    With the callback_type "x", the callback gets x at each restart, and with "pr_norm" the relative residual at
    each iteration. "legacy", the default with a callback, is "pr_norm" with a `maxiter` that counts iterations.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise InvalidArgument(f"callback_type is {callback_type!r}, but must be 'x', 'pr_norm' or 'legacy'")
    given = _vector(b, "b")
    n = len(given.data)
    restart = min(20 if restart is None else restart, max(n, 1))
    each = 1 if callback is not None and callback_type in (None, "legacy") else restart
    limits = rtol, atol, int(each) * int(10 * n if maxiter is None else maxiter)
    if callback is not None and callback_type == "x":
        x, outcome = _run(
            "gmres", A, given, x0, M, limits, callback, restart=restart, monitor_interval=restart
        )
        if outcome.iterations % restart != 0:
            callback(x)
        return x, _info(outcome, each)

    def report(_iteration: int, residual: float) -> None:
        if callback is not None:
            callback(residual)

    x, outcome = _run(
        "gmres", A, given, x0, M, limits, None, None if callback is None else report, restart=restart
    )
    return x, _info(outcome, each)


def minres(
    A: Any,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Array, int]:
    """MINRES on (A - shift I) x = b, for a Hermitian A and a definite M. Returns (x, info), and calls callback(x).

    `show` prints how it ended, and `check` first tests that A and M are Hermitian.
    """
    given = _vector(b, "b")
    if check:
        _require_hermitian(A, "A", given)
        if M is not None and not isinstance(M, str):
            _require_hermitian(M, "M", given)
    if shift != 0 and is_matrix_free(A):
        A = Shifted(A, shift, given)
    elif shift != 0:
        A = Matrix(as_matrix(A, "A", None, None, given).shifted(-shift))
    limits = rtol, 0.0, 5 * len(given.data) if maxiter is None else maxiter
    x, outcome = _run("minres", A, given, x0, M, limits, callback)
    if show:
        print(Result(**outcome.fields()))
    return x, _info(outcome)


def _require_hermitian(A: Any, name: str, b: Operand) -> None:
    """(A b, A b) equals (b, A A b) if it is."""
    apply = _apply(A, b)
    once = apply(b.data)
    square, mixed = complex((once.conj() * once).sum()), complex((b.data.conj() * apply(once)).sum())
    if abs(square - mixed) > abs(square) * np.finfo(common_type(b, A)).eps ** (1 / 3):
        raise InvalidArgument(f"{name} is non-symmetric, but MINRES needs it to be symmetric or Hermitian")


class Shifted:
    """A - shift I."""

    def __init__(self, A: Any, shift: float, b: Operand) -> None:
        self.dtype, self._apply, self._shift = common_type(b, A), _apply(A, b), shift

    def matvec(self, x: Array) -> Array:
        return self._apply(x) - self._shift * x
