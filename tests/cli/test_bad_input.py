"""Bad files and bad usage give status 2, a cause on standard error, and nothing on standard output."""

import os
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from support import BANNER, CommandTest, laplacian


class BadInput(CommandTest):
    def setUp(self):
        super().setUp()
        self.write(A=laplacian(3), b=np.ones((9, 1)))

    def test_a_bad_file_gets_its_name_line_and_cause(self):
        text = BANNER + "% A comment\n2 2 2\n1 1 1\n2 2 oops\n"
        Path("bad.mtx").write_text(text)
        for command in (
            "solve bad.mtx --json",
            "solve A.mtx --rhs bad.mtx",
            "info bad.mtx",
            "convert bad.mtx out",
        ):
            self.refused(command.split(), r"^krylith: bad\.mtx:5: .*oops")
        self.refused(["solve", "-"], "standard input:5: .*oops", input=text)
        self.refused(["solve", "absent.mtx"], "absent.mtx: cannot open: No such file")
        self.assertFalse(os.path.exists("out"))

    def test_shapes_that_do_not_fit_name_the_file(self):
        self.write(wide=sp.eye(2, 3), short=np.ones((8, 1)), block=np.ones((9, 2)))
        self.refused(["solve", "wide.mtx"], "wide.mtx: .*2 x 3, not square")
        self.refused(["solve", "A.mtx", "--rhs", "short.mtx"], "short.mtx: .*8 rows.* 9")
        self.refused(["solve", "A.mtx", "--guess", "block.mtx"], "block.mtx: .*9 x 2.*9 x 1")

    def test_a_nan_in_the_matrix_is_not_blamed_on_the_made_rhs(self):
        Path("nan.mtx").write_text(BANNER + "2 2 2\n1 1 1\n2 2 nan\n")
        for options in [], ["--solver", "gmres", "--preconditioner", "none"]:
            self.refused(["solve", "nan.mtx", *options], "nan.mtx: .*matrix.*row 2 and column 2 .*finite")

    def test_a_value_that_is_not_finite_is_placed_as_in_its_file(self):
        block = np.ones((9, 2))
        block[3, 1] = np.inf
        self.write(
            bad=block, good=np.ones((9, 2)), gaps=sp.coo_matrix(([1, np.inf], ([0, 3], [0, 1])), (9, 9))
        )
        for command in "A.mtx --rhs bad.mtx", "A.mtx --rhs good.mtx --guess bad.mtx", "gaps.mtx":
            self.refused(
                ["solve", *command.split()], command.split()[-1] + ": .*row 4 and column 2 is not finite"
            )

    def test_a_format_that_would_explode_is_refused(self):
        arrow = sp.identity(2000, format="lil")
        arrow[0, :] = 1
        self.write(arrow=arrow)
        self.refused(["solve", "arrow.mtx", "--format", "ell"], "(?i)ell")

    def test_usage_errors_name_the_argument(self):
        for command, pattern in {
            "": "a command is required",
            "slove A.mtx": "slove",
            "solve": "(?s)A is required.*krylith solve --help",
            "solve A.mtx b.mtx": "b.mtx",
            "solve A.mtx --tolerance 1": "--tolerance",
            "solve A.mtx --solver sor": '--solver must be one of auto, cg, .*not "sor"',
            "solve A.mtx --preconditioner magic": "--preconditioner must be one of .*jacobi",
            "solve A.mtx --format csc": "--format must be one of .*csr",
            "solve A.mtx --backend abacus": "abacus",
            "solve A.mtx --rtol tight": "--rtol",
            "solve A.mtx --rtol -1": "--rtol",
            "solve A.mtx --rtol nan": "--rtol",
            "solve A.mtx --max-iterations -1": "--max-iterations",
            "solve A.mtx --max-iterations 99999999999": "--max-iterations",
            "solve A.mtx --restart 0": "--restart",
            "solve A.mtx --repeat 0": "--repeat",
            "solve A.mtx --threads 0": "--threads",
            "solve - --rhs -": "only one file can come from standard input",
            "solve A.mtx --json -o -": "both write to standard output",
            "solve A.mtx --json -o /dev/stdout": "both write to standard output",
            "convert A.mtx": "OUT is required",
            "generate poisson 4": "--output is required",
            "generate fish 4 -o out": "fish.*poisson",
            "generate poisson huge -o out": "huge",
            "generate poisson 4 -o out --seed -1": "--seed",
            "generate graph 4 -o out --coordinates xyz": "no coordinates",
            "generate poisson 4 -o out --rhs ./out": "two outputs",
            "generate poisson 4 -o - --rhs /dev/stdout": "two outputs",
        }.items():
            self.refused(command.split(), pattern)
        self.refused(["solve", "A.mtx", "--rhs", ""], "--rhs.*empty")
        self.assertEqual(sorted(os.listdir()), ["A.mtx", "b.mtx"])

    def test_a_bad_configuration_names_the_key(self):
        for text, pattern in {
            '{"solver": "cg",\n"iteration" 5}': "line 2",
            "[]": "must be an object, not an array",
            '{"method": "cg"}': 'unknown key "method".*solver',
            '{"iteration": {"rtol": 1}}': 'unknown key "iteration.rtol".*iteration.relative_tolerance',
            '{"solver": 3}': "solver must be one of .*not 3",
            '{"iteration": 5}': "iteration must be an object",
            '{"iteration": {"restart": 2.5}}': "iteration.restart must be a whole number",
            '{"iteration": {"max_iterations": 1e10}}': "max_iterations must be a whole number",
            '{"iteration": {"relative_tolerance": "1e-3"}}': "relative_tolerance must be a finite number",
            '{"iteration": {"weighted_test": 0}}': "weighted_test must be true or false",
        }.items():
            Path("c.json").write_text(text)
            self.refused(["solve", "A.mtx", "--config", "c.json"], "c.json: .*" + pattern)
        self.refused(["solve", "A.mtx", "--config", "absent.json"], "absent.json: cannot open")

    def test_an_output_never_replaces_an_input(self):
        os.symlink("A.mtx", "link.mtx")
        before = Path("A.mtx").read_bytes(), Path("b.mtx").read_bytes()
        for command in (
            "solve A.mtx -o ./A.mtx",
            "solve A.mtx -o link.mtx",
            "solve A.mtx --rhs b.mtx -o b.mtx",
            "solve A.mtx --guess b.mtx -o b.mtx",
            "convert A.mtx A.mtx",
        ):
            self.refused(command.split(), "would be overwritten")
        with open("A.mtx") as matrix:
            self.refused(["solve", "-", "-o", "A.mtx"], "would be overwritten", stdin=matrix)
        self.assertEqual((Path("A.mtx").read_bytes(), Path("b.mtx").read_bytes()), before)

    def test_an_output_with_no_folder_is_found_before_the_matrix_is_read(self):
        self.refused(["solve", "absent.mtx", "-o", "nowhere/x.mtx"], "nowhere/x.mtx: cannot write")
        self.refused(["solve", "absent.mtx", "-o", "."], "it is a folder")

    def test_a_report_that_cannot_be_written_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.refused(["solve", "A.mtx", "--json"], "No space left", stdout=full)
