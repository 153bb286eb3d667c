"""Small matrices of every kind."""

import numpy as np
import pytest
import scipy.sparse as sp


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
