"""Public matrices and test files, which are not part of the repository."""

import csv
import os
import unittest
from pathlib import Path

import scipy.io
from support import CommandTest, random_block

SHARED = Path(os.environ["KRYLITH_SHARED_DIR"])


@unittest.skipUnless((SHARED / "matrices").is_dir(), f"{SHARED} is absent")
class Reference(CommandTest):
    def test_matrices_from_applications_solve(self):
        symmetric = "1138_bus", "ani4", "bcsstk16", "gr_30_30", "pyamg_bar"
        general = "bfwa62", "jpwh_991", "orsirr_1", "pde900", "pyamg_recirc_flow", "pyamg_helmholtz_2D"
        for name in symmetric + general:
            with self.subTest(name):
                path = SHARED / "matrices" / f"{name}.mtx.gz"
                a = scipy.io.mmread(path)
                b = a @ random_block(a.shape[0])
                self.write(b=b)
                self.check_answer(self.json("solve", path, "--rhs", "b.mtx", "-o", "x.mtx"), a, b)

    def test_valid_files_have_their_published_reading(self):
        with open(SHARED / "matrix-market" / "INDEX.tsv") as index:
            valid = [row for row in csv.DictReader(index, delimiter="\t") if row["file"].startswith("valid/")]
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

    def test_systems_without_an_answer_get_the_right_exit_status(self):
        with open(SHARED / "hard-systems" / "INDEX.tsv") as index:
            rows = [row for row in csv.DictReader(index, delimiter="\t") if row["expect"] != "solve"]
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["name"]):
                stem = SHARED / "hard-systems" / row["name"]
                status = {"fail": 1, "refuse": 2}[row["expect"]]
                self.krylith("solve", f"{stem}.mtx", "--rhs", f"{stem}_b.mtx", status=status)
