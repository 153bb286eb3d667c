"""CuPy's arrays stay on the device, and give what SciPy's give."""

import numpy as np
import pytest
import sunder
from numpy.testing import assert_allclose
from sunder.compat import cholmod, scipy

if not sunder.cuda_device_count():
    pytest.skip("there is no GPU", allow_module_level=True)
cupy = pytest.importorskip("cupy")
sparse = pytest.importorskip("cupyx.scipy.sparse")


def sample(A, b):
    f = cholmod.cholesky(A, ordering_method="natural")
    return f.apply_Pt(f.solve_Lt(b, use_LDLt_decomposition=False))


CALLS = {
    "solve": lambda A, b: cholmod.cholesky(A, 1)(b),
    "sample": sample,
    "P": lambda A, b: cholmod.analyze(A, ordering_method="natural").P(),
    "refactor": lambda A, b: cholmod.analyze(A).cholesky(2 * A)(b),
    "new pattern": lambda A, b: cholmod.analyze(A).cholesky(A @ A)(b),
    "AAt": lambda A, b: cholmod.cholesky_AAt(A[:20])(b[:20]),
    "indefinite": lambda A, b: cholmod.cholesky(-A, mode="simplicial")(b),
    "LD": lambda A, b: cholmod.cholesky(A, ordering_method="natural").LD(),
    "solve_LDLt": lambda A, b: cholmod.cholesky(A, ordering_method="natural").solve_LDLt(b),
    "inv": lambda A, b: cholmod.cholesky(A).inv(),
    "cho_factor": lambda A, b: cholmod.cho_factor(A, order=None).get_factor(),
    "ldl_factor": lambda A, b: cholmod.ldl_factor(A, order=None).D,
    "spsolve": lambda A, b: scipy.spsolve(A, b),
    "sparse spsolve": lambda A, b: scipy.spsolve(A, A),
    "splu": lambda A, b: scipy.splu(A).solve(b, "H"),
}


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("name", CALLS)
def test_results_stay_on_the_device(make_matrix, rng, name, dtype):
    A, b = make_matrix("spd", dtype), rng.standard_normal((30, 2))
    expected = CALLS[name](A, b)
    actual = CALLS[name](sparse.csr_matrix(A), cupy.asarray(b))
    if sparse.issparse(actual):
        actual, expected = actual.tocsr().toarray(), expected.toarray()
    assert isinstance(actual, cupy.ndarray)
    assert_allclose(actual.get(), expected, atol=1e-12)
