"""Sparse and dense linear solvers for CPUs and GPUs.

x = krylith.solve(A, b)
"""

import os

from . import _core
from ._assembly import Assembler, Dirichlet
from ._batch import BatchResult, solve_batch
from ._eigen import EigenResult, Spectrum, eigenpairs, estimate_spectrum
from ._errors import BackendError, Error, InvalidArgument, OutOfMemory, PivotError
from ._operators import Matrix, Preconditioner
from ._options import default_options
from ._result import NotConverged, Result
from ._scipy import bicgstab, cg, gmres, minres
from ._solve import Solver, solve

__all__ = [
    "Assembler",
    "BackendError",
    "BatchResult",
    "Dirichlet",
    "EigenResult",
    "Error",
    "InvalidArgument",
    "Matrix",
    "NotConverged",
    "OutOfMemory",
    "PivotError",
    "Preconditioner",
    "Result",
    "Solver",
    "Spectrum",
    "backends",
    "bicgstab",
    "cg",
    "default_options",
    "eigenpairs",
    "estimate_spectrum",
    "gmres",
    "minres",
    "release_memory",
    "solve",
    "solve_batch",
]
__version__ = _core.version

# A child of fork() would wait for ever for OpenMP's threads, which it does not inherit.
os.register_at_fork(before=_core.stop_threads)


def backends() -> dict[str, str]:
    """The name and the processor of the host, and of each GPU that works here."""
    return _core.backends()


def release_memory() -> None:
    """Hands back the GPU memory that earlier solves freed, and that is otherwise kept for later ones."""
    _core.release_memory()
