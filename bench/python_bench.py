"""Times krylith.solve beside the same solve in C++, and beside SciPy and PyAMG or, on a GPU, CuPy.

python bench/python_bench.py build/release/bin/krylith --backend gpu
"""

import argparse
import json
import math
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from python_peers import TOLERANCE, Solve, System, peers

import krylith

SYSTEMS = ["poisson", "reservoir", "heat", "elasticity", "convection", "graph"]
MOST_TIMES_OURS = 10


class Files:
    """One of the systems of `krylith generate`."""

    def __init__(self, program: str, folder: Path, name: str, size: str) -> None:
        self.program, self.name = program, name
        self.matrix, self.rhs, self.xyz = (
            folder / f"{name}-{size}{end}" for end in (".petsc", "-b.mtx", "-xyz.mtx")
        )
        self.flags: list[str | Path] = ["--rhs", self.rhs]
        if name == "elasticity":
            self.flags += ["--coordinates", self.xyz]
        if not self.rhs.exists():
            self.run("generate", name, size, "-o", self.matrix)

    def run(self, *arguments: str | Path) -> bytes:
        return subprocess.run(
            [self.program, *arguments, *self.flags], check=True, stdout=subprocess.PIPE
        ).stdout

    def load(self, on_gpu: bool) -> System:
        with open(self.matrix, "rb") as file:
            _, rows, _, entries = np.fromfile(file, ">i4", 4)
            offsets = np.cumsum(np.insert(np.fromfile(file, ">i4", rows), 0, 0), dtype=np.int32)
            columns = np.fromfile(file, ">i4", entries).astype(np.int32)
            A = scipy.sparse.csr_array((np.fromfile(file, ">f8", entries).astype(float), columns, offsets))
        b = scipy.io.mmread(self.rhs).ravel()
        xyz = scipy.io.mmread(self.xyz) if self.name == "elasticity" else None
        if on_gpu:
            import cupy
            import cupyx.scipy.sparse

            A, b, xyz = (
                cupyx.scipy.sparse.csr_matrix(A),
                cupy.asarray(b),
                xyz if xyz is None else cupy.asarray(xyz),
            )
        return System(A, b, xyz, self.name != "convection")

    def cpp_seconds(self, backend: str) -> float:
        report = json.loads(self.run("solve", self.matrix, "--backend", backend, "--repeat", "2", "--json"))
        return report["setup_seconds"] + report["solve_seconds"]


def checked_seconds(solve: Solve, system: System, limit: float = 0) -> float:
    """Infinite if the true residual is too large, or if the solve was stopped at the limit."""

    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_REAL, limit)
        start = time.perf_counter()
        x = solve(system)
        float(x[0])  # It waits for a GPU.
        seconds = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, 0)
    except TimeoutError:
        return math.inf
    # Not by BLAS, whose threads would then spin beside the next solve.
    residual = math.sqrt(((system.b - system.A @ x) ** 2).sum() / (system.b**2).sum())
    return seconds if residual <= TOLERANCE else math.inf


def race(entrants: dict[str, Solve], system: System, limit: float, rounds: int) -> tuple[str, float]:
    """The fastest and its best time. Each is stopped once it is slower than one that has finished."""
    winner, best = "", math.inf
    for name, solve in entrants.items():
        seconds = min(checked_seconds(solve, system, min(limit, best)) for _ in range(rounds))
        if seconds < best:
            winner, best = name, seconds
    return winner, best


def finalists(small: System, on_gpu: bool) -> dict[str, Solve]:
    """Each library's best configuration on the small system. On a GPU, all: that run compiles their kernels."""
    chosen: dict[str, Solve] = {}
    for library, configurations in peers(small, on_gpu).items():
        if on_gpu:
            for solve in configurations.values():
                checked_seconds(solve, small, 3)
        names = configurations if on_gpu else [race(configurations, small, 20, 2)[0]]
        chosen |= {f"{library} {name}": configurations[name] for name in names if name}
    return chosen


def compare(files: Callable[[str], Files], arguments: argparse.Namespace) -> None:
    on_gpu, measured = arguments.backend == "gpu", files(arguments.size)
    system, inside = measured.load(on_gpu), []

    def ours(system: System) -> Any:
        x, result = krylith.solve(system.A, system.b, coordinates=system.coordinates, full_output=True)
        inside.append(result.setup_seconds + result.solve_seconds)
        return x

    whole, cpp = [], []
    for _ in range(arguments.rounds):
        cpp.append(measured.cpp_seconds(arguments.backend))
        checked_seconds(ours, system)  # As in C++, the second of two runs counts.
        whole.append(checked_seconds(ours, system))
    seconds = median(whole)
    if math.isinf(seconds):
        raise SystemExit(f"{measured.name}: Krylith's answer is wrong")
    outside = median(total / part - 1 for total, part in zip(whole, inside[1::2]))
    line = f"{measured.name:11}{seconds * 1e3:10.2f}{median(cpp) * 1e3:10.2f}{outside:10.1%}"
    if not arguments.no_peers:
        entrants = finalists(files("small").load(on_gpu), on_gpu)
        limit = 2.0 if on_gpu else MOST_TIMES_OURS * seconds
        winner, best = race(entrants, system, limit, arguments.rounds if on_gpu else 1)
        if winner:
            line += f"{best * 1e3:10.1f}{best / seconds:8.2f}  {winner}"
        else:
            line += f"{'>' + format(limit * 1e3, '.0f'):>10}{'>' + format(limit / seconds, '.0f'):>8}  {', '.join(entrants)}"
    print(line, flush=True)


def time_calls() -> None:
    """What a call takes beyond the solve's own clock, which also leaves out the C++ checks of the matrix."""
    A, b = scipy.sparse.csr_array(np.diag([2.0, 2.0])), np.ones(2)
    solver = krylith.Solver(A)
    calls: dict[str, Callable[..., Any]] = {
        "solve(A, b)": lambda full=False: krylith.solve(A, b, full_output=full),
        "solve(A, b, rtol=1e-6)": lambda full=False: krylith.solve(A, b, rtol=1e-6, full_output=full),
        "Solver.solve(b)": lambda full=False: solver.solve(b, full_output=full),
    }
    for name, call in calls.items():
        whole = median(repeat(call, number=1, repeat=5000))
        inside = median(result.setup_seconds + result.solve_seconds for _, result in map(call, 5000 * [True]))
        print(
            f"{name} on 2 rows: {whole * 1e6:.1f} us, {(whole - inside) * 1e6:.1f} us of it outside the solve"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the command line, which makes the systems and gives the C++ times")
    parser.add_argument("--backend", choices=["host", "gpu"], default="host")
    parser.add_argument("--systems", nargs="*", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--size", default="medium")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--folder", type=Path, help="where the systems are kept between runs")
    arguments = parser.parse_args()

    time_calls()
    print(f"{'system':11}{'ms':>10}{'C++ ms':>10}{'outside':>10}{'peer ms':>10}{'ratio':>8}  peer")
    for name in arguments.systems:
        with tempfile.TemporaryDirectory() as scratch:
            compare(partial(Files, arguments.program, arguments.folder or Path(scratch), name), arguments)


if __name__ == "__main__":
    main()
