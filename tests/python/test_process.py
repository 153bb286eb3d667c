"""Threads, signals and forks. What could hang or upset pytest runs in a process of its own."""

import ctypes
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sunder
from numpy.testing import assert_allclose

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np, scipy.sparse as sp, sunder

def cube(k):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(k, k))
    return sp.csr_array(sp.kronsum(sp.kronsum(line, line), line))

def interrupt_once_under_way():
    '''This needs the GIL while the call runs. It returns what shows how far the call came.'''
    progress = sunder._core.thread_progress()
    def watch():
        while not 0 < progress.done < 1:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=watch, daemon=True).start()
    return progress

signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def run(script):
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(
    "setup, call",
    [
        ("A = cube(70)", "sunder.analyze(A, ordering='nd', device='cpu', threads=1)"),
        ("A = cube(45); a = sunder.analyze(A, device='cpu', threads=1)", "a.factor(A)"),
    ],
    ids=["analysis", "factorization"],
)
def test_ctrl_c_stops_the_work(setup, call):
    script = f"""
{setup}
progress = interrupt_once_under_way()
try:
    {call}
except KeyboardInterrupt:
    print(progress.done < 0.9, sunder.factor(cube(3)).rank)
"""
    assert run(script) == ["True", "27"]


def test_a_handler_that_raises_nothing_lets_the_work_finish():
    script = """
signal.signal(signal.SIGINT, lambda *_: print("handled"))
A = cube(40)
analysis = sunder.analyze(A, device="cpu", threads=1)
interrupt_once_under_way()
print(np.allclose(A @ analysis.factor(A).solve(np.ones(40**3)), 1))
"""
    assert run(script) == ["handled", "True"]


def test_a_forked_child_solves_on_threads_of_its_own():
    script = """
A, b = cube(20), np.ones(20**3)
f = sunder.factor(A, device="cpu")
for _ in range(5):
    f.refactor(A)
    x = f.solve(b)
    if os.fork() == 0:
        signal.alarm(60)
        f.refactor(A)
        right = np.array_equal(f.solve(b), x) and np.allclose(sunder.solve(A, b, device="cpu"), x)
        print(right, len(os.listdir("/proc/self/task")) > 1, flush=True)
        os._exit(0)
    os.wait()
"""
    restarts = ctypes.CDLL(sunder._core.__file__).TBB_runtime_interface_version() >= 12060
    assert run(script) == ["True", str(restarts and len(os.sched_getaffinity(0)) > 1)] * 5


def test_import_loads_no_optional_library_and_no_blas_of_its_own():
    script = """
sunder.factor(cube(20), device="cpu")
print(*{"cupy", "torch", "matplotlib"} & set(sys.modules))
os.system(f"ldd {sunder._core.__file__} | grep -oE 'libsunder|blas|omp' | sort -u")
"""
    assert run(script) == ["libsunder"]


def test_threads_solve_while_another_refactors(make_matrix):
    A, b = make_matrix("general", n=400), np.ones(400)
    f = sunder.factor(A)

    def work(step):
        if step % 4 == 0:
            f.refactor((-1) ** (step // 4) * A.data)
        return A @ f.solve(b)

    with ThreadPoolExecutor(4) as pool:
        for product in pool.map(work, range(200)):
            assert_allclose(product, np.sign(product[0]))


def test_progress_shows_a_bar_only_when_asked(make_matrix, capsys):
    sunder.factor(make_matrix())
    assert capsys.readouterr() == ("", "")
    sunder.factor(make_matrix(), progress=True)
    shown = capsys.readouterr().err
    assert "analyze: 100%" in shown and "factor: 100%" in shown
