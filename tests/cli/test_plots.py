"""info --plot and solve --plot."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import scipy.sparse as sp
from support import BANNER, CommandTest, laplacian, random_block

SVG = "{http://www.w3.org/2000/svg}"


def drawn(kind):
    return [
        path.get("d") for path in ElementTree.parse("p.svg").iter(SVG + "path") if path.get("class") == kind
    ]


def texts():
    return [text.text for text in ElementTree.parse("p.svg").iter(SVG + "text")]


class Plots(CommandTest):
    def test_the_pattern_has_each_entry_in_its_bin(self):
        for shape, size in ((7, 11), 1), ((1280, 500), 10):
            a = sp.random(*shape, density=0.3 / size**2, random_state=1)
            self.write(A=a)
            self.krylith("info", "A.mtx", "--plot", "p.svg")
            runs = re.findall(r"M(\d+) (\d+)h(\d+)", "".join(drawn("entries")))
            bins = {(int(i), int(j) + k) for j, i, length in runs for k in range(int(length))}
            self.assertEqual(bins, set(zip(a.row // size, a.col // size)))

    def test_the_convergence_shows_each_attempt(self):
        attempts = self.solve(laplacian(12) - 2.1 * sp.identity(144), random_block(144), "--plot", "p.svg")[
            "attempts"
        ]
        self.assertGreater(len(attempts), 1)
        curves = [np.array(re.findall(r"[ML](\S+) ([\d.]+)", steps), float) for steps in drawn("attempt")]
        self.assertEqual(len(curves), len(attempts))
        for number, attempt in enumerate(attempts, 1):
            self.assertRegex(
                "\n".join(texts()), f"{number}. {re.escape(attempt['method'])}, .*{attempt['outcome']}"
            )
        np.testing.assert_array_equal(curves[0][-1], curves[1][0])
        self.assertTrue(all(curves[-1][-1] > curves[0][0] + 200))  # Rightwards and down

    def test_a_long_solve_gives_a_small_file(self):
        self.write(A=sp.diags([1e-4, 1]))
        options = "--solver richardson --preconditioner none --max-iterations 50000 --plot p.svg"
        self.assertEqual(self.json("solve", "A.mtx", *options.split(), status=1)["iterations"], 50000)
        self.assertLess(os.path.getsize("p.svg"), 30000)

    def test_any_name_stays_text_and_any_system_can_be_drawn(self):
        name = os.fsdecode(b"<script>&amp;\x01\xe9\xef\xbf\xbf\xc3\xa9]]>.mtx")
        for entries in "0 0 0\n", "1 1 1\n1 1 2\n", "2 2 0\n":
            Path(name).write_text(BANNER + entries)
            for command in "info", "solve":
                self.json(command, name, "--plot", "p.svg")
                self.assertEqual(texts()[0], "<script>&amp;\ufffd\ufffd\ufffd\xe9]]>.mtx")
                self.assertNotRegex(Path("p.svg").read_text("utf-8"), "nan|inf")

    def test_a_plot_is_an_output_like_any_other(self):
        self.write(A=laplacian(3))
        for command in "info", "solve":
            self.refused((command, "A.mtx", "--plot", "A.mtx"), "would be overwritten")
            self.refused((command, "A.mtx", "--plot", "-", "--json"), "standard output")
            self.assertEqual(
                ElementTree.fromstring(self.krylith(command, "A.mtx", "--plot", "-").stdout).tag, SVG + "svg"
            )
