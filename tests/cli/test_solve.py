"""krylith solve, given systems that it can read."""

import io
import os
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from support import BANNER, CommandTest, laplacian, random_block

A, B = laplacian(12), random_block(144)
SOLVE = ("solve", "A.mtx", "--rhs", "b.mtx")


class Answers(CommandTest):
    def test_json_has_the_keys_that_scripts_rely_on(self):
        report = self.solve(A, B, "--backend", "host")
        expected = {"status": "converged", "backend": "host", "method": "cg", "rhs_generated": False}
        self.assertEqual({key: report[key] for key in expected}, expected)
        self.assertIsInstance(report["iterations"], int)
        for key in "iterations", "setup_seconds", "solve_seconds":
            self.assertGreater(report[key], 0)

    def test_each_solver_and_preconditioner_is_the_one_named(self):
        for solver in "cg", "bicgstab", "gmres", "fgmres":
            for preconditioner, suffix in ("none", ""), ("jacobi", " + jacobi"):
                with self.subTest(solver=solver, preconditioner=preconditioner):
                    a = A if solver == "cg" else laplacian(12, wind=3)
                    report = self.solve(a, B, "--solver", solver, "--preconditioner", preconditioner)
                    self.assertEqual(report["method"], solver + suffix)

    def test_the_other_solvers_take_their_options(self):
        for solver, option in (
            ("fcg", "max_iterations=99"),
            ("pipelined-cg", "max_iterations=99"),
            ("deflated-cg", "subdomains=9"),
            ("cr", "max_iterations=99"),
            ("cocg", "max_iterations=99"),
            ("bicgstab-l", "degree=4"),
            ("qmrcgstab", "max_iterations=99"),
            ("idr", "shadow_vectors=2"),
            ("gmres", "compressed_basis=true"),
            ("chebyshev", "largest_eigenvalue=8"),
            ("richardson", "damping=0.2"),
        ):
            with self.subTest(solver):
                flags = "--solver", solver, "--preconditioner", "none", "--set", f"iteration.{option}"
                self.assertEqual(self.solve(A, B, *flags)["method"], solver)
                self.assertRegex(self.solve(A, B, "--solver", solver)["method"], f"^{solver}")

    def test_lsqr_finds_the_least_squares_solution(self):
        for a, status in (A[:, :100], "least_squares"), (A[:100], "converged"):
            b = B[: a.shape[0]]
            self.write(A=a, b=b)
            command = "solve", "A.mtx", "--rhs", "b.mtx", "--solver", "lsqr"
            report = self.json(*command, "-o", "x.mtx")
            self.assertEqual((report["status"], report["rows"], report["cols"]), (status, *a.shape))
            np.testing.assert_allclose(
                scipy.io.mmread("x.mtx"), np.linalg.lstsq(a.toarray(), b, rcond=None)[0], atol=1e-4
            )
            self.assertEqual(self.json(*command, "--guess", "x.mtx")["iterations"], 0)
            self.assertEqual("least-squares" in self.krylith(*command).stdout, status == "least_squares")
            self.refused(command[:4], "not square; --solver lsqr")

    def test_each_format_solves(self):
        for name in "dense", "csr", "coo", "ell", "hyb", "dia", "bcsr":
            with self.subTest(name):
                self.assertEqual(self.solve(A, B, "--format", name)["format"], name)

    def test_a_dense_file_solves(self):
        self.solve(laplacian(12, wind=1).toarray(), B)

    def test_real_and_complex_files_mix(self):
        shifted, b = A + 1j * sp.identity(144), B + 1j * B[::-1]
        for system in (shifted, b), (shifted, B), (A, b):
            self.assertEqual(self.solve(*system)["field"], "complex")
        self.write(guess=1j * B)
        self.assertEqual(self.solve(A, B, "--guess", "guess.mtx")["field"], "complex")

    def test_a_block_of_right_hand_sides_gives_a_block(self):
        self.assertEqual(self.solve(A, random_block(144, 3))["right_hand_sides"], 3)

    def test_without_rhs_it_makes_one_and_says_so(self):
        self.write(A=A)
        report = self.json("solve", "A.mtx", "-o", "x.mtx")
        self.assertIs(report["rhs_generated"], True)
        self.check_answer(report, A, A @ (1 + np.sin(np.arange(144.0)))[:, None])
        self.assertIn("no --rhs given", self.krylith("solve", "A.mtx").stdout)

    def test_the_answer_as_a_guess_needs_no_iteration(self):
        self.solve(A, B)
        os.rename("x.mtx", "guess.mtx")
        self.assertEqual(self.solve(A, B, "--guess", "guess.mtx")["iterations"], 0)

    def test_each_repeat_starts_from_scratch(self):
        self.write(guess=B)
        for options in (), ("--guess", "guess.mtx", "--format", "ell"):
            once, x = self.solve(A, B, *options), Path("x.mtx").read_bytes()
            self.assertEqual(self.solve(A, B, *options, "--repeat", 3)["iterations"], once["iterations"])
            self.assertEqual(Path("x.mtx").read_bytes(), x)

    def test_x_has_the_same_bits_for_any_thread_count(self):
        for problem, solver in ("heat", "cg"), ("convection", "bicgstab"), ("convection", "gmres"):
            self.krylith("generate", problem, 36, "-o", "A.petsc", "--rhs", "b.petsc")
            answers = set()
            for threads in 1, 2, 7:
                options = f"--backend host --threads {threads} --solver {solver} --rtol 1e-4 -o x.petsc"
                report = self.json("solve", "A.petsc", "--rhs", "b.petsc", *options.split())
                self.assertEqual(report["threads"], threads)
                answers.add(Path("x.petsc").read_bytes())
            self.assertEqual(len(answers), 1, solver)


class Options(CommandTest):
    def test_rtol_sets_the_tolerance(self):
        self.assertGreater(self.solve(A, B, "--rtol", 1e-3, rtol=1e-3)["relative_residual"], 1e-5)
        self.solve(A, B, "--rtol", 1e-12, rtol=1e-12)

    def test_flags_override_the_configuration(self):
        Path("c.json").write_text("""{  // A comment
            "solver": "gmres", "preconditioner": "none",
            "iteration": {"relative_tolerance": 1e-3, "restart": 2, "max_iterations": 1e3}}""")
        short = self.solve(A, B, "--config", "c.json", rtol=1e-3)
        self.assertEqual(short["method"], "gmres")
        self.assertGreater(short["relative_residual"], 1e-5)
        longer = self.solve(A, B, "--config", "c.json", "--restart", 50, rtol=1e-3)
        self.assertLess(longer["iterations"], short["iterations"])
        report = self.solve(A, B, "--solver", "cg", "--config", "c.json", "--rtol", 1e-8)
        self.assertEqual(report["method"], "cg")

    def test_the_configuration_reaches_the_stopping_test(self):
        self.write(A=A, b=B)

        def run(iteration, status=0):
            return self.json(*SOLVE, "--config", "-", input=f'{{"iteration": {iteration}}}', status=status)

        self.assertEqual(run('{"max_iterations": 2}', status=1)["iterations"], 2)
        self.assertEqual(run('{"absolute_tolerance": 1000}')["iterations"], 0)
        self.assertEqual(run('{"weighted_test": false}')["weighted_residual"], 0)
        self.assertGreater(run('{"weighted_test": true}')["weighted_residual"], 0)

    def test_the_environment_names_the_backend_unless_a_flag_does(self):
        self.write(A=A, b=B)
        env = {"KRYLITH_BACKEND": "abacus"}
        self.refused(SOLVE, "abacus", env=env)
        self.refused((*SOLVE, "--threads", 1), "abacus", env=env)
        self.assertEqual(self.json(*SOLVE, "--backend", "host", env=env)["backend"], "host")

    def test_the_gpu_by_name_is_used_or_is_an_error(self):
        self.write(A=A, b=B)
        if any(backend["name"] == "gpu" for backend in self.json("backends")["backends"]):
            self.assertEqual(self.solve(A, B, "--backend", "gpu:0")["backend"], "gpu")
        else:
            self.refused((*SOLVE, "--backend", "gpu"), "(?i)gpu|cuda")


class NotConverged(CommandTest):
    def fails(self, a, b, options, status, pattern):
        self.write(A=a, b=b)
        report = self.json(*SOLVE, *options, status=1)
        self.assertEqual((report["converged"], report["status"]), (False, status))
        self.assertRegex(self.krylith(*SOLVE, *options, status=1).stdout, "(?s)NOT converged.*" + pattern)
        return report

    def test_the_iteration_limit_still_writes_x(self):
        options = "--max-iterations", 3, "-o", "x.mtx"
        report = self.fails(A, B, options, "iteration_limit", "try .*--max-iterations")
        self.assertEqual(report["iterations"], 3)
        residual = np.linalg.norm(B - A @ scipy.io.mmread("x.mtx")) / np.linalg.norm(B)
        self.assertAlmostEqual(report["relative_residual"], residual)

    def test_cg_on_an_indefinite_matrix_points_to_another_solver(self):
        options = "--solver", "cg", "--preconditioner", "none"
        self.fails(sp.diags([1.0, -1.0]), np.ones((2, 1)), options, "breakdown", "definite.*--solver auto")

    def test_a_tolerance_below_rounding_gives_the_backward_error(self):
        report = self.fails(A, B, ("--rtol", 1e-30), "rounding_limit", "backward error.*--rtol")
        self.assertLess(report["backward_error"], 1e-14)


class Streams(CommandTest):
    def test_the_matrix_may_come_from_standard_input(self):
        self.write(A=A, b=B)
        report = self.json("solve", "-", "--rhs", "b.mtx", "-o", "x.mtx", input=Path("A.mtx").read_text())
        self.check_answer(report, A, B)

    def test_x_on_standard_output_moves_the_report_to_standard_error(self):
        self.write(A=A, b=B)
        for name in "-", "/dev/stdout":
            done = self.krylith(*SOLVE, "-o", name)
            self.assertNotIn("converged", done.stdout)
            self.assertIn("converged in", done.stderr)
            np.testing.assert_allclose(A @ scipy.io.mmread(io.StringIO(done.stdout)), B, atol=1e-6)

    def test_a_name_that_is_not_utf8_leaves_the_json_valid(self):
        name = os.fsdecode(b'caf\xe9 "1".mtx')
        Path(name).write_text(BANNER + "1 1 1\n1 1 2\n")
        for command in "solve", "info":
            self.assertEqual(self.json(command, name)["matrix"], 'caf\ufffd "1".mtx')
