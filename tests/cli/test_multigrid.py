"""krylith solve --preconditioner amg"""

import json
import re
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from support import CommandTest, laplacian, random_block

A, B = laplacian(36), random_block(1296)
AMG = ("--preconditioner", "amg")
SOLVE = ("solve", "A.mtx", *AMG)


def configured(**amg):
    Path("c.json").write_text(json.dumps({"amg": amg}))
    return "--config", "c.json"


class Hierarchy(CommandTest):
    def test_json_describes_the_hierarchy(self):
        report, jacobi = self.solve(A, B, *AMG), self.solve(A, B, "--preconditioner", "jacobi")
        self.assertEqual(report["method"], "cg + amg")
        self.assertLess(4 * report["iterations"], jacobi["iterations"])
        self.assertNotIn("multigrid", jacobi)
        self.assertNotIn("coordinates", report)
        multigrid = report["multigrid"]
        levels = multigrid["levels"]
        self.assertEqual((levels[0]["rows"], levels[0]["entries"]), (1296, report["nonzeros"]))
        self.assertEqual(levels[-1]["layout"], "inverse")
        entries = sum(level["entries"] for level in levels)
        self.assertAlmostEqual(multigrid["operator_complexity"], entries / report["nonzeros"])
        self.assertGreater(multigrid["bytes"], 8 * 1296)
        self.assertEqual(list(multigrid["seconds"]), ["coarsening", "interpolation", "galerkin", "cycle"])
        self.assertNotIn("auto", json.dumps(multigrid["options"]))

    def test_the_report_for_people_lists_the_levels(self):
        self.write(A=A)
        text = self.krylith(*SOLVE).stdout
        self.assertRegex(text, r"(?s)\nmultigrid \w+, .-cycle.*\n +0 +1296 .*operator complexity.*\nresult ")

    def test_it_solves_alone_and_in_complex_arithmetic(self):
        self.assertEqual(self.solve(A, B, *AMG, "--solver", "richardson")["method"], "richardson + amg")
        self.solve(A + 0.01j * sp.identity(1296), B, *AMG)

    def test_each_key_reaches_the_library(self):
        amg = {
            "coarsening": "classical",
            "cycle": "w",
            "smoother": {"kind": "gauss_seidel", "sweeps": 3},
            "strength_threshold": 0.4,
            "aggressive_levels": 1,
            "max_interpolation": 5,
            "block_size": 2,
            "coarsest_rows": 11,
            "max_levels": 7,
            "reduced_precision": False,
        }
        self.assertEqual(self.solve(A, B, *AMG, *configured(**amg))["multigrid"]["options"], amg)

    def test_the_documented_configuration_is_the_default(self):
        page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
        Path("defaults.json").write_text(re.search(r"```jsonc(.*?)```", page, re.DOTALL)[1])
        documented, default = self.solve(A, B, *AMG, "--config", "defaults.json"), self.solve(A, B, *AMG)
        self.assertEqual(documented["multigrid"]["options"], default["multigrid"]["options"])

    def test_bad_settings_are_named(self):
        self.write(A=A)
        for amg, pattern in (
            ({"levels": 3}, 'unknown key "amg.levels".*amg.max_levels'),
            ({"cycle": "x"}, "amg.cycle must be one of auto, v, w"),
            ({"smoother": "jacobi"}, "amg.smoother must be an object"),
            ({"smoother": {"sweeps": 17}}, "amg.smoother.sweeps must be .* 1 to 16"),
            ({"strength_threshold": 2}, "amg.strength_threshold must be .* 0 to 1"),
            ({"block_size": 5}, "block_size is 5.*1296"),
        ):
            self.refused((*SOLVE, *configured(**amg)), pattern)


class Coordinates(CommandTest):
    def outcome(self, path, *options):
        report = self.json(*SOLVE, "--coordinates", path, *options)
        self.assertEqual((report["coordinates"], report["coordinates_used"]), (path, True))
        return report["multigrid"]["options"]["block_size"], report["iterations"], report["relative_residual"]

    def test_they_speed_up_elasticity_in_either_shape(self):
        for size in 9, 10:  # Only the blocks tell 3 from 2 if the number of nodes is even.
            self.krylith("generate", "elasticity", size, "-o", "A.mtx", "--coordinates", "xyz.mtx")
            self.write(flat=scipy.io.mmread("xyz.mtx").reshape(-1, 1))
            self.krylith("convert", "flat.mtx", "flat.petsc")
            outcome = self.outcome("xyz.mtx")
            self.assertLess(outcome[1], self.json(*SOLVE)["iterations"])
            self.assertEqual(self.outcome("flat.petsc", "--repeat", 2), outcome)
        text = self.krylith(*SOLVE, "--coordinates", "flat.petsc").stdout
        self.assertRegex(text, r"nodes +flat.petsc: \d+ in 3 dimensions")

    def test_one_column_takes_its_dimensions_from_the_blocks_or_the_configuration(self):
        xy = np.indices((18, 18), float).reshape(2, -1).T
        self.write(A=sp.kron(laplacian(18), [[2, 1j], [-1j, 2]], "csr"), xy=xy, flat=xy.reshape(-1, 1))
        outcome = self.outcome("xy.mtx")
        self.assertEqual((outcome[0], self.outcome("flat.mtx")), (2, outcome))
        self.write(A=A, flat=B)
        self.refused((*SOLVE, "--coordinates", "flat.mtx"), "flat.mtx: .*2 or 3 dimensions.*amg.block_size")
        self.assertEqual(self.outcome("flat.mtx", *configured(block_size=3))[0], 3)
        self.refused((*SOLVE, "--coordinates", "flat.mtx", *configured(block_size=4)), "block_size is 4")

    def test_other_preconditioners_say_that_they_do_not_use_them(self):
        self.write(A=A, xyz=B)
        command = "solve", "A.mtx", "--preconditioner", "jacobi", "--coordinates", "xyz.mtx"
        self.assertIs(self.json(*command)["coordinates_used"], False)
        self.assertIn("xyz.mtx: not used", self.krylith(*command).stdout)

    def test_bad_coordinates_are_refused(self):
        xy = random_block(648, 2)
        self.write(A=A, xy=xy, short=xy[1:], wide=random_block(324, 4), nan=xy * np.nan, complex=1j * xy)
        for name, pattern in {
            "short": "647 x 2.*1296",
            "wide": "324 x 4",
            "nan": "not finite",
            "complex": "complex",
            "missing": "No such file",
        }.items():
            self.refused((*SOLVE, "--coordinates", f"{name}.mtx"), f"{name}.mtx.*{pattern}")
        self.refused((*SOLVE, "--coordinates", "xy.mtx", "-o", "xy.mtx"), "xy.mtx")
        self.refused((*SOLVE, "--coordinates", "xy.mtx", *configured(coarsening="classical")), "classical")
