"""The sunder command, run as a user runs it. SUNDER_COMMAND names the program."""

import csv
import gzip
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["SUNDER_COMMAND"]
CORPUS = os.environ.get("SUNDER_CORPUS")
FIELDS = {
    *("n", "nnz", "kind", "device", "precision", "ordering", "factor_entries", "flops"),
    *("peak_bytes", "delayed_pivots", "perturbed_pivots", "inertia", "rank", "logdet", "sign"),
    *("backward_error", "componentwise_error", "relative_residual", "refinement_steps"),
    *("warnings", "seconds", "tree", "sharing", "least_bytes", "spilled_bytes"),
}

# An arrow whose first row is full. Its determinant is 20.
LOWER = "4 4 7\n1 1 4\n2 1 1\n3 1 1\n4 1 1\n2 2 2\n3 3 2\n4 4 2\n"
HERMITIAN = "2 2 3\n1 1 3 0\n2 1 1 2\n2 2 4 0\n"


class Command(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.save("a", "coordinate real symmetric", LOWER)

    def save(self, name, form, text):
        (self.folder / name).write_text(f"%%MatrixMarket matrix {form}\n{text}")

    def sunder(self, *arguments):
        return subprocess.run(
            [COMMAND, *arguments], cwd=self.folder, capture_output=True, text=True
        )

    def report(self, *arguments):
        result = self.sunder(*arguments, "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def assert_solves(self, expected, *arguments, places=13):
        report = self.report("solve", *arguments, "-o", "x")
        lines = (self.folder / "x").read_text().splitlines()[2:]
        self.assertEqual(len(lines), len(expected))
        for line, value in zip(lines, expected, strict=True):
            self.assertAlmostEqual(complex(*map(float, line.split())), value, places)
        return report

    def assert_fails(self, status, cause, *arguments):
        result = self.sunder(*arguments)
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertRegex(result.stderr, f"^sunder: .*{cause}")


class Solve(Command):
    def test_two_owners_share_a_card(self):
        if self.sunder("analyze", "a", "--device", "cuda").returncode == 3:
            self.skipTest("no GPU")
        report = self.assert_solves([1] * 4, "a", "--device", "cuda:0,0")
        self.assertEqual(len(report["sharing"]["owners"]), 2)

    def test_reports_every_field(self):
        report = self.assert_solves([1] * 4, "a", "--device", "cpu", "--ordering", "natural")
        self.assertEqual(set(report), FIELDS)
        exact = {
            **{"n": 4, "nnz": 10, "kind": "spd", "device": "cpu", "precision": "double"},
            **{"ordering": "natural", "factor_entries": 10, "flops": 30, "sign": 1},
            **{"inertia": [4, 0, 0], "rank": 4, "warnings": [], "sharing": None},
        }
        self.assertEqual({name: report[name] for name in exact}, exact)
        self.assertAlmostEqual(report["logdet"], math.log(20), 13)
        self.assertLess(report["backward_error"], 1e-15)
        self.assertEqual(set(report["seconds"]), {"analyze", "factor", "solve"})
        self.assertNotIn(None, report["seconds"].values())

    def test_prints_a_short_report(self):
        result = self.sunder("solve", "a")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, "matrix +4 rows, 10 entries, spd")
        self.assertRegex(result.stdout, "logdet +2.99573227355")

    def test_takes_dense_and_sparse_right_hand_sides(self):
        self.save("b", "array integer general", "4 2\n13\n5\n7\n9\n4\n1\n1\n1\n")
        self.assert_solves([1, 2, 3, 4, 1, 0, 0, 0], "a", "b", "--check", "deferred")
        self.save("b", "coordinate real general", "4 1 2\n1 1 1\n3 1 2\n")
        self.assert_solves([0, 0, 1, 0], "a", "b", "--threads", "1")

    def test_reads_gzip(self):
        (self.folder / "a.gz").write_bytes(gzip.compress((self.folder / "a").read_bytes()))
        self.assert_solves([1] * 4, "a.gz")

    def test_solves_in_single_precision(self):
        report = self.assert_solves([1] * 4, "a", "--precision", "single", places=5)
        self.assertEqual(report["precision"], "single")

    def test_is_complex_if_either_file_is(self):
        self.save("h", "coordinate complex hermitian", HERMITIAN)
        self.save("b", "array real general", "2 1\n7\n0\n")
        self.assertEqual(self.assert_solves([4, -1 - 2j], "h", "b")["sign"], [1, 0])
        self.save("b", "array complex general", "4 1\n0 4\n0 1\n0 1\n0 1\n")
        self.assert_solves([1j, 0, 0, 0], "a", "b", "--triangle", "lower")

    def test_reads_one_triangle(self):
        self.save("half", "coordinate real general", LOWER)
        self.assert_solves([1] * 4, "half", "--triangle", "lower")
        self.assert_solves([1] * 4, "a", "--triangle", "upper")
        self.assert_fails(2, "symmetric", "solve", "half", "--kind", "spd")
        for command in ("solve", "analyze"):
            self.assert_fails(2, "give --triangle lower", command, "half", "--triangle", "upper")
        self.save("diagonal", "coordinate real general", "2 2 2\n1 1 3\n2 2 4\n")
        self.assert_solves([1, 1], "diagonal", "--triangle", "upper")
        self.save("half", "coordinate complex general", HERMITIAN)
        self.assert_solves([1, 1], "half", "--triangle", "lower", "--kind", "spd")


class Pivoting(Command):
    def setUp(self):
        super().setUp()
        self.save("swap", "coordinate real symmetric", "2 2 1\n2 1 1\n")
        self.save("cycle", "coordinate real general", "3 3 4\n1 2 2\n2 3 -3\n3 1 5\n1 1 1\n")
        self.save("singular", "array real symmetric", "3 3\n1\n1\n0\n1\n0\n1\n")

    def test_chooses_the_kind(self):
        report = self.assert_solves([1, 1], "swap")
        exact = {"kind": "symmetric", "inertia": [1, 1, 0], "sign": -1, "perturbed_pivots": 0}
        self.assertEqual({name: report[name] for name in exact}, exact)
        report = self.assert_solves([1] * 3, "cycle")
        exact = {"kind": "general", "nnz": 4, "inertia": None, "sign": -1, "rank": 3}
        self.assertEqual({name: report[name] for name in exact}, exact)
        self.assertAlmostEqual(report["logdet"], math.log(30), 13)

    def test_takes_the_kind_that_it_is_given_or_refuses_it(self):
        for kind in ("symmetric", "general"):
            self.assertEqual(self.assert_solves([1] * 4, "a", "--kind", kind)["kind"], kind)
        self.assert_fails(2, "symmetric", "solve", "cycle", "--kind", "symmetric")

    def test_mirrors_a_complex_triangle_as_the_kind_says(self):
        self.save("half", "coordinate complex general", HERMITIAN)
        for kind, determinant in (("hermitian", 7), ("symmetric", 15 - 4j)):
            report = self.assert_solves([1, 1], "half", "--triangle", "lower", "--kind", kind)
            found = complex(*report["sign"]) * math.exp(report["logdet"])
            self.assertAlmostEqual(found, determinant, 12)

    def test_prints_the_pivots_and_the_inertia(self):
        text = self.sunder("solve", "swap").stdout
        self.assertRegex(text, "pivots +0 delayed, 0 perturbed")
        self.assertRegex(text, "inertia +1 positive, 1 negative, 0 zero")
        self.assertRegex(text, "logdet .*, sign -1")

    def test_solves_with_each_aid_on_and_off(self):
        for option in ("--matching", "--equilibrate", "--refine"):
            for value in ("auto", "on", "off"):
                self.assert_solves([1] * 3, "cycle", option, value, "--pivot-threshold", "1")

    def test_refines_a_single_factor_to_double_accuracy(self):
        self.save("a", "array real general", "2 2\n0.1\n0.7\n0.3\n1.9\n")
        report = self.assert_solves([1, 1], "a", "--precision", "mixed", places=12)
        self.assertEqual(report["precision"], "mixed")
        self.assertGreater(report["refinement_steps"], 0)

    def test_counts_static_pivots_and_follows_their_signs(self):
        self.save("kkt", "coordinate real symmetric", "2 2 2\n2 1 1\n2 2 1\n")
        arguments = (
            "kkt",
            "--kind",
            "symmetric",
            "--ordering",
            "natural",
            "--static-pivot",
            "1e-6",
        )
        (self.folder / "signs").write_text("-1 1")
        report = self.assert_solves([1, 1], *arguments, "--pivot-signs", "signs", places=12)
        self.assertEqual((report["perturbed_pivots"], report["inertia"]), (1, [1, 1, 0]))
        (self.folder / "signs").write_text("1 257")
        self.assert_fails(2, "row 2 is 257", "solve", *arguments, "--pivot-signs", "signs")

    def test_fails_when_perturbed_pivots_are_not_refined(self):
        arguments = ("swap", "--static-pivot", "0.01", "--tolerance", "1e-12")
        self.assert_fails(1, "backward error", "solve", *arguments, "--refine", "off")

    def test_fails_on_a_singular_matrix_unless_that_is_allowed(self):
        self.assert_fails(1, "singular", "solve", "singular", "-o", "x")
        self.assertFalse((self.folder / "x").exists())
        report = self.report("solve", "singular", "--allow-singular")
        self.assertEqual((report["rank"], report["inertia"]), (2, [2, 0, 1]))
        self.assertLess(report["backward_error"], 1e-15)

    def test_counts_a_small_pivot_as_zero_when_asked(self):
        self.save("near", "array real general", "2 2\n1\n2\n1\n2.000001\n")
        self.assertEqual(self.report("solve", "near")["rank"], 2)
        self.assert_fails(1, "singular", "solve", "near", "--zero-pivot-tolerance", "1e-4")


class Analyze(Command):
    def test_leaves_the_numeric_fields_null(self):
        report = self.report("analyze", "a")
        self.assertEqual(set(report), FIELDS)
        for name in ("logdet", "sign", "inertia", "backward_error", "refinement_steps"):
            self.assertIsNone(report[name], name)
        self.assertIsNone(report["seconds"]["factor"])

    def test_takes_the_options_of_a_solve_in_the_words_of_the_libraries(self):
        options = ("--precision", "input", "--static-pivot", "off", "--pivot-threshold", "0.1")
        for command in ("analyze", "solve"):
            self.assertEqual(self.report(command, "a", *options)["precision"], "double")

    def test_takes_a_pattern(self):
        self.save("p", "coordinate pattern symmetric", "3 3 5\n1 1\n2 2\n3 3\n2 1\n3 1\n")
        self.assertEqual(self.report("analyze", "p", "--ordering", "amd")["factor_entries"], 5)
        self.assert_fails(2, "only a pattern", "solve", "p")

    def test_follows_a_permutation_counted_from_one(self):
        for order, entries in (("1 2 3 4", 10), ("4\n3\n2\n1\n", 7)):
            (self.folder / "order").write_text(order)
            report = self.report("analyze", "a", "--permutation", "order")
            self.assertEqual(report["factor_entries"], entries)
        for order in ("0 1 2 3", "1 2 2 3", "1 2 3", ""):
            (self.folder / "order").write_text(order)
            self.assert_fails(2, "permutation", "analyze", "a", "--permutation", "order")


class Failures(Command):
    def test_names_the_row_as_the_file_does_and_keeps_the_old_output(self):
        self.save("a", "coordinate real general", "3 3 3\n1 1 1\n2 2 -1\n3 3 1\n")
        (self.folder / "x").write_text("old")
        self.assert_fails(1, "positive definite.* row 2 ", "solve", "a", "--kind", "spd", "-o", "x")
        self.assertEqual((self.folder / "x").read_text(), "old")

    def test_fails_above_the_tolerance(self):
        self.save("b", "array real general", "4 1\n0.1\n0.7\n0.3\n1.9\n")
        arguments = ("solve", "a", "b", "--precision", "single", "--tolerance")
        self.assert_fails(1, "backward error", *arguments, "1e-30")
        self.assertLess(self.report(*arguments, "1e-6")["backward_error"], 1e-6)

    def test_refuses_a_huge_empty_matrix(self):
        self.save("a", "coordinate real general", "2000000000 2000000000 1\n1 1 1\n")
        for command in ("solve", "analyze"):
            self.assert_fails(1, "singular: row 2 ", command, "a")

    def test_names_bad_usage_and_input(self):
        self.save("wide", "array real general", "1 2\n1\n2\n")
        self.save("bad", "coordinate real general", "1 1 1\n1 1 one\n")
        for cause, *arguments in [
            ("solve or analyze",),
            ("A is required", "solve"),
            ("--bogus", "solve", "a", "--bogus"),
            ("best is not one of auto", "solve", "a", "--ordering", "best"),
            ("tpu", "solve", "a", "--device", "tpu"),
            ("threads", "solve", "a", "--threads", "-1"),
            ("tolerance", "solve", "a", "--tolerance", "-1"),
            ("pivot.threshold", "solve", "a", "--pivot-threshold", "2"),
            ("max.refinement.steps", "solve", "a", "--max-refinement-steps", "-1"),
            ("yes is not one of auto", "solve", "a", "--matching", "yes"),
            ("requires --static-pivot", "solve", "a", "--pivot-signs", "a"),
            ("--memory-limit", "solve", "a", "--memory-limit", "lots"),
            ("memory.limit", "solve", "a", "--memory-limit=-5MB"),
            ("none: No such file", "solve", "none"),
            ("bad, line 3", "solve", "bad"),
            ("rectangular, 1 x 2", "solve", "wide"),
            ("wide is 1 x 2", "solve", "a", "wide"),
            ("no such folder", "solve", "a", "-o", "none/x"),
            ("it is a folder", "solve", "a", "-o", "."),
            ("needs --triangle full", "solve", "a", "--kind", "general", "--triangle", "lower"),
            ("also an input", "solve", "a", "-o", "./a"),
        ]:
            with self.subTest(arguments=arguments):
                self.assert_fails(2, cause, *arguments)

    def test_names_a_missing_resource(self):
        self.assert_fails(3, "(?i:cuda|GPU)", "solve", "a", "--device", "cuda:99")
        self.assert_fails(3, "(?i:cuda|GPU)", "solve", "a", "--device", "cuda:98,99")
        self.assert_fails(3, "memory", "solve", "a", "--memory-limit", "1")
        self.assert_solves([1] * 4, "a", "--memory-limit", "1GiB")


@unittest.skipUnless(CORPUS, "SUNDER_CORPUS is not set")
class Corpus(Command):
    def test_solves_a_real_mesh(self):
        name = "spd/lap_4elt.mtx.gz"
        with open(Path(CORPUS, "index.tsv"), encoding="utf-8") as index:
            known = next(r for r in csv.DictReader(index, delimiter="\t") if r["file"] == name)
        report = self.assert_solves([1] * int(known["n"]), Path(CORPUS, name).resolve(), places=11)
        self.assertEqual(report["nnz"], int(known["nnz"]))
        self.assertAlmostEqual(report["logdet"] / float(known["logdet"]), 1, 6)
        self.assertLess(report["backward_error"], 1e-14)
