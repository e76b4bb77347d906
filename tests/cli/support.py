"""Runs the real program in a scratch folder, and checks its answers with SciPy."""

import json
import os
import subprocess
import tempfile
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sp

KRYLITH = os.environ["KRYLITH"]
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def laplacian(m, wind=0.0):
    """Five points on an m by m grid; nonsymmetric with wind."""
    line = sp.diags([-1.0 - wind, 2.0 + wind, -1.0], [-1, 0, 1], shape=(m, m))
    return sp.kronsum(line, line).tocsr()


def random_block(rows, columns=1, seed=1):
    return np.random.default_rng(seed).standard_normal((rows, columns))


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def krylith(self, *arguments, status=0, env=None, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        if "input" not in streams:
            streams.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            [KRYLITH, *map(str, arguments)],
            env=os.environ | (env or {}),
            text=True,
            timeout=120,
            check=False,
            **streams,
        )
        self.assertEqual(done.returncode, status, f"{arguments}\n{done.stdout}\n{done.stderr}")
        return done

    def json(self, *arguments, **options):
        done = self.krylith(*arguments, "--json", **options)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout, parse_constant=refuse_constant)

    def refused(self, arguments, pattern, **options):
        with self.subTest(arguments=arguments):
            done = self.krylith(*arguments, status=2, **options)
            self.assertFalse(done.stdout)
            self.assertRegex(done.stderr, pattern)

    def write(self, **matrices):
        for name, matrix in matrices.items():
            scipy.io.mmwrite(f"{name}.mtx", matrix, precision=17)

    def solve(self, a, b, *options, rtol=1e-8):
        """Returns the report, once SciPy has confirmed the residual that it gives."""
        self.write(A=a, b=b)
        report = self.json("solve", "A.mtx", "--rhs", "b.mtx", "-o", "x.mtx", *options)
        self.check_answer(report, a, b, rtol)
        return report

    def check_answer(self, report, a, b, rtol=1e-8):
        x = scipy.io.mmread("x.mtx")
        self.assertEqual(x.shape, b.shape)
        residual = max(np.linalg.norm(b - a @ x, axis=0) / np.linalg.norm(b, axis=0))
        self.assertIs(report["converged"], True)
        self.assertLessEqual(residual, 1.01 * rtol)
        self.assertAlmostEqual(report["relative_residual"], residual, delta=0.01 * rtol)
