"""The comparison script, on a corpus of its own. SUNDER_ANSWER names the program that it runs."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "bench" / "compare.py"
MATRICES = {
    "spd/definite.mtx": "real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 2\n",
    "indefinite/swap.mtx": "real symmetric\n2 2 1\n2 1 1\n",
    "complex/wave.mtx": "complex general\n2 2 3\n1 2 1 2\n2 1 3 0\n2 2 0 1\n",
    "unsymmetric/flat.mtx": "real general\n2 2 4\n1 1 1\n1 2 2\n2 1 4\n2 2 8\n",
}


@unittest.skipUnless(importlib.util.find_spec("scipy"), "SciPy is not installed")
class Compare(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def compare(self, *arguments: str) -> str:
        command = [sys.executable, str(SCRIPT), *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_measures_each_kind_and_tells_a_refusal_from_a_solution(self) -> None:
        (self.folder / "index.tsv").write_text("\n".join(["file", *MATRICES]))
        for name, text in MATRICES.items():
            (self.folder / name).parent.mkdir()
            (self.folder / name).write_text(f"%%MatrixMarket matrix coordinate {text}")
        program = ("--program", os.environ["SUNDER_ANSWER"])
        lines = self.compare("measure", ".", "out", "--solvers", "sunder-cpu,superlu", *program)
        for result in map(json.loads, lines.splitlines()):
            if result["matrix"] == "flat":
                self.assertIn("singular", result["failure"])
            else:
                self.assertLess(max(result["backward"], result["forward"]), 1e-15)
        table = self.compare("table", "out")
        self.assertRegex(table, r"\| Sunder, CPU \| [\d.]+ \| 3 of 4 \| 0 \|")
        self.assertIn("| `flat` | refused | refused |", table)

    def test_counts_wrong_answers_and_takes_the_geometric_mean(self) -> None:
        rows = [
            ("a", "superlu", 1e-16, 1e-10),
            ("b", "superlu", 1e-16, 1e-10),
            ("c", "superlu", 1e-16, 1e-10),
            ("a", "cudss", 1e-15, 1e-12),
            ("b", "cudss", 1e-7, 1e-6),
            ("c", "cudss", float("inf"), float("inf")),
        ]
        names = ("matrix", "solver", "backward", "forward")
        lines = [json.dumps(dict(zip(names, row, strict=True))) for row in rows]
        (self.folder / "out").write_text("\n".join(lines))
        table = self.compare("table", "out")
        self.assertIn("| cuDSS |  | 1 of 3 | 2 | 10 |", table)
        self.assertIn("| `c` | 1e-16 | NaN |", table)
