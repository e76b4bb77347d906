from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

_Lent: TypeAlias = Any  # A C-ordered NumPy array, or a DLPack capsule of one on a GPU
_Shape: TypeAlias = tuple[int, ...]
_Monitor: TypeAlias = Callable[[int, float], bool | None] | None

version: str

class Output:
    size: int
    letter: str
    def numpy(self) -> np.ndarray: ...
    def copy_to(self, target: _Lent, /) -> None: ...

class Operator:
    shape: tuple[int, int]
    name: str
    letter: str
    backend: str
    def apply(self, x: _Lent, /) -> Output: ...

class Matrix(Operator):
    nonzeros: int
    def converted(self, scalar: str, backend: str, /) -> Matrix: ...
    def shifted(self, amount: float, /) -> Matrix: ...
    def csr_arrays(self) -> list[Output]: ...

class Import:
    def __init__(self, scalar: str, shape: _Shape, backend: str, for_one_call: bool, /) -> None: ...
    def compressed(
        self, offsets: _Lent, indices: _Lent, values: _Lent, block_size: int, by_columns: bool, /
    ) -> Matrix: ...
    def triplets(self, rows: _Lent, columns: _Lent, values: _Lent, /) -> Matrix: ...
    def dense(self, values: _Lent, by_columns: bool, /) -> Matrix: ...

class Options:
    def to_json(self) -> str: ...

class Outcome:
    converged: bool
    status: str
    iterations: int
    def fields(self) -> dict[str, Any]: ...

class Solver:
    def __init__(
        self, a: Matrix, options: Options, coordinates: _Lent, near_null_space: _Lent, monitored: bool, /
    ) -> None: ...
    def solve(self, b: _Lent, guess: _Lent, monitor: _Monitor, /) -> tuple[Output, Outcome]: ...
    def update(self, a: Matrix, /) -> None: ...

def backends() -> dict[str, str]: ...
def resolve_backend(name: str, /) -> str: ...
def stream(backend: str, /) -> int: ...
def release_memory() -> None: ...
def stop_threads() -> None: ...
def options(json: str, settings: Sequence[tuple[str, str]], /) -> Options: ...
def function(scalar: str, shape: _Shape, backend: str, product: Callable[[Output], _Lent], /) -> Operator: ...
def preconditioner(
    a: Matrix, options: Options, coordinates: _Lent, near_null_space: _Lent, /
) -> Operator: ...
def iterate(
    a: Operator,
    m: Operator | None,
    options: Options,
    b: _Lent,
    guess: _Lent,
    monitor: _Monitor,
    on_iterate: Callable[[Output], Any] | None,
    /,
) -> tuple[Output, Outcome]: ...

class BatchOutcome:
    converged: bool
    method: str
    def by_system(self) -> list[Output]: ...

def status_name(number: int, /) -> str: ...
def solve_batch(
    scalar: str,
    backend: str,
    offsets: _Lent,
    columns: _Lent,
    values: _Lent,
    b: _Lent,
    guess: _Lent,
    options: Options,
    /,
) -> tuple[Output, BatchOutcome]: ...
def eigenpairs(
    a: Operator,
    mass: Operator | None,
    m: Operator | None,
    guess: _Lent,
    coordinates: _Lent,
    near_null_space: _Lent,
    count: int,
    largest: bool,
    tolerance: float | None,
    max_iterations: int,
    preconditioning: Options,
    monitor: _Monitor,
    /,
) -> tuple[list[float], Output, dict[str, Any]]: ...
def spectrum(
    a: Operator, m: Operator | None, tolerance: float | None, max_iterations: int, /
) -> dict[str, Any]: ...

class MatrixAssembler:
    def assemble(self, scalar: str, values: _Lent, /) -> Matrix: ...

class VectorAssembler:
    def assemble(self, scalar: str, values: _Lent, /) -> Output: ...

class Elimination:
    matrix: Matrix
    def impose(self, b: _Lent, values: _Lent, /) -> Output: ...

def matrix_assembler(
    rows: int, cols: int, of_rows: _Lent, of_columns: _Lent, backend: str, /
) -> MatrixAssembler: ...
def vector_assembler(rows: int, indices: _Lent, backend: str, /) -> VectorAssembler: ...
def eliminate(a: Matrix, fixed: _Lent, /) -> Elimination: ...
