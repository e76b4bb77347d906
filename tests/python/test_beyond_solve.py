"""Assembly, batches, eigenvalues and least squares, on each backend."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from problems import SCALARS, assert_solved, general, laplacian, random
from scipy.sparse.linalg import aslinearoperator

import krylith

on_each_backend = pytest.mark.parametrize("backend", krylith.backends())


@on_each_backend
@pytest.mark.parametrize("dtype", SCALARS)
def test_elements_and_triplets_are_summed_as_scipy_sums_them(dtype, backend):
    rows, columns = np.split(np.random.default_rng(1).integers(0, 20, (50, 5)), [3], axis=1)
    for others in (None, columns):
        assembler = krylith.Assembler(20, rows, others, backend=backend)
        i, j = np.broadcast_arrays(rows[:, :, None], (rows if others is None else others)[:, None, :])
        values = random(i.shape, dtype)
        expected = sp.coo_array((values.ravel(), (i.ravel(), j.ravel())), (20, 20)).toarray()
        assert np.allclose(assembler.matrix(values).to_scipy().toarray(), expected, atol=1e-5)
    triplets = krylith.Assembler((20, 20), i.ravel(), j.ravel(), backend=backend).matrix(values.ravel())
    assert triplets.dtype == dtype and np.allclose(triplets.to_scipy().toarray(), expected, atol=1e-5)
    assert np.allclose(assembler.vector(values.sum(axis=2)), expected.sum(axis=1), atol=1e-5)


@on_each_backend
def test_dirichlet_conditions_give_the_exact_solution_of_a_bar(backend):
    n, nodes = 50, np.linspace(0, 1, 51)
    assembler = krylith.Assembler(
        n + 1, np.column_stack([np.arange(n), np.arange(1, n + 1)]), backend=backend
    )
    A = assembler.matrix(np.broadcast_to([[n, -n], [-n, n]], (n, 2, 2)))
    b, ends = assembler.vector(np.full((n, 2), 1 / n)), krylith.Dirichlet(A, [0, n])
    assert np.allclose(krylith.solve(ends.matrix, ends.rhs(b, [1, 3])), 1 + 3 * nodes - nodes**2)
    assert np.allclose(krylith.solve(ends.matrix, ends.rhs(b)), nodes - nodes**2)
    assert np.allclose(A @ np.ones(n + 1), 0) and b[0] == 1 / n
    assert np.array_equal(krylith.Dirichlet(A, []).rhs(b), b)


@on_each_backend
@pytest.mark.parametrize("dtype", SCALARS)
def test_each_system_of_a_batch_has_its_own_answer_and_status(dtype, backend):
    A, b = general(5, dtype), random((6, 25), dtype)
    values = A.data + 0.05 * random((6, A.nnz), dtype)
    for row, x, rhs in zip(values, krylith.solve_batch(A, values, b, backend=backend), b):
        assert_solved(sp.csr_array((row, A.indices, A.indptr)), x, rhs)
    values[4, 0] = np.nan
    with pytest.raises(krylith.NotConverged, match="5 of 6") as raised:
        krylith.solve_batch(A, values, b, np.ones_like(b), backend=backend)
    assert list(raised.value.result.statuses == "converged") == [True] * 4 + [False, True]


@on_each_backend
@pytest.mark.parametrize("largest", [False, True])
def test_eigenpairs_are_lapacks(largest, backend):
    A, B = laplacian(14), sp.diags_array(2 + random(196))
    expected = scipy.linalg.eigvalsh(A.toarray(), B.toarray())
    for operator in (A, aslinearoperator(A)):
        values, vectors = krylith.eigenpairs(operator, 3, B=B, largest=largest, backend=backend)
        assert np.allclose(values, expected[::-1][:3] if largest else expected[:3])
        assert np.allclose(A @ vectors, B @ vectors * values, atol=1e-5)
    with pytest.raises(krylith.NotConverged, match="iteration_limit"):
        krylith.eigenpairs(A, 3, largest=largest, maxiter=1, backend=backend)


@on_each_backend
def test_the_spectrum_shows_what_a_preconditioner_gains(backend):
    A = krylith.Matrix(laplacian(60), backend=backend)
    assert krylith.estimate_spectrum(A).condition_number == pytest.approx(np.tan(np.pi / 122) ** -2, rel=0.03)
    assert krylith.estimate_spectrum(A, M=krylith.Preconditioner(A)).condition_number < 10


@on_each_backend
@pytest.mark.parametrize("shape", [(60, 20), (20, 60)])
def test_lsqr_finds_the_least_squares_solution(shape, backend):
    A, b = random(shape, np.complex128), random((shape[0], 2), np.complex128, seed=2)
    x = krylith.solve(sp.csr_array(A), b, solver="lsqr", preconditioner="none", backend=backend)
    assert np.allclose(x, np.linalg.lstsq(A, b, rcond=None)[0], atol=1e-6)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("7", lambda: krylith.Assembler(3, [[0, 7]]).matrix(np.ones((1, 2, 2)))),
        (r"need \(1, 2, 2\)", lambda: krylith.Assembler(3, [[0, 1]]).matrix(np.ones(4))),
        ("a row for each element", lambda: krylith.Assembler(3, [0, 1], [1])),
        ("99", lambda: krylith.Dirichlet(laplacian(3), [99])),
        ("values", lambda: krylith.Dirichlet(laplacian(3), [1]).rhs(np.ones(9), [1, 2])),
        ("square CSR", lambda: krylith.solve_batch(laplacian(2).todia(), np.ones((2, 12)), np.ones((2, 4)))),
        (
            "b has the shape",
            lambda: krylith.solve_batch(laplacian(2), np.ones((2, laplacian(2).nnz)), np.ones((4, 2))),
        ),
        ("99", lambda: krylith.eigenpairs(laplacian(3), 99)),
    ],
)
def test_bad_input_is_named(message, call):
    with pytest.raises(krylith.InvalidArgument, match=message):
        call()
