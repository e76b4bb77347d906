"""CuPy's and PyTorch's data. Each test is skipped where its library or a GPU is missing."""

import contextlib

import numpy as np
import pytest
from problems import SCALARS, assert_solved, general, laplacian, random

import krylith

needs_gpu = pytest.mark.skipif("gpu:0" not in krylith.backends(), reason="there is no GPU")


class Cupy:
    def __init__(self):
        self.xp, self.sp = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
        self.array, self.numpy = self.xp.asarray, self.xp.asnumpy
        self.spin = self.xp.RawKernel(
            'extern "C" __global__ void spin() { for (long t = clock64(); clock64() - t < 200000000;); }',
            "spin",
        )

    def matrix(self, A, form="csr"):
        return (
            self.array(A.toarray())
            if form == "dense"
            else getattr(self.sp, f"{form}_matrix")(A.asformat(form))
        )

    def values(self, A):
        return A.data

    def stream(self):
        return self.xp.cuda.Stream(non_blocking=True)

    def pause(self):
        self.spin((1,), (1,), ())


class Torch:
    def __init__(self, device):
        self.xp, self.device = pytest.importorskip("torch"), device

    def array(self, values):
        return self.xp.as_tensor(values, device=self.device)

    def numpy(self, tensor):
        return tensor.cpu().numpy()

    def matrix(self, A, form="csr"):
        if form == "csr":
            parts = A.indptr.astype(np.int64), A.indices.astype(np.int64), A.data.copy()
            return self.xp.sparse_csr_tensor(*map(self.array, parts), A.shape)
        dense = self.array(A.toarray())
        if form == "bsr":
            return dense.to_sparse_bsr((2, 2))
        return dense if form == "dense" else dense.to_sparse(layout=getattr(self.xp, f"sparse_{form}"))

    def values(self, A):
        return A.values()

    def stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())

    def pause(self):
        self.xp.cuda._sleep(200_000_000)


def make_library(request):
    return Cupy() if request.param == "cupy" else Torch(request.param)


ON_GPU = [pytest.param("cupy", marks=needs_gpu), pytest.param("cuda", marks=needs_gpu)]
gpu = pytest.fixture(make_library, name="gpu", params=ON_GPU)
library = pytest.fixture(make_library, name="library", params=[*ON_GPU, "cpu"])


@pytest.mark.parametrize("dtype", SCALARS)
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dense"])
def test_the_answer_is_where_b_is(library, form, dtype):
    A, block = general(8, dtype), random((64, 3), dtype)
    given = library.array(block)
    # The last is not aligned to 16 bytes.
    for b, expected in (
        (given, block),
        (given[:, 1], block[:, 1]),
        (given.reshape(-1)[1:65], block.ravel()[1:65]),
    ):
        x = krylith.solve(library.matrix(A, form), b)
        assert (type(x), x.device, x.dtype) == (type(b), b.device, b.dtype)
        assert_solved(A, library.numpy(x), expected)


def test_values_are_used_in_place(library):
    A, x = general(8), random(64)
    given = library.matrix(A)
    matrix = krylith.Matrix(given)
    library.values(given)[:] *= 2
    assert np.allclose(library.numpy(matrix @ library.array(x)), 2 * A @ x)


def test_functions_and_callbacks_get_the_callers_kind_of_array(library):
    A, b, seen = laplacian(12), random(144), []
    dense = library.matrix(A, "dense")
    x, info = krylith.cg(
        lambda v: dense @ v, library.array(b), M=lambda r: r / 4, rtol=1e-8, callback=seen.append
    )
    assert info == 0 and np.allclose(library.numpy(seen[-1]), library.numpy(x))
    assert_solved(A, library.numpy(x), b)


@pytest.mark.parametrize("on_own_stream", [False, True])
def test_a_solve_waits_for_the_work_that_makes_its_operands(gpu, on_own_stream):
    A, b = laplacian(100), random(10000)
    with gpu.stream() if on_own_stream else contextlib.nullcontext():
        matrix, right = gpu.matrix(A), gpu.array(b)
        solver = krylith.Solver(matrix, preconditioner="amg")
        # The first round loads kernels, which waits for the whole device and would hide a missing order.
        for round_ in (1, 2, 3):
            gpu.pause()
            gpu.values(matrix)[:] *= 2
            solver.update(matrix)
            gpu.pause()
            right *= 3
            assert_solved(2**round_ * A, gpu.numpy(solver.solve(right) + 0), 3**round_ * b)


def test_a_solve_waits_for_the_work_that_a_function_queues(gpu):
    with gpu.stream():
        diagonal, b = gpu.array(np.tile([1.0, 2, 4], 500)), random(1500)

        def slowly(x):
            gpu.pause()
            return diagonal * x

        x, info = krylith.cg(slowly, gpu.array(b), rtol=1e-10, maxiter=4)
        assert info == 0 and np.allclose(gpu.numpy(diagonal * x), b)


def test_a_column_out_of_range_is_refused(library):
    A = laplacian(4)
    A.indices[5] = 99
    with pytest.raises(krylith.InvalidArgument, match="99"):
        krylith.solve(library.matrix(A), library.array(random(16)))


def test_tensors_may_need_gradients_be_conjugate_views_or_have_blocks():
    torch = Torch("cpu")
    A, b = general(8, np.complex128), random(64, np.complex128)
    x = krylith.solve(torch.matrix(A, "bsr"), torch.array(b).requires_grad_().conj())
    assert_solved(A, x.numpy(), b.conj())


@needs_gpu
def test_host_data_goes_to_a_named_backend_and_comes_back():
    A, b = laplacian(100), random(10000)
    solver = krylith.Solver(A, backend="gpu")
    assert solver.backend == "gpu:0"
    assert_solved(A, solver.solve(b), b)


@needs_gpu
def test_a_preconditioner_works_in_cupys_solver():
    cupy, A, b = Cupy(), laplacian(200), random(40000)
    matrix = cupy.matrix(A)
    cg = pytest.importorskip("cupyx.scipy.sparse.linalg").cg
    x, info = cg(matrix, cupy.array(b), M=krylith.Preconditioner(matrix), maxiter=30)
    assert info == 0
    assert_solved(A, x.get(), b, 1e-5)


@needs_gpu
def test_memory_can_be_handed_back():
    cupy = Cupy().xp
    krylith.solve(laplacian(700), np.ones(490000), backend="gpu")
    free = cupy.cuda.runtime.memGetInfo()[0]
    krylith.release_memory()
    assert cupy.cuda.runtime.memGetInfo()[0] > free


def test_assembly_batches_and_eigenvectors_stay_with_their_library(library):
    A, b = laplacian(12), random((2, 144))
    entries, kind = A.tocoo(), type(library.array(b))
    assembler = krylith.Assembler(144, library.array(entries.row.astype("i8")), library.array(entries.col))
    x = krylith.solve(assembler.matrix(library.array(entries.data)), library.array(b[0]))
    assert_solved(A, library.numpy(x), b[0])
    x = krylith.solve_batch(library.matrix(A), library.array(np.array([A.data, A.data])), library.array(b))
    assert_solved(A, library.numpy(x).T, b.T)
    values, vectors = krylith.eigenpairs(library.matrix(A), 2)
    assert type(x) is type(vectors) is kind
    assert np.allclose(A @ library.numpy(vectors), library.numpy(vectors) * values, atol=1e-5)
