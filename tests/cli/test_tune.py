"""krylith tune. Which candidate wins depends on the clock, so no test does."""

import json
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from support import CommandTest, laplacian, random_block

A, B = laplacian(20), random_block(400)
TUNE = ("tune", "A.mtx", "--rhs", "b.mtx", "-o", "best.json", "--repeat", 1)


class Tune(CommandTest):
    def tune(self, a, b, *options, status=0):
        self.write(A=a, b=b)
        return self.json(*TUNE, *options, status=status)

    def test_the_winner_is_the_fastest_that_converged_and_solve_repeats_it(self):
        constraints = sp.eye(20, 400) - sp.eye(20, 400, 50)
        saddle = sp.bmat([[A, constraints.T], [constraints, None]], "csr")
        for a, special in (A, "amg"), (laplacian(20, wind=2j), "amg"), (saddle, "schur"):
            b = random_block(a.shape[0])
            report = self.tune(a, b)
            runs, best = report["runs"], report["best"]
            self.assertEqual(best["seconds"], min(run["seconds"] for run in runs if run["converged"]))
            self.assertEqual(json.loads(Path("best.json").read_text()), best["configuration"])
            self.assertEqual(self.solve(a, b, "--config", "best.json")["iterations"], best["iterations"])
            kinds = {run["configuration"]["preconditioner"] for run in runs}
            self.assertLessEqual({special, "jacobi", "ilu", "ilut", "direct"}, kinds)
            self.assertEqual(len({json.dumps(run["configuration"]) for run in runs}), len(runs))

    def test_what_is_named_holds_for_every_candidate(self):
        runs = self.tune(A, B, "--preconditioner", "amg", "--rtol", 1e-4)["runs"]
        used = [run["configuration"] for run in runs]
        self.assertEqual(
            {(c["preconditioner"], c["iteration"]["relative_tolerance"]) for c in used}, {("amg", 1e-4)}
        )
        self.assertGreater(len({c["solver"] for c in used}), 2)
        for varied in "sweeps", "strength_threshold", "classical":
            self.assertIn(varied, json.dumps(used))
        self.assertNotIn("+ direct", json.dumps(self.tune(A, B, "--no-direct")))

    def test_a_candidate_that_would_go_on_for_hours_is_cut_off(self):
        slow = sp.block_diag([[[1, 1 - 1e-9], [1 - 1e-9, 1]]] * 50, "csr")  # Jacobi gains 1e-9 an iteration.
        options = "--solver", "richardson", "--max-iterations", 2 * 10**9, "--rtol", 1e-4
        runs = self.tune(slow, random_block(100), *options)["runs"]
        self.assertEqual(
            {run["outcome"] for run in runs if run["method"] == "richardson + jacobi"}, {"cut_off"}
        )

    def test_nothing_is_written_unless_something_converges(self):
        Path("best.json").write_text("old")
        for a, options in (A, ("--max-iterations", 0)), (A - sp.diags(A @ np.ones(400)), ()):
            self.assertIsNone(self.tune(a, B, *options, status=1)["best"])
        self.assertEqual(Path("best.json").read_text(), "old")
        self.refused(("tune", "A.mtx", "-o", "A.mtx"), "would be overwritten")

    def test_the_table_lists_the_candidates_and_the_winner(self):
        self.krylith("generate", "elasticity", 5, "-o", "A.mtx", "--rhs", "b.mtx", "--coordinates", "xyz.mtx")
        text = self.krylith(*TUNE, "--coordinates", "xyz.mtx").stdout
        self.assertRegex(
            text, r"(?s)time +iterations +outcome.*cg \+ amg +amg.coarsening=pairwise.*\nbest .*best.json"
        )
        self.assertNotIn("classical", text)
