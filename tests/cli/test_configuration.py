"""--config, --set, --explain and --save-failures."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from support import KRYLITH, CommandTest, laplacian, random_block

HERE = Path(__file__).parent
A, B = laplacian(12), random_block(144)
SOLVE = ("solve", "A.mtx", "--rhs", "b.mtx")


def outcome(report):
    return [report[key] for key in ("status", "iterations", "relative_residual", "method")]


class Files(CommandTest):
    def test_configurations_of_the_first_release_still_open(self):
        released = self.solve(A, B, "--config", HERE / "released-defaults.jsonc")
        self.assertEqual(outcome(released), outcome(self.solve(A, B)))
        for name, values in {
            "solver": "auto cg bicgstab gmres fgmres richardson",
            "preconditioner": "auto none jacobi amg",
            "amg.coarsening": "smoothed_aggregation aggregation pairwise classical",
            "amg.cycle": "v w f k",
            "amg.smoother.kind": "chebyshev jacobi l1_jacobi gauss_seidel",
            "amg.smoother.sweeps": (1, 16),
            "amg.strength_threshold": (0, 1),
            "amg.block_size": (32,),
            "amg.coarsest_rows": (4096,),
            "amg.max_interpolation": (0,),
            "iteration.restart": (1, 4096),
            "iteration.relative_tolerance": (0,),
            "iteration.max_iterations": (0, 2**31 - 1),
        }.items():
            for value in values.split() if isinstance(values, str) else values:
                document = value
                for key in reversed(name.split(".")):
                    document = {key: document}
                self.json(
                    *SOLVE,
                    "--config",
                    "-",
                    "--set",
                    "iteration.absolute_tolerance=100",
                    input=json.dumps(document),
                )

    def test_the_documented_examples_solve(self):
        examples = re.findall(
            r"```jsonc(.*?)```", (HERE.parents[1] / "docs/configuration.md").read_text(), re.DOTALL
        )
        self.assertGreater(len(examples), 2)
        constraints = sp.eye(20, 144) - sp.eye(20, 144, 50)
        saddle = sp.bmat([[A, constraints.T], [constraints, None]], "csr")
        for text in examples:
            Path("c.json").write_text(text)
            a = saddle if '"preconditioner": "schur"' in text else laplacian(30)
            self.solve(a, random_block(a.shape[0]), "--config", "c.json")

    def test_set_comes_between_the_file_and_the_flags(self):
        Path("c.json").write_text('{"solver": "cg", "preconditioner": "none", "iteration": {"restart": 5}}')
        options = "--solver gmres --set solver=minres --set preconditioner=ilu --config c.json --no-direct"
        used = self.solve(A, B, *options.split())["configuration"]
        self.assertEqual((used["solver"], used["preconditioner"]), ("gmres", "ilu"))
        self.assertEqual((used["iteration"]["restart"], used["direct"]), (5, {"allowed": False}))
        self.json("solve", "--set", "solver=cg", "A.mtx")

    def test_a_slip_gets_a_suggestion(self):
        for options, pattern in {
            "--solver bicgstb": '--solver .*did you mean "bicgstab"',
            "--format bsr": '--format .*did you mean "bcsr"',
            "--precondtioner amg": "Did you mean --preconditioner",
            "--set amg.levels=3": 'did you mean "amg.max_levels"',
            "--set restart": "KEY=VALUE",
        }.items():
            self.refused((*SOLVE, *options.split()), pattern)


class Explanations(CommandTest):
    def test_each_attempt_has_its_reason_and_outcome(self):
        report = self.solve(A - 2.1 * sp.identity(144), B)  # Indefinite, though it does not look it
        attempts = report["attempts"]
        self.assertGreater(len(attempts), 1)
        self.assertEqual(sum(attempt["iterations"] for attempt in attempts), report["iterations"])
        text = self.krylith(*SOLVE, "--explain").stdout
        for attempt in attempts:
            self.assertRegex(text, f"why: {re.escape(attempt['reason'])}\n +outcome: {attempt['outcome']}")
        self.assertRegex(text, "analysis +symmetry +exact")
        self.assertEqual(json.loads(text.split("\nconfig ")[1]), report["configuration"])
        self.assertNotIn("why:", self.krylith(*SOLVE).stdout)
        self.assertEqual(self.json(*SOLVE, "--explain")["analysis"], self.json("info", "A.mtx")["analysis"])

    def test_the_configuration_repeats_the_solve(self):
        report = self.solve(laplacian(12, wind=3), B)
        again = self.json(*SOLVE, "--config", "-", input=json.dumps(report["configuration"]))
        self.assertEqual(outcome(again), outcome(report))

    def test_info_gives_the_analysis_and_the_plan(self):
        self.write(A=A - sp.diags(A @ np.ones(144)), wide=sp.eye(2, 3))
        info = self.json("info", "A.mtx")
        expected = {
            "symmetry": "exact",
            "constant_null_space": True,
            "positive_diagonals": 144,
            "largest_row": 4,
        }
        self.assertEqual({key: info["analysis"][key] for key in expected}, expected)
        solved = self.json("solve", "A.mtx")
        self.assertEqual(info["plan"][0]["configuration"], solved["configuration"])
        self.assertRegex(
            self.krylith("info", "A.mtx").stdout, "(?s)null space.*\n1. " + re.escape(solved["method"])
        )
        self.assertEqual(self.json("info", "wide.mtx")["plan"], [])


class Failures(CommandTest):
    def test_the_replay_ends_as_the_failure_did(self):
        self.write(
            A=laplacian(30), b=random_block(900, 2), guess=1j * random_block(900, 2), xy=random_block(450, 2)
        )
        os.mkdir("bin")
        os.symlink(KRYLITH, "bin/krylith")
        env = os.environ | {"PATH": os.path.abspath("bin") + os.pathsep + os.environ["PATH"]}
        cases = (
            "--max-iterations 7 --repeat 2",
            "--rtol 1e-30 --format ell",
            "--max-iterations 3 --guess guess.mtx --preconditioner amg --coordinates xy.mtx",
        )
        for number, options in enumerate(cases, 1):
            report = self.json(*SOLVE, *options.split(), "--save-failures", "it's $here", status=1)
            self.assertEqual(report["saved_to"], f"it's $here/{number}")
            replay = ["sh", report["saved_to"] + "/replay.sh", "--json"]
            done = subprocess.run(replay, env=env, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 1, done.stderr)
            again = json.loads(done.stdout)
            self.assertEqual((outcome(again), again["format"]), (outcome(report), report["format"]))
        self.assertEqual(len(os.listdir("it's $here")), len(cases))

    def test_a_folder_that_cannot_be_made_is_reported_beside_the_result(self):
        self.write(A=A, b=B)
        done = self.krylith(
            *SOLVE, "--max-iterations", 1, "--save-failures", "b.mtx", "-o", "x.mtx", status=1
        )
        self.assertRegex(done.stdout, "(?s)NOT converged.*NOT saved .*b.mtx")
        self.assertTrue(Path("x.mtx").exists())
