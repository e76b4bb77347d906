"""The progress line and Ctrl-C, with standard error on a pseudo-terminal."""

import json
import os
import pty
import select
import signal
import subprocess
from pathlib import Path

import scipy.io
import scipy.sparse as sp
from support import KRYLITH, CommandTest, laplacian, random_block


class Terminal(CommandTest):
    def setUp(self):
        super().setUp()
        self.screen, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.terminal)

    def wait_for(self, text):
        seen = b""
        while text not in seen:
            self.assertTrue(select.select([self.screen], [], [], 60)[0], f"no {text} in {seen}")
            seen += os.read(self.screen, 1)
        return seen

    def test_ctrl_c_ends_a_long_solve_with_a_report_and_x(self):
        n = 100_000  # On a line, this takes CG n iterations.
        self.write(A=sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n)), b=random_block(n))
        command = "solve A.mtx --rhs b.mtx --preconditioner jacobi --repeat 1000 --json -o x.mtx"
        with subprocess.Popen(
            [KRYLITH, *command.split()],
            stdout=subprocess.PIPE,
            stderr=self.terminal,
            # A test runner in the background passes on an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        ) as process:
            try:
                self.assertRegex(self.wait_for(b" s\x1b[K"), rb"\riteration \d+, residual \d\.\d\de")
                process.send_signal(signal.SIGINT)
                report = json.loads(process.communicate(timeout=60)[0])
            finally:
                process.kill()
        self.wait_for(b"\r\x1b[K")
        self.assertEqual((process.returncode, report["status"]), (1, "cancelled"))
        self.assertEqual(scipy.io.mmread("x.mtx").shape, (n, 1))

    def test_being_watched_does_not_change_x(self):
        self.write(A=laplacian(150))
        for solver in "cg", "bicgstab", "gmres":
            self.krylith("solve", "A.mtx", "--solver", solver, "-o", "piped.mtx")
            self.krylith("solve", "A.mtx", "--solver", solver, "-o", "watched.mtx", stderr=self.terminal)
            self.assertTrue(Path("piped.mtx").read_bytes() == Path("watched.mtx").read_bytes(), solver)
