"""The scaling benchmarks, on small systems. They lie beside the program in SUNDER_ANSWER."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["SUNDER_ANSWER"]).parent
OWNERS, RANKS = PROGRAMS / "sunder-bench-owners", PROGRAMS / "sunder-bench-ranks"
# Open MPI's settings for one machine, any number of cores, and any user.
ONE_MACHINE = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        list(map(str, command)), env=os.environ | ONE_MACHINE, capture_output=True, text=True
    )


def table(output: str) -> list[list[float]]:
    lines = re.findall(r"^\| \d.*", output, re.MULTILINE)
    return [[float(cell) for cell in line.split("|") if cell.strip()] for line in lines]


class Scaling(unittest.TestCase):
    def test_the_estimate_follows_from_the_plan_and_only_few_owners_are_measured(self) -> None:
        rates = "--subtree-gflops 0.01 --shared-gflops 0.02 --column-ms 50 --link-gbs 0.001"
        options = f"--device cpu --threads 1 --owners 1,2,4 --measure 2 --repeats 2 {rates}"
        done = run(OWNERS, "matern224", *options.split())
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = table(done.stdout)
        self.assertEqual([(row[0], len(row)) for row in rows], [(1, 10), (2, 10), (4, 8)])
        self.assertEqual(rows[0][1:3], [1, 1])
        self.assertLess(rows[2][2], rows[1][2], "the largest owner's memory")
        for owners, _, _, subtree, shared, columns, sent, estimate, *measured in rows:
            expected = 1e3 * (subtree / 0.01 + shared / 0.02 + sent / 0.001) + 50 * columns
            self.assertAlmostEqual(estimate / expected, 1, places=2)
            self.assertEqual(columns > 0, owners > 1)
            if measured:
                self.assertLess(measured[1], 1e-14)

    def test_a_plan_divides_the_flops_and_the_memory(self) -> None:
        done = run(OWNERS, "poisson3d", "--device", "cpu", "--threads", 2, "--owners", "1,4,8")
        self.assertEqual(done.returncode, 0, done.stderr)
        _, four, eight = table(done.stdout)
        self.assertLessEqual(max(four[1], eight[1]), 1.25)
        self.assertLessEqual(four[2], 0.4)

    def test_an_estimate_needs_every_rate(self) -> None:
        done = run(OWNERS, "tiny5", "--device", "cpu", "--link-gbs", "100")
        self.assertEqual(done.returncode, 2)
        self.assertIn("--link-gbs requires", done.stderr)

    @unittest.skipUnless(RANKS.exists() and shutil.which("mpirun"), "the build has no MPI")
    def test_every_solver_is_checked_on_one_rank_and_on_several(self) -> None:
        with_mumps = (PROGRAMS.parent / "lib" / "libsunder_bench_mumps_mpi.so").exists()
        for ranks in (1, 3):
            done = run("mpirun", "-np", ranks, RANKS, "band28k", "--repeats", 2)
            self.assertEqual(done.returncode, 0, done.stderr)
            errors = re.findall(rf"ranks {ranks} .* error (\S+)", done.stdout)
            self.assertEqual(len(errors), 1 + with_mumps, done.stdout + done.stderr)
            self.assertLess(max(map(float, errors)), 1e-14)
