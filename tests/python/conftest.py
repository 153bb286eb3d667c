"""Small matrices of every kind."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import sunder


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def make_matrix(rng):
    """A well-conditioned CSR matrix that is of this kind and of no more special one."""

    def make(kind="spd", dtype=np.float64, n=30):
        dense = rng.uniform(-1, 1, (n, n))
        if np.dtype(dtype).kind == "c":
            dense = dense + 1j * rng.uniform(-1, 1, (n, n))
        dense *= rng.random((n, n)) < 4 / n
        if kind != "general":
            dense = dense + (dense.T if kind == "symmetric" else dense.conj().T)
        diagonal = 1 + 2 * abs(dense).sum(axis=1)
        if kind != "spd":
            diagonal[1:5] *= -1
        return sp.csr_array((dense + np.diag(diagonal)).astype(dtype))

    return make


@pytest.fixture
def make_delaying(make_matrix):
    """A matrix of this kind with half its diagonal zero, and options that delay its pivots."""

    def make(kind, dtype=np.float64):
        coupling = make_matrix("general", dtype, 60)
        across = {"symmetric": coupling.T, "hermitian": coupling.conj().T}.get(kind)
        across = make_matrix("general", dtype, 60) if across is None else across
        A = sp.csr_array(sp.bmat([[None, coupling], [across, make_matrix(kind, dtype, 60)]]))
        options = {"kind": kind, "matching": False, "ordering": "natural"}
        assert sunder.factor(A, **options).report.delayed_pivots > 0
        return A, options

    return make


@pytest.fixture
def west0479():
    """Its diagonal is nearly empty, so matching moves its entries."""
    if not os.environ.get("SUNDER_CORPUS"):
        pytest.skip("SUNDER_CORPUS is not set")
    path = Path(os.environ["SUNDER_CORPUS"]) / "unsymmetric" / "west0479.mtx.gz"
    return sp.csr_array(scipy.io.mmread(path, spmatrix=False))
