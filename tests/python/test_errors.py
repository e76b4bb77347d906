import numpy as np
import pytest
import scipy.sparse as sp
from problems import assert_solved, laplacian, random
from scipy.sparse.linalg import aslinearoperator

import krylith

A, b = laplacian(4), random(16)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (TypeError, "A must be an array of numbers, not NoneType", lambda: krylith.solve(None, b)),
        (TypeError, "b must be an array of numbers, not str", lambda: krylith.solve(A, "b")),
        (TypeError, "b must be an array of numbers, not csr_array", lambda: krylith.solve(A, A)),
        (TypeError, "not object", lambda: krylith.solve(A, b.astype(object))),
        (TypeError, "up to double precision", lambda: krylith.solve(A, b.astype(np.longdouble))),
        (TypeError, "x0 is complex128", lambda: krylith.solve(A, b, 1j * b)),
        (TypeError, "b is complex128", lambda: krylith.Solver(A).solve(1j * b)),
        (TypeError, "A is complex128", lambda: krylith.Solver(A).update(1j * A)),
        (TypeError, "with entries", lambda: krylith.Preconditioner(aslinearoperator(A))),
        (
            TypeError,
            "option rtol|relative_tolerance cannot be of type list",
            lambda: krylith.solve(A, b, rtol=[1]),
        ),
        (TypeError, "backend must be a name", lambda: krylith.solve(A, b, backend=0)),
        (ValueError, "must be a matrix", lambda: krylith.solve(b, b)),
        (ValueError, "must be a matrix", lambda: krylith.solve(sp.coo_array(b), b)),
        (ValueError, "square", lambda: krylith.solve(A[:, :9], b, solver="cg")),
        (ValueError, "b has 15 rows", lambda: krylith.solve(A, b[1:])),
        (ValueError, "15 rows", lambda: krylith.solve(A, b, b[1:])),
        (ValueError, "x0 is empty", lambda: krylith.solve(A, b, [])),
        (ValueError, r"b has the shape \(\)", lambda: krylith.solve(A, 1.0)),
        (ValueError, r"b has the shape \(16, 0\)", lambda: krylith.solve(A, np.ones((16, 0)))),
        (ValueError, r"b has the shape \(16, 2\)", lambda: krylith.cg(A, np.ones((16, 2)))),
        (ValueError, "not finite", lambda: krylith.solve(A, b * np.nan)),
        (ValueError, "finite", lambda: krylith.solve(A * np.inf, b)),
        (ValueError, "a dimension is 4294967296", lambda: krylith.Matrix(sp.coo_array((2**32, 1)))),
        (ValueError, "preconditioner is 9 x 9", lambda: krylith.cg(A, b, M=laplacian(3))),
        (ValueError, "gave 3 values for 16 rows", lambda: krylith.solve(lambda x: x[:3], b)),
        (ValueError, "needs A to be a matrix", lambda: krylith.solve(A.dot, b, preconditioner="amg")),
        (ValueError, 'did you mean "iteration.restart"', lambda: krylith.solve(A, b, restart=5)),
        (ValueError, "relative_tolerance must be", lambda: krylith.cg(A, b, rtol=-1)),
        (ValueError, "no backend 'tpu'", lambda: krylith.solve(A, b, backend="tpu")),
        (
            ValueError,
            "coordinates",
            lambda: krylith.solve(A, b, coordinates=np.ones((5, 2)), preconditioner="amg"),
        ),
        (krylith.BackendError, "GPU", lambda: krylith.solve(A, b, backend="gpu:99")),
    ],
)
def test_bad_input_is_named(error, message, call):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("width", "value"), [("i4", -1), ("i4", 10**6), ("i8", 10**6), ("i8", 2**32), ("i8", -(2**40))]
)
@pytest.mark.parametrize(
    ("form", "array"),
    [(form, array) for form in ("csr", "csc", "bsr") for array in ("indices", "indptr")]
    + [("coo", 0), ("coo", 1)],
)
def test_an_index_out_of_range_is_refused(form, array, width, value):
    bad = A.tobsr((2, 2)) if form == "bsr" else A.asformat(form, copy=True)
    if form == "coo":
        bad.coords = tuple(index.astype(width) for index in bad.coords)
        bad.coords[array][3] = value
    else:
        setattr(bad, array, getattr(bad, array).astype(width))
        getattr(bad, array)[3] = value
    with pytest.raises(krylith.InvalidArgument, match=str(value)):
        krylith.solve(bad, b)


@pytest.mark.parametrize("array", ["data", "indices", "indptr"])
def test_a_short_array_is_refused(array):
    bad = A.copy()
    setattr(bad, array, getattr(bad, array)[:-1])
    with pytest.raises(krylith.InvalidArgument):
        krylith.solve(bad, b)


def test_an_exception_in_a_callback_comes_through():
    def fail(*_):
        raise KeyError("mine")

    for call in (
        lambda: krylith.solve(A, b, monitor=fail),
        lambda: krylith.solve(fail, b),
        lambda: krylith.cg(A, b, M=fail),
        lambda: krylith.cg(A, b, callback=fail),
    ):
        with pytest.raises(KeyError, match="mine"):
            call()


def test_a_solver_refuses_its_own_monitor_and_goes_on_afterwards():
    calls = [lambda: solver.update(A)]
    solver = krylith.Solver(A, monitor=lambda *_: calls.pop()() if calls else None)
    with pytest.raises(krylith.InvalidArgument, match="inside its own solve"):
        solver.solve(b)
    assert_solved(A, solver.solve(b), b)
