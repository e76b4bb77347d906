import json
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from problems import SCALARS, assert_solved, general, laplacian, random
from scipy.sparse.linalg import aslinearoperator

import krylith

FORMS = {
    **{
        f"{name}_{kind}": getattr(sp, f"{name}_{kind}")
        for name in ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"]
        for kind in ("array", "matrix")
    },
    "square blocks": lambda A: A.tobsr((3, 3)),
    "oblong blocks": lambda A: A.tobsr((2, 3)),
    "by rows": lambda A: A.toarray(order="C"),
    "by columns": lambda A: A.toarray(order="F"),
    "strided": lambda A: np.repeat(A.toarray(), 2, axis=1)[:, ::2],
    "Matrix": krylith.Matrix,
    "LinearOperator": aslinearoperator,
    "function": lambda A: A.dot,
}


@pytest.mark.parametrize("dtype", SCALARS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_matrix_is_solved_in_its_own_type(form, dtype):
    A, b = general(6, dtype), random(36, dtype)
    x = krylith.solve(FORMS[form](A), b)
    assert type(x) is np.ndarray and x.dtype == dtype
    assert_solved(A, x, b)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr"])
def test_wide_indices_give_the_same_bits(form):
    narrow, b = general(10).asformat(form), random(100)
    wide = narrow.copy()
    if form == "coo":
        wide.coords = tuple(index.astype(np.int64) for index in wide.coords)
    else:
        wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    assert np.array_equal(krylith.solve(wide, b), krylith.solve(narrow, b))


def test_unsorted_and_repeated_entries_are_summed_and_left_as_they_are():
    A = sp.csr_array(([1.0, 2, 2, 3, 1], [1, 0, 0, 1, 0], [0, 3, 5]))
    for array in (A.data, A.indices, A.indptr):
        array.flags.writeable = False
    assert np.allclose(krylith.solve(A, [6, 7]), [1, 2])
    assert list(A.indices) == [1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("of_a", "of_b", "of_x"),
    [("i8", "i4", "f8"), ("f4", "f8", "f8"), ("f8", "c8", "c16"), ("c8", "f2", "c8"), ("f8", ">f8", "f8")],
)
def test_types_are_promoted_as_numpy_does(of_a, of_b, of_x):
    A, b = laplacian(5, of_a), (9 * random(25, "c16" if "c" in of_b else "f8")).astype(of_b)
    for form in (A, krylith.Matrix(A)):
        x = krylith.solve(form, b)
        assert x.dtype == of_x
        assert_solved(A, x, b.astype(of_x))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("columns", [1, 5])
def test_a_block_has_a_column_for_each_right_hand_side(order, columns):
    A, b = general(12), np.asarray(random((144, columns)), order=order)
    assert_solved(A, krylith.solve(A, b), b)
    assert_solved(A, krylith.solve(A, b[::-1]), b[::-1])


def test_values_are_used_in_place():
    A, b = laplacian(100), random(10000)
    krylith.solve(A, b)
    tracemalloc.start()  # It sees what NumPy allocates.
    krylith.solve(A, b)
    assert tracemalloc.get_traced_memory()[1] < b.nbytes / 4
    tracemalloc.stop()
    for form in (A, laplacian(5).toarray(order="F")):
        matrix, x = krylith.Matrix(form), b[: form.shape[0]]
        (form.data if sp.issparse(form) else form)[0] = 7
        assert np.allclose(matrix @ x, form @ x)


def test_objects_keep_the_arrays_that_they_view():
    A, b = general(200), random(40000)
    solver, M = krylith.Solver(A.copy()), krylith.Preconditioner(A.copy(), "jacobi", solver="gmres")
    litter = [np.full(A.nnz, np.nan) for _ in range(8)]
    assert_solved(A, solver.solve(b), b)
    assert_solved(A, M @ b, b)
    del litter


def test_a_guess_is_used_and_not_changed():
    A, b = laplacian(20), random(400)
    x = krylith.solve(A, b)
    assert krylith.solve(A, b, x, full_output=True)[1].iterations == 0
    guess = np.ones(400)
    assert_solved(A, krylith.solve(A, b, guess), b)
    assert np.all(guess == 1)


def test_an_empty_system_has_an_empty_answer():
    assert krylith.solve(sp.csr_array((0, 0)), np.zeros(0)).shape == (0,)


def test_a_failure_raises_unless_the_result_is_asked_for():
    A, b = laplacian(30), random(900)
    with pytest.raises(krylith.NotConverged, match="iteration_limit after 3") as raised:
        krylith.solve(A, b, maxiter=3)
    x, result = krylith.solve(A, b, maxiter=3, full_output=True)
    assert not result.converged and len(result.history) == 4
    assert result.relative_residual == pytest.approx(np.linalg.norm(b - A @ x) / np.linalg.norm(b))
    assert np.array_equal(pickle.loads(pickle.dumps(raised.value)).x, x)


def test_options_come_as_keywords_dictionaries_or_json():
    A, b = laplacian(60), random(3600)
    wanted = {
        "solver": "gmres",
        "preconditioner": "amg",
        "amg": {"cycle": "w", "smoother": {"sweeps": np.int64(1)}},
    }
    x, result = krylith.solve(A, b, rtol=1e-11, full_output=True, **wanted)
    assert_solved(A, x, b, 1e-11)
    assert result.method == "gmres + amg" and json.loads(result.configuration)["amg"] == wanted["amg"]
    assert np.array_equal(krylith.solve(A, b, options=result.configuration), x)
    assert np.array_equal(krylith.solve(A, b, options={**wanted, "rtol": 1}, rtol=1e-11), x)
    assert np.array_equal(krylith.solve(A, b, options=krylith.default_options()), krylith.solve(A, b))


def test_a_near_null_space_reaches_multigrid():
    scales = 1 + 50 * (random(3600) > 0)
    A, b = (
        sp.csr_array(sp.diags_array(1.0 * scales) @ laplacian(60) @ sp.diags_array(1.0 * scales)),
        random(3600),
    )
    settings = {
        "solver": "cg",
        "preconditioner": "amg",
        "amg": {"coarsening": "smoothed_aggregation"},
        "full_output": True,
    }
    hinted = krylith.solve(A, b, near_null_space=1 / scales, **settings)[1]
    assert hinted.converged and hinted.iterations < krylith.solve(A, b, **settings)[1].iterations


def test_a_solver_reuses_its_set_up_and_follows_updates():
    A, b = laplacian(60), random(3600)
    solver = krylith.Solver(A, preconditioner="amg")
    assert solver.result is None
    for expected in ("fresh", "kept"):
        assert_solved(A, solver.solve(b), b)
        assert solver.result.set_up == expected
    A.data *= 1.01
    solver.update(A)
    assert_solved(A, solver.solve(b), b)
    assert solver.result.set_up == "kept"
    other = general(7)
    solver.update(other.tocsc())
    assert_solved(other, solver.solve(b[:49]), b[:49])


def test_a_monitor_sees_each_iteration_and_may_cancel():
    A, b, seen = laplacian(30), random(900), []
    result = krylith.solve(A, b, monitor=lambda *args: seen.append(args), full_output=True)[1]
    assert seen == list(enumerate(result.history))[1:]
    result = krylith.solve(
        A, b, monitor=lambda iteration, residual: np.bool_(iteration < 2), full_output=True
    )[1]
    assert (result.status, result.iterations) == ("cancelled", 2)


def test_a_matrix_comes_back_as_it_went_in():
    A = general(6, np.complex64)[:, :30]
    matrix = krylith.Matrix(A.tocsc())
    assert (matrix.shape, matrix.nnz, matrix.backend) == (A.shape, A.nnz, "host")
    assert (matrix.to_scipy() != A).nnz == 0


def test_the_scikit_fem_example_converges_at_the_expected_orders():
    pytest.importorskip("skfem")
    subprocess.run([sys.executable, Path(__file__).parents[2] / "examples/scikit_fem_poisson.py"], check=True)


def choices(option):
    """The library lists them when it refuses a value."""
    with pytest.raises(krylith.InvalidArgument) as raised:
        krylith.solve([[1]], [1], **{option: 0})
    return str(raised.value).split("one of ")[1].split(", not ")[0].split(", ")


@pytest.mark.parametrize("solver", choices("solver"))
def test_every_method_of_the_library_can_be_named(solver):
    A, b = laplacian(8), random(64)
    x, result = krylith.solve(A, b, solver=solver, preconditioner="jacobi", full_output=True)
    assert solver == "auto" or result.method.startswith(solver)
    assert_solved(A, x, b, 1e-6)
