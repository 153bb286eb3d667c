"""publish.py runs the benchmark's programs, which lie beside the one in SUNDER_ANSWER."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

from publishing import PublishTest, column, rows

PROGRAMS = Path(os.environ["SUNDER_ANSWER"]).parent
BANNER = "%%MatrixMarket matrix coordinate real general\n"
# It starts each band that it is given, and dies in the second of the study.
DYING = f"""#!{sys.executable}
import sys
with open(sys.argv[sys.argv.index("--json") + 1], "a", buffering=1) as records:
    for name in (word for word in sys.argv if word.startswith("band:")):
        records.write('{{"type":"system","system":"%s"}}\\n' % name)
        if name == "band:100:50":
            sys.exit(134)
"""
TELLING = """#!/bin/sh
echo "ran $2 with ${OMP_THREAD_LIMIT:-no limit}"
"""


class Measure(PublishTest):
    def on_cpu(self, *options):
        quick = ["--programs", PROGRAMS, "--solvers", "sunder-cpu", "--budget", "0"]
        done = self.publish("all", *quick, *options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_appends_runs_and_skips_real_matrices_that_are_missing(self):
        page = self.on_cpu("--parts", "cpu", "--systems", "tiny5")
        self.assertIn("lap_mdual is skipped: give --corpus", page)
        (self.folder / "spd").mkdir()
        matrix = gzip.compress((BANNER + "2 2 2\n1 1 4\n2 2 9\n").encode())
        (self.folder / "spd" / "lap_mdual.mtx.gz").write_bytes(matrix)
        page = self.on_cpu("--parts", "cpu", "--systems", "lap_mdual", "--corpus", self.folder)
        self.assertIn("lap_copter2 is skipped: it is not in", page)
        self.assertEqual(column(page, "Milliseconds", 0), ["tiny5", "lap_mdual"])
        for job in column(page, "Milliseconds"):
            self.assertRegex(job, r"^[\d.,]+ / none$")

    def test_times_a_step_on_a_band(self):
        [row] = rows(self.on_cpu("--parts", "bands", "--systems", "band:100:5"), "Milliseconds")
        self.assertEqual(row[:2], ["5", "100"])
        self.assertEqual([cell.split(" / ").count("none") for cell in row[2:]], [3, 3, 3])

    def test_auto_takes_the_cpu_for_five_rows(self):
        job, _ = rows(self.on_cpu("--parts", "auto", "--systems", "tiny5"), "Milliseconds")
        for cell in (job[4], job[6]):
            self.assertRegex(cell, r"^[\d.,]+ cpu$")

    def test_a_job_that_fails_in_its_process_is_recorded(self):
        singular = self.folder / "singular.mtx"
        singular.write_text(BANNER + "2 2 4\n1 1 1\n1 2 1\n2 1 1\n2 2 1\n")
        command = [PROGRAMS / "sunder-bench-auto", singular, "--json", self.records]
        self.assertEqual(subprocess.run(command, capture_output=True).returncode, 1)
        last = json.loads(self.records.read_text().splitlines()[-1])
        self.assertEqual(last["type"], "failure")
        self.assertIn("singular", last["reason"])

    def measure_with(self, program, *options):
        (self.folder / "sunder-bench").write_text(program)
        (self.folder / "sunder-bench").chmod(0o755)
        return self.publish("measure", "--programs", self.folder, *options)

    def test_only_the_peers_on_openblas_lose_the_threads_of_openmp(self):
        done = self.measure_with(TELLING, "--parts", "cpu", "--systems", "tiny5")
        self.assertEqual(
            [line for line in done.stdout.splitlines() if line.startswith("ran")],
            ["ran sunder-cpu,pardiso with no limit", "ran cholmod,mumps with 1"],
        )

    def test_goes_on_after_a_process_dies(self):
        bands = ["band:100:5", "band:100:50", "band:300:5"]
        options = ["--parts", "bands", "--solvers", "cudss", "--systems", ",".join(bands)]
        done = self.measure_with(DYING, *options)
        self.assertEqual(done.returncode, 1)
        self.assertIn("run again with --systems band:100:50\n", done.stdout)
        started = [json.loads(line) for line in self.records.read_text().splitlines()[1:]]
        self.assertEqual([record["system"] for record in started], bands)

    def test_choosing_nothing_is_a_failure(self):
        done = self.publish("measure", "--parts", "bands", "--systems", "band28k")
        self.assertEqual(done.returncode, 1)
        self.assertIn("nothing to run", done.stdout)
