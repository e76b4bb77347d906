"""Public matrices and test files, which are not part of the repository."""

import csv
import os
import unittest
from pathlib import Path

import numpy as np
import scipy.io
from support import CommandTest

SHARED = Path(os.environ["KRYLITH_SHARED_DIR"])
CAUSES = {
    "nan_in_matrix": "row 42 and column 43 is not finite",
    "inf_in_rhs": "row 58 .*not finite",
    "non_square": "100 x 90, not square",
    "rhs_wrong_length": "99 rows.* 100",
}


def index_of(folder):
    with open(SHARED / folder / "INDEX.tsv") as index:
        return list(csv.DictReader(index, delimiter="\t"))


@unittest.skipUnless((SHARED / "matrices").is_dir(), f"{SHARED} is absent")
class Reference(CommandTest):
    def test_matrices_from_applications_solve(self):
        rows = index_of("matrices")
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["name"]):
                path = SHARED / "matrices" / f"{row['name']}.mtx.gz"
                a = scipy.io.mmread(path)
                b = a @ (1 + np.sin(np.arange(a.shape[0])) / 2)[:, None]
                self.write(b=b)
                self.check_answer(self.json("solve", path, "--rhs", "b.mtx", "-o", "x.mtx"), a, b)

    def test_valid_files_have_their_published_reading(self):
        valid = [row for row in index_of("matrix-market") if row["file"].startswith("valid/")]
        self.assertTrue(valid)
        for row in valid:
            with self.subTest(row["file"]):
                info = self.json("info", SHARED / "matrix-market" / row["file"])
                self.assertEqual((info["rows"], info["cols"]), (int(row["rows"]), int(row["cols"])))
                norm = float(row["frobenius"])
                self.assertAlmostEqual(info["frobenius_norm"], norm, delta=1e-9 * norm)

    def test_invalid_files_are_refused_by_name(self):
        invalid = sorted((SHARED / "matrix-market" / "invalid").iterdir())
        self.assertTrue(invalid)
        for path in invalid:
            self.refused(["info", path], path.name + r":\d+: \S")

    def test_hard_systems_give_what_their_index_expects(self):
        rows = index_of("hard-systems")
        self.assertTrue(rows)
        for row in rows:
            for options in (), ("--no-direct",):
                with self.subTest(row["name"], options=options):
                    self.check_hard_system(row, options)

    def check_hard_system(self, row, options):
        stem = SHARED / "hard-systems" / row["name"]
        command = "solve", f"{stem}.mtx", "--rhs", f"{stem}_b.mtx", "-o", "x.mtx", *options
        if row["expect"] == "refuse":
            self.refused(command, CAUSES.get(row["name"], row["name"]))
            return
        report = self.json(*command, status=1 if row["expect"] == "fail" else 0)
        if options:
            self.assertNotIn("direct", report["method"])
        if row["expect"] == "fail":
            self.assertEqual(report["status"], "no_solution")
        elif report["rows"] == 0:  # SciPy's reader crashes on an empty array.
            self.assertEqual(scipy.io.mminfo("x.mtx")[:2], (0, 1))
        elif row["x_tolerance"] == "-":
            a, b = scipy.io.mmread(f"{stem}.mtx"), scipy.io.mmread(f"{stem}_b.mtx")
            self.check_answer(report, a, b, rtol=1e-7)
        else:
            x, true = scipy.io.mmread("x.mtx"), scipy.io.mmread(f"{stem}_x.mtx")
            self.assertEqual(x.shape, true.shape)
            self.assertLessEqual(abs(x - true).max(), float(row["x_tolerance"]) * abs(true).max())
