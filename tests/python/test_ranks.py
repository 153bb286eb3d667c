"""Runs the tests of on_ranks.py under mpirun."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sunder

HERE = Path(__file__).parent


@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_on_ranks(ranks):
    pytest.importorskip("mpi4py")
    if not shutil.which(os.environ.get("MPIEXEC", "mpiexec")):
        pytest.skip("there is no mpiexec")
    # With -x and mpi4py's own runner, the first failure on any rank ends them all.
    tests = ["-m", "mpi4py", "-m", "pytest", "-xq", "-p", "no:cacheprovider", HERE / "on_ranks.py"]
    command = [HERE.parents[1] / "scripts" / "mpirun.sh", str(ranks), sys.executable, *tests]
    done = subprocess.run(command, capture_output=True, text=True, timeout=270)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" passed") == ranks


def test_one_process_needs_no_mpi_and_shares_nothing(make_matrix):
    assert sunder.factor(make_matrix(), comm=None).report.sharing is None
    with pytest.raises(TypeError, match="comm has type int"):
        sunder.factor(make_matrix(), comm=0)
    assert "libmpi" not in Path("/proc/self/maps").read_text()


def test_several_cards_reach_the_library(make_matrix):
    with pytest.raises(sunder.ResourceError):
        sunder.factor(make_matrix(), device="cuda:98,99")


@pytest.mark.skipif(sunder.cuda_device_count() == 0, reason="no GPU")
def test_two_owners_share_a_card(make_matrix):
    A = make_matrix("general", n=300)
    f = sunder.factor(A, device="cuda:0,0")
    assert len(f.report.sharing.owners) == 2
    assert abs(A @ f.solve(np.ones(300)) - 1).max() < 1e-14
