"""The solvers that a Python user has without Krylith, each in the configurations that may suit a system."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

TOLERANCE = 1e-8


@dataclass
class System:
    A: Any
    b: Any
    coordinates: Any
    is_symmetric: bool


Solve = Callable[[System], Any]


def krylov(solvers: Any, method: str, precondition: Solve, system: System) -> Any:
    """The recurrence's residual drifts from the true one, by which a peer is judged, so it aims a bit lower."""
    return getattr(solvers, method)(system.A, system.b, rtol=0.9 * TOLERANCE, M=precondition(system))[0]


def methods(solvers: Any, system: System) -> list[str]:
    return [
        name
        for name in (["cg"] if system.is_symmetric else ["bicgstab", "cgs", "gmres"])
        if hasattr(solvers, name)
    ]


def without_multigrid(solvers: Any, system: System) -> dict[str, Solve]:
    def jacobi(system: System) -> Any:
        inverse = 1 / system.A.diagonal()
        return solvers.LinearOperator(system.A.shape, lambda r: inverse * r, dtype=inverse.dtype)

    return {
        f"{method} + {name}": partial(krylov, solvers, method, precondition)
        for method in methods(solvers, system)
        for name, precondition in (("jacobi", jacobi), ("none", lambda _: None))
    }


def rigid_body_modes(coordinates: np.ndarray) -> np.ndarray:
    axes = np.eye(3)
    modes = [np.tile(axis, len(coordinates)) for axis in axes]
    return np.column_stack(modes + [np.cross(axis, coordinates).ravel() for axis in axes])


def with_pyamg(solvers: Any, system: System) -> dict[str, Solve]:
    import pyamg

    def hierarchy(build: Callable[..., Any], settings: dict[str, Any], system: System) -> Any:
        A = system.A
        if system.coordinates is not None:
            A, settings = A.tobsr((3, 3)), {**settings, "B": rigid_body_modes(system.coordinates)}
        return build(A, max_coarse=300, **settings).aspreconditioner()

    smoother = "gauss_seidel" if system.coordinates is None else "block_gauss_seidel"
    one_sweep = {
        "presmoother": (smoother, {"sweep": "forward"}),
        "postsmoother": (smoother, {"sweep": "backward"}),
    }
    light = {**one_sweep, "improve_candidates": None}
    aggregation = pyamg.smoothed_aggregation_solver
    builds: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
        "smoothed aggregation": (
            aggregation,
            {"symmetry": "hermitian" if system.is_symmetric else "nonsymmetric"},
        ),
        "light smoothed aggregation": (aggregation, {**light, "smooth": ("jacobi", {"weighting": "local"})}),
        "plain aggregation": (aggregation, {**light, "smooth": None}),
    }
    if system.coordinates is None:
        builds["Ruge-Stuben"] = pyamg.ruge_stuben_solver, one_sweep
        builds["PMIS"] = pyamg.ruge_stuben_solver, {**one_sweep, "CF": "PMIS"}
    if not system.is_symmetric:
        builds["AIR"] = pyamg.air_solver, {}
    return {
        f"{method} + {name}": partial(krylov, solvers, method, partial(hierarchy, *build))
        for method in methods(solvers, system)
        for name, build in builds.items()
    }


def peers(system: System, on_gpu: bool) -> dict[str, dict[str, Solve]]:
    """Each library's configurations. All of PyAMG's run inside SciPy's Krylov methods."""
    solvers = importlib.import_module("cupyx.scipy.sparse.linalg" if on_gpu else "scipy.sparse.linalg")
    found = {"CuPy" if on_gpu else "SciPy": without_multigrid(solvers, system)}
    if not on_gpu and importlib.util.find_spec("pyamg"):
        found["PyAMG"] = with_pyamg(solvers, system)
    return found
