"""Threads, signals and processes around a solve."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from problems import assert_solved, laplacian, random

import krylith

ENDLESS = {"solver": "cg", "preconditioner": "none", "maxiter": 10**9}


def run(code, **environment):
    command = [sys.executable, "-c", "import os, krylith\nfrom problems import *\n" + code]
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    environment = {**os.environ, "PYTHONPATH": path, **environment}
    return subprocess.run(
        command, env=environment, check=True, timeout=200, capture_output=True, text=True
    ).stdout


@pytest.mark.parametrize("backend", krylith.backends())
@pytest.mark.parametrize("call", ["solve", "cg"])
def test_another_thread_runs_during_a_solve_and_ctrl_c_stops_it(call, backend):
    # It takes a million iterations. The signal is sent only if the GIL is free meanwhile.
    n = 2_000_000
    A = krylith.Matrix(sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n)), backend=backend)
    b = np.ones(n)
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            krylith.solve(A, b, **ENDLESS) if call == "solve" else krylith.cg(A, b)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("backend", krylith.backends())
def test_threads_may_share_a_matrix_a_solver_and_a_preconditioner(backend):
    A, block = laplacian(70), random((8, 4900))
    matrix = krylith.Matrix(A, backend=backend)
    solver, M = krylith.Solver(matrix, preconditioner="amg"), krylith.Preconditioner(matrix)
    for call in (lambda b: krylith.solve(matrix, b), solver.solve, lambda b: krylith.solve(matrix, b, M=M)):
        with ThreadPoolExecutor(4) as pool:
            assert_solved(A, np.array(list(pool.map(call, block))).T, block.T)


def test_omp_num_threads_is_followed():
    code = """
count = lambda: len(os.listdir("/proc/self/task"))
A, b, before = laplacian(200), random(40000), count()
x = krylith.solve(A, b)
print(count() - before, hash(tuple(x)))
"""
    one, three = (run(code, OMP_NUM_THREADS=threads).split() for threads in "13")
    assert (one[0], three[0]) == ("0", "2") and one[1] == three[1]


def test_a_forked_child_solves_after_its_parent_has():
    code = """
import signal
A, b = laplacian(200), random(40000)
x = krylith.solve(A, b)
if os.fork() == 0:
    signal.alarm(100)
    os._exit(int(any(krylith.solve(A, b) != x)))
print(os.wait()[1])
"""
    assert run(code, OMP_NUM_THREADS="2").strip() == "0"
