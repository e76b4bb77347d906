"""Poisson's equation on the unit square, assembled by scikit-fem and solved by Krylith.

Elements of degree p must bring the L2 error down by 2^(p + 1) with each refinement of the mesh.
"""

import itertools
import math
import sys
from typing import Any

import numpy as np
import skfem
from skfem.models.poisson import laplace

import krylith


def exact(x: np.ndarray) -> np.ndarray:
    return np.sin(np.pi * x[0]) * np.sin(2 * np.pi * x[1]) + x[0] * x[1]


@skfem.LinearForm
def load(v: Any, w: Any) -> Any:
    return 5 * np.pi**2 * (exact(w.x) - w.x[0] * w.x[1]) * v


@skfem.Functional
def squared_error(w: Any) -> Any:
    return (w["u"] - exact(w.x)) ** 2


def l2_error(element: skfem.Element, refinements: int) -> float:
    basis = skfem.Basis(skfem.MeshTri().refined(refinements), element, intorder=6)
    system = skfem.condense(
        laplace.assemble(basis), load.assemble(basis), x=exact(basis.doflocs), D=basis.get_dofs()
    )
    u = skfem.solve(*system, solver=krylith.solve, rtol=1e-10)
    return math.sqrt(squared_error.assemble(basis, u=basis.interpolate(u)))


def main() -> int:
    is_right = True
    for degree, element in enumerate((skfem.ElementTriP1(), skfem.ElementTriP2()), start=1):
        errors = [l2_error(element, refinements) for refinements in (4, 5, 6)]
        orders = [math.log2(coarse / fine) for coarse, fine in itertools.pairwise(errors)]
        print(f"degree {degree}: error {errors[-1]:.2e}, orders", *(f"{order:.2f}" for order in orders))
        is_right &= all(abs(order - (degree + 1)) < 0.1 for order in orders)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
