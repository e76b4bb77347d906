"""Matrices and vectors from elements or triplets, and Dirichlet conditions, where the arrays are."""

from functools import cached_property
from typing import Any

from . import _core
from ._arrays import Array, Operand, operand, scalar_type
from ._errors import InvalidArgument
from ._operators import Matrix, as_matrix


class Assembler:
    """Sorts the indices once, after which each new set of values is summed in one pass, in a fixed order.

    `indices` has a row of unknowns for each element. `columns` has those of the columns, if they are others.
    With two flat arrays, they are the rows and columns of triplets. A negative index drops its values.
    The indices are read when the first matrix and the first vector are made.
    """

    def __init__(
        self,
        shape: int | tuple[int, int],
        indices: Array,
        columns: Array = None,
        *,
        backend: str | None = None,
    ) -> None:
        self.shape = shape if isinstance(shape, tuple) else (shape, shape)
        self._rows = operand(indices, "indices")
        self._columns = self._rows if columns is None else operand(columns, "columns")
        of_rows, of_columns = self._rows.data.shape, self._columns.data.shape
        if len(of_rows) not in (1, 2) or len(of_columns) != len(of_rows) or of_rows[0] != of_columns[0]:
            raise InvalidArgument(
                f"the indices have the shapes {tuple(of_rows)} and {tuple(of_columns)}, but need a row for each "
                "element, or a value for each triplet"
            )
        self.backend = _core.resolve_backend(backend or self._rows.backend)

    @cached_property
    def _of_matrices(self) -> _core.MatrixAssembler:
        return _core.matrix_assembler(
            *self.shape, self._rows.lend_indices(), self._columns.lend_indices(), self.backend
        )

    @cached_property
    def _of_vectors(self) -> _core.VectorAssembler:
        return _core.vector_assembler(self.shape[0], self._rows.lend_indices(), self.backend)

    def matrix(self, values: Array) -> Matrix:
        """The sum of the elements' matrices values[e], or of the triplets. All that it makes share a pattern."""
        given = _shaped(values, (*self._rows.data.shape, *self._columns.data.shape[1:]))
        dtype = scalar_type(given.dtype)
        return Matrix(self._of_matrices.assemble(dtype.char, given.lend(dtype)))

    def vector(self, values: Array) -> Array:
        """The sum of the elements' vectors values[e], as an array of their kind."""
        given = _shaped(values, tuple(self._rows.data.shape))
        dtype = scalar_type(given.dtype)
        return given.make(self._of_vectors.assemble(dtype.char, given.lend(dtype)))


def _shaped(values: Array, shape: tuple[int, ...]) -> Operand:
    given = operand(values, "values")
    if tuple(given.data.shape) != shape:
        raise InvalidArgument(f"values has the shape {tuple(given.data.shape)}, but the indices need {shape}")
    return given


class Dirichlet:
    """Fixes unknowns by symmetric elimination, so that CG and multigrid still apply.

    `matrix` is a copy of A with the rows and columns of the `fixed` unknowns zeroed but for the diagonal.
    """

    def __init__(self, A: Any, fixed: Array, *, backend: str | None = None) -> None:
        self._native = _core.eliminate(
            as_matrix(A, "A", None, backend), operand(fixed, "fixed").lend_indices()
        )
        self.matrix = Matrix(self._native.matrix)

    def rhs(self, b: Array, values: Array = None) -> Array:
        """From a right-hand side of A, the one of `matrix` whose solution has x[fixed] = values, or zero."""
        given, dtype = operand(b, "b"), self.matrix.dtype
        lent = None if values is None else operand(values, "values").lend_vectors(dtype)
        return given.make_vectors(self._native.impose(given.lend_vectors(dtype), lent))
