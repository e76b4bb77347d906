"""Iteration counts on public matrices, beside those of the same method in PETSc."""

import os
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
import scipy.io
from support import CommandTest

MATRICES = Path(os.environ["KRYLITH_SHARED_DIR"]) / "matrices"
PETSC = os.environ.get("KRYLITH_PETSC")

DEFINITE = "gr_30_30 ani4 pyamg_airfoil pyamg_bar bcsstk16"
GENERAL = "pyamg_airfoil pde900 bfwa62 pyamg_recirc_flow gr_30_30"
EVEN = "gr_30_30 pyamg_airfoil pyamg_bar bcsstk16 pyamg_local_disc_galerkin_diffusion"
# The stationary methods need a bound on the spectrum, and LSQR a condition number that it can square.
EASY = "gr_30_30 mesh3e1 pyamg_airfoil jpwh_991 pde900"

# By default both sides have Jacobi, and test the plain residual.
RIGHT = " -ksp_pc_side right"
NONE = " -pc_type none -ksp_norm_type preconditioned"
CASES = [
    # Matrices, our options, PETSc's
    (DEFINITE, "solver=cg", "-ksp_type cg"),
    (DEFINITE, "solver=fcg", "-ksp_type fcg -ksp_fcg_mmax 1"),
    (DEFINITE, "solver=pipelined-cg", "-ksp_type pipecg"),
    (DEFINITE, "solver=cocg", "-ksp_type cg"),
    # PETSc runs these three soundly only on the preconditioned residual, which is the plain one with no M.
    (DEFINITE, "solver=cr preconditioner=none", "-ksp_type cr" + NONE),
    (DEFINITE, "solver=minres preconditioner=none", "-ksp_type minres" + NONE),
    (
        GENERAL.replace("bfwa62", "pyamg_bar"),  # With 62 rows, rounding decides: 50 iterations against 56
        "solver=bicgstab-l preconditioner=none",
        "-ksp_type bcgsl -ksp_bcgsl_ell 2 -ksp_monitor" + NONE,
    ),
    (
        DEFINITE,
        "solver=chebyshev iteration.smallest_eigenvalue=0.002 iteration.largest_eigenvalue=4",
        "-ksp_type chebyshev -ksp_chebyshev_eigenvalues 0.002,4",
    ),
    (GENERAL, "solver=bicgstab", "-ksp_type bcgs" + RIGHT),
    (GENERAL, "solver=qmrcgstab", "-ksp_type qmrcgs" + RIGHT),
    (GENERAL, "solver=gmres", "-ksp_type gmres" + RIGHT),
    (GENERAL, "solver=gmres iteration.compressed_basis=true", "-ksp_type gmres" + RIGHT),
    (GENERAL, "solver=fgmres", "-ksp_type fgmres"),
    (EASY, "solver=richardson iteration.damping=0.8", "-ksp_type richardson -ksp_richardson_scale 0.8"),
    (EASY, "solver=lsqr preconditioner=none", "-ksp_type lsqr -pc_type none -ksp_convergence_test default"),
    (DEFINITE, "solver=cg preconditioner=ilu", "-ksp_type cg -pc_type ilu"),
    (GENERAL, "solver=gmres preconditioner=ilu", "-ksp_type gmres -pc_type ilu" + RIGHT),
    (
        GENERAL,
        "solver=gmres preconditioner=ilu ilu.levels=1",
        "-ksp_type gmres -pc_type ilu -pc_factor_levels 1" + RIGHT,
    ),
    (DEFINITE, "solver=cg preconditioner=ic", "-ksp_type cg -pc_type icc"),
    (DEFINITE, "solver=cg preconditioner=sgs", "-ksp_type cg -pc_type sor -mat_no_inode"),
    (
        GENERAL,
        "solver=gmres preconditioner=gauss-seidel",
        "-ksp_type gmres -pc_type sor -pc_sor_local_forward -mat_no_inode" + RIGHT,
    ),
    (
        EVEN,
        "solver=cg preconditioner=block-jacobi block_jacobi.block_size=2",
        "-ksp_type cg -pc_type pbjacobi -matload_block_size 2",
    ),
    (
        GENERAL,
        "solver=gmres preconditioner=ras schwarz.subdomains=4",
        "-ksp_type gmres -pc_type asm -pc_asm_blocks 4 -sub_pc_type ilu" + RIGHT,
    ),
]


@unittest.skipUnless(MATRICES.is_dir(), f"{MATRICES} is absent")
@unittest.skipUnless(PETSC, "the benchmark was not built with PETSc")
class Peers(CommandTest):
    def prepare(self, name):
        """Writes the system in PETSc's format, which both sides read."""
        if not os.path.exists(f"{name}.petsc"):
            a = scipy.io.mmread(MATRICES / f"{name}.mtx.gz")
            self.krylith("convert", MATRICES / f"{name}.mtx.gz", f"{name}.petsc")
            b = a @ (1 + np.sin(np.arange(a.shape[0])) / 2)
            Path(f"{name}_b.petsc").write_bytes(
                np.array([1211214, b.size], ">i4").tobytes() + b.astype(">f8").tobytes()
            )
        return f"{name}.petsc", f"{name}_b.petsc"

    def ours(self, a, b, options):
        plain = "preconditioner=jacobi iteration.weighted_test=false"
        settings = [word for option in f"{plain} {options}".split() for word in ("--set", option)]
        return self.json("solve", a, "--rhs", b, *settings)["iterations"]

    def theirs(self, a, b, options):
        plain = "-pc_type jacobi -ksp_norm_type unpreconditioned -ksp_rtol 1e-8"
        printed = subprocess.run(
            [PETSC, a, b, "solve", *f"{plain} {options}".split()],
            env=os.environ | {"UCX_TLS": "self,sm", "OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            text=True,
            timeout=120,
            check=True,
        ).stdout
        _, residual, iterations = map(float, printed.split("result")[-1].split())
        self.assertLess(residual, 2e-8)
        # PETSc's BiCGStab(l) goes on for a cycle or two after it has met the tolerance, as its monitor shows.
        seen = [(int(k), float(norm)) for k, norm in re.findall(r"(\d+) KSP Residual norm (\S+)", printed)]
        return next((k for k, norm in seen if norm <= 1e-8 * seen[0][1]), int(iterations))

    def test_iteration_counts_agree_within_a_tenth(self):
        for names, our_options, their_options in CASES:
            for name in names.split():
                with self.subTest(name, options=our_options):
                    system = self.prepare(name)
                    ours, theirs = self.ours(*system, our_options), self.theirs(*system, their_options)
                    print(f"{our_options}, {name}: {ours} and {theirs}")
                    self.assertLessEqual(abs(ours - theirs), 0.1 * theirs)
