"""krylith eigen, against NumPy's and SciPy's dense eigenvalues."""

import numpy as np
import scipy.io
import scipy.linalg
import scipy.sparse as sp
from support import CommandTest, laplacian


class EigenTest(CommandTest):
    def test_generalised_pairs(self):
        a, mass = laplacian(12), sp.diags(np.linspace(1, 3, 144))
        self.write(A=a, M=mass)
        exact = scipy.linalg.eigvalsh(a.toarray(), mass.toarray())
        report = self.json("eigen", "A.mtx", "--mass", "M.mtx", "--count", 4, "-o", "x.mtx")
        self.assertEqual(report["method"], "lobpcg + amg")
        np.testing.assert_allclose(report["values"], exact[:4], rtol=1e-9)
        x = scipy.io.mmread("x.mtx")
        np.testing.assert_allclose(a @ x, mass @ x * exact[:4], atol=1e-6)
        report = self.json("eigen", "A.mtx", "--mass", "M.mtx", "--largest")
        np.testing.assert_allclose(report["values"], exact[-1:], rtol=1e-9)

    def test_condition_number_of_a_complex_matrix(self):
        a = laplacian(9) + sp.diags([0.1j, 0.5, -0.1j], [-1, 0, 1], shape=(81, 81))
        self.write(A=a)
        report = self.json("eigen", "A.mtx", "--condition", "--preconditioner", "jacobi")
        np.testing.assert_allclose(report["condition_number"], np.linalg.cond(a.toarray()), rtol=0.02)
        np.testing.assert_allclose(report["largest"], np.linalg.eigvalsh(a.toarray())[-1] / 4.5, rtol=0.01)

    def test_dominant_value(self):
        a = laplacian(5, wind=0.5)
        self.write(A=a)
        report = self.json("eigen", "A.mtx", "--dominant")
        np.testing.assert_allclose(report["real"], max(np.linalg.eigvals(a.toarray()).real), rtol=1e-5)

    def test_failures(self):
        self.write(A=laplacian(15), W=laplacian(5, wind=0.5))
        self.assertIn(
            "iteration_limit", self.krylith("eigen", "A.mtx", "--max-iterations", 1, status=1).stdout
        )
        self.refused(["eigen", "W.mtx"], "not symmetric")
        self.refused(["eigen", "A.mtx", "--count", 0], "count is 0")
        self.refused(["eigen", "A.mtx", "--mass", "W.mtx"], "25 x 25")
        self.refused(["eigen", "A.mtx", "--condition", "--count", 2], "excludes")
