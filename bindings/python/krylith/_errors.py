"""What the library raises. Each is also the standard exception of its kind."""

import numpy as np


class Error(Exception):
    """The base of them all."""


class InvalidArgument(Error, ValueError):
    """Shapes, indices, values or options that do not fit the call."""


class BackendError(Error, RuntimeError):
    """A GPU that is missing or has failed."""


class OutOfMemory(Error, MemoryError):
    """On the host or on a GPU."""


class PivotError(Error, np.linalg.LinAlgError):
    """A factorization met a pivot that it cannot use. `matrix` is the place in a batch."""

    def __init__(self, message: str, pivot: int = 0, matrix: int = 0) -> None:
        super().__init__(message)
        self.pivot, self.matrix = pivot, matrix
