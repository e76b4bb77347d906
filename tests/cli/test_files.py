"""krylith info, convert, generate and backends, and the help."""

import io
import re
import struct
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from support import BANNER, CommandTest, laplacian, random_block


class Info(CommandTest):
    def test_it_describes_a_rectangular_matrix(self):
        Path("A.mtx").write_text(BANNER + "3 5 6\n1 1 1\n1 1 1\n1 2 1\n1 5 2\n3 1 4\n3 3 0\n")
        info = self.json("info", "A.mtx")
        expected = {
            "rows": 3,
            "cols": 5,
            "nonzeros": 5,
            "field": "real",
            "hermitian": False,
            "row_length": {"min": 0, "mean": 5 / 3, "max": 3},
            "lower_bandwidth": 2,
            "upper_bandwidth": 4,
            "zero_diagonals": 2,
        }
        self.assertEqual({key: info[key] for key in expected}, expected)
        self.assertAlmostEqual(info["frobenius_norm"], 5)
        text = self.krylith("info", "A.mtx").stdout
        self.assertRegex(text, f"(?s)3 x 5, 5 nonzeros.*not symmetric.*layout +{re.escape(info['layout'])}")

    def test_it_tells_hermitian_from_complex_symmetric(self):
        for below, hermitian in (-1j, True), (1j, False):
            self.write(A=np.array([[2, 1j], [below, 2]]))
            info = self.json("info", "A.mtx")
            self.assertEqual((info["field"], info["hermitian"]), ("complex", hermitian))

    def test_an_empty_matrix_has_a_shape(self):
        for rows, cols in (0, 0), (4, 2):
            info = self.json("info", "-", input=f"{BANNER}{rows} {cols} 0\n")
            self.assertEqual((info["rows"], info["cols"], info["nonzeros"]), (rows, cols, 0))
            self.assertEqual(info["row_length"], {"min": 0, "mean": 0, "max": 0})

    def test_a_norm_that_is_not_finite_is_null(self):
        self.assertIsNone(self.json("info", "-", input=BANNER + "1 1 1\n1 1 inf\n")["frobenius_norm"])


class Convert(CommandTest):
    def test_values_survive_every_file_format(self):
        sparse = sp.random(7, 5, density=0.4, random_state=1)
        for original in sparse, sparse * (1 + 1j / 3), random_block(6), random_block(4, 3) * (1j + 0.1):
            self.write(A=original)
            self.krylith("convert", "A.mtx", "A.petsc.gz")
            self.krylith("convert", "A.petsc.gz", "B.mtx.gz")
            copy = scipy.io.mmread("B.mtx.gz")
            self.assertEqual(sp.issparse(copy), sp.issparse(original))
            np.testing.assert_array_equal(sp.coo_matrix(copy).toarray(), sp.coo_matrix(original).toarray())

    def test_a_column_becomes_a_petsc_vector(self):
        self.krylith("convert", "-", "b.petsc", input="1.5\n-2\n")
        self.assertEqual(Path("b.petsc").read_bytes(), struct.pack(">iidd", 1211214, 2, 1.5, -2))


class Generate(CommandTest):
    def test_every_problem_in_the_help_solves(self):
        problems = re.search(r"(?s)Problems:\n(.*?)\n\n", self.krylith("generate", "--help").stdout)[1]
        for name in (line.split()[0] for line in problems.splitlines()):
            with self.subTest(name):
                self.krylith("generate", name, 8, "-o", "A.mtx", "--rhs", "b.mtx")
                report = self.json("solve", "A.mtx", "--rhs", "b.mtx", "-o", "x.mtx")
                self.check_answer(report, scipy.io.mmread("A.mtx"), scipy.io.mmread("b.mtx"))

    def test_standard_output_holds_the_matrix_alone(self):
        done = self.krylith("generate", "poisson", 4, "-o", "-")
        expected = sp.kronsum(laplacian(4), sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(4, 4)))
        np.testing.assert_array_equal(scipy.io.mmread(io.StringIO(done.stdout)).toarray(), expected.toarray())
        self.assertIn("64 x 64", done.stderr)

    def test_elasticity_has_three_coordinates_a_node(self):
        self.krylith("generate", "elasticity", 4, "-o", "A.mtx", "--coordinates", "xyz.mtx")
        self.assertEqual(scipy.io.mmread("xyz.mtx").shape, (scipy.io.mminfo("A.mtx")[0] // 3, 3))

    def test_the_seed_decides_the_matrix(self):
        def generate(*seed):
            return self.krylith("generate", "reservoir", 5, "-o", "-", *seed).stdout

        self.assertEqual(generate(), generate("--seed", 1))
        self.assertNotEqual(generate(), generate("--seed", 2))


class About(CommandTest):
    def test_backends_marks_the_default(self):
        env = {"KRYLITH_BACKEND": "host", "OMP_NUM_THREADS": "3"}
        defaults = [backend for backend in self.json("backends", env=env)["backends"] if backend["default"]]
        self.assertEqual([(backend["name"], backend["processors"]) for backend in defaults], [("host", 3)])
        self.assertRegex(self.krylith("backends", env=env).stdout, r"host: .*3 threads.*\(default\)")

    def test_help_and_version_succeed(self):
        self.assertRegex(self.krylith("--version").stdout, r"^krylith \d+\.\d+\.\d+\n$")
        for command in "solve", "tune", "info", "convert", "generate":
            self.assertIn(command, self.krylith("--help").stdout)
            self.assertRegex(self.krylith(command, "--help").stdout, f"Examples?:\n  krylith {command} ")
