"""The four solvers beside SciPy's own, and a preconditioner inside SciPy's."""

import inspect

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as scipy_solvers
from problems import SCALARS, assert_solved, general, laplacian, random
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import krylith

NAMES = ["cg", "bicgstab", "gmres", "minres"]


def both(name):
    return getattr(krylith, name), getattr(scipy_solvers, name)


@pytest.mark.parametrize("name", NAMES)
def test_the_signature_is_scipys(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()] for f in both(name)
    )
    assert ours == theirs


@pytest.mark.parametrize("dtype", SCALARS)
@pytest.mark.parametrize("name", NAMES)
def test_any_operator_serves_as_a_or_m(name, dtype):
    A = general(12, dtype)
    if name in ("cg", "minres"):
        A = sp.csr_array(A + A.conj().T)
    b, inverse = random(144, dtype), 1 / A.diagonal()
    jacobi = LinearOperator(A.shape, lambda r: inverse * r, dtype=dtype)
    for operator in (A, A.toarray(), aslinearoperator(A)):
        for M in (None, jacobi, sp.diags_array(inverse), krylith.Preconditioner(A, "jacobi")):
            x, info = getattr(krylith, name)(operator, b[:, None], M=M, rtol=1e-4)
            assert info == 0 and x.dtype == dtype
            assert_solved(A, x, b, 1.1e-4)


@pytest.mark.parametrize("name", ["cg", "bicgstab", "minres"])
def test_the_callback_gets_scipys_iterates(name):
    A, b, x0 = laplacian(15), random(225), random(225, seed=3)
    ours, theirs = [], []
    x, info = getattr(krylith, name)(A, b, x0, maxiter=6, callback=ours.append)
    expected, their_info = getattr(scipy_solvers, name)(
        A, b, x0, maxiter=6, callback=lambda x: theirs.append(x.copy())
    )
    assert info == their_info == len(ours) == 6
    assert np.allclose(ours, theirs) and np.allclose(x, expected)


@pytest.mark.parametrize("maxiter", [3, None])
@pytest.mark.parametrize("kind", ["x", "pr_norm", "legacy"])
def test_gmres_counts_and_calls_back_as_scipy_does(kind, maxiter):
    A, b, runs = general(15), random(225), []
    for gmres in both("gmres"):
        seen = []
        x, info = gmres(
            A,
            b,
            restart=4,
            maxiter=maxiter,
            callback=lambda v, seen=seen: seen.append(np.copy(v)),
            callback_type=kind,
        )
        runs.append((x, info, len(seen), seen))
    for ours, theirs in zip(*runs):
        assert np.allclose(ours, theirs)


@pytest.mark.parametrize("name", NAMES)
def test_edge_cases_end_as_in_scipy(name):
    A, b, solve = laplacian(10), random(100), getattr(krylith, name)
    x, info = solve(A, np.zeros(100), b)
    assert info == 0 and not x.any()
    assert solve(A, b, rtol=1e-12, maxiter=2)[1] == 2
    exact = np.linalg.inv(A.toarray())
    x, info = solve(A, b, "Mb", M=exact, maxiter=0)
    assert info == 0 and np.allclose(x, exact @ b)


def test_atol_alone_can_end_a_solve():
    A, b = laplacian(20), random(400)
    x, info = krylith.cg(A, b, rtol=0, atol=1e-2)
    assert info == 0 and 1e-3 < np.linalg.norm(b - A @ x) <= 1e-2


def test_a_breakdown_is_negative():
    assert krylith.cg(np.diag([1.0, -1.0]), np.ones(2))[1] < 0


def test_minres_shifts_checks_and_shows(capsys):
    A, b = laplacian(8), random(64)
    for operator in (A, aslinearoperator(A)):
        x, info = krylith.minres(operator, b, shift=1.3, rtol=1e-8, check=True, show=True)
        assert info == 0 and "converged" in capsys.readouterr().out
        assert_solved(A - 1.3 * sp.eye_array(64), x, b)
    with pytest.raises(ValueError, match="non-symmetric"):
        krylith.minres(general(8), b, check=True)


def test_a_preconditioner_may_be_named():
    A, b = laplacian(80), random(6400)
    assert krylith.cg(A, b, maxiter=20)[1] == 20
    assert krylith.cg(A, b, maxiter=20, M="amg")[1] == 0


@pytest.mark.parametrize("kind", ["amg", "auto", "ilu", "chebyshev"])
@pytest.mark.parametrize("name", NAMES)
def test_a_preconditioner_speeds_up_scipys_solvers(name, kind):
    A, b, counts = laplacian(120), random(14400), []
    extra = {"callback_type": "pr_norm"} if name == "gmres" else {}
    for M in (None, krylith.Preconditioner(A, kind)):
        seen = []
        x, info = getattr(scipy_solvers, name)(
            A,
            b,
            M=M,
            rtol=1e-7,
            maxiter=None if M else 40 if extra else 400,
            callback=lambda _, seen=seen: seen.append(0),
            **extra,
        )
        counts.append(len(seen))
    assert info == 0 and counts[1] < counts[0] / 2
    assert_solved(A, x, b, 1e-3 if name == "minres" else 1e-7)  # SciPy's MINRES stops on the backward error.


def test_a_real_preconditioner_takes_complex_vectors_and_blocks():
    A, block = general(9), random((81, 3), np.complex128)
    M = krylith.Preconditioner(A, "direct")
    assert np.allclose(A @ (aslinearoperator(M) @ block), block)
    x, info = krylith.gmres(A, block[:, 0], M=M, maxiter=1, restart=2)
    assert info == 0 and np.allclose(A @ x, block[:, 0])
