"""CuPy's matrices and arrays, and other arrays on the GPU."""

import numpy as np
import pytest
import sunder
from numpy.testing import assert_allclose

if sunder.cuda_device_count() == 0:
    pytest.skip("no GPU", allow_module_level=True)
cupy = pytest.importorskip("cupy")
sparse = pytest.importorskip("cupyx.scipy.sparse")


@pytest.mark.parametrize(
    "form, kind, dtype", [("csr", "spd", "d"), ("csc", "general", "D"), ("coo", "symmetric", "d")]
)
def test_a_matrix_on_the_device_is_factored_there(make_matrix, form, kind, dtype):
    A = make_matrix(kind, dtype)
    convert = getattr(sparse, f"{form}_matrix")
    f = sunder.factor(convert(A.asformat(form)))
    assert (f.report.device, f.report.kind) == ("cuda:0", kind)
    L, D, U = (part.get() for part in (f.L, f.D, f.U))
    ordered = A[f.row_order.get()][:, f.column_order.get()]
    assert_allclose((L @ D @ U).toarray(), ordered.toarray(), atol=1e-12)
    for scale, given in ((2, convert((2 * A).asformat(form))), (3, 3 * A)):
        f.refactor(given)
        assert_allclose(A @ f.solve(cupy.ones(30)).get(), 1 / scale)
    assert_allclose(A @ f.solve(np.ones(30)), 1 / 3)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_layouts_and_types(make_matrix, rng, device):
    A = make_matrix()
    f = sunder.factor(A, device=device)
    for host in (rng.standard_normal((30, 4)), 1j * rng.standard_normal((30, 4))):
        C, F = cupy.asarray(host), cupy.asarray(np.asfortranarray(host))
        for B in (C, F, C[:, 1], C[:, :3], C[::-1, ::2], cupy.arange(30)):
            X = f.solve(B)
            assert type(X) is cupy.ndarray and X.shape == B.shape
            assert_allclose(A @ X.get(), B.get(), atol=1e-12)


def test_arrays_are_not_copied(make_matrix):
    A = sparse.csr_matrix(make_matrix())
    f, B = sunder.factor(A), cupy.ones((30, 8))

    def refuse(size):
        raise AssertionError(f"CuPy was asked for {size} bytes")

    with cupy.cuda.using_allocator(refuse):
        f.refactor(A.data)
        f.solve(B, out=B)
    assert_allclose(A.get() @ B.get(), 1)


def test_a_graph_on_the_current_stream_holds_the_whole_likelihood(make_matrix):
    host = make_matrix()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        A = sparse.csr_matrix(host)
        f = sunder.factor(A, kind="spd", check="deferred")
        Z, X, logdet = cupy.asarray(np.eye(30)), cupy.empty((30, 30)), cupy.empty(())

        def step():
            f.refactor(A)
            f.logdet(out=logdet)
            f.sample(Z, out=X)

        step()
        stream.begin_capture()
        step()
        graph = stream.end_capture()
        A.data *= 2
        graph.launch(stream)
        f.check()
        assert float(logdet) == pytest.approx(np.linalg.slogdet(2 * host.toarray())[1])
        assert_allclose(2 * host @ X.get() @ X.get().T, np.eye(30), atol=1e-12)


def test_deferred_failures_come_from_check(make_matrix):
    A = sparse.csr_matrix(make_matrix())
    f = sunder.factor(A, kind="spd", check="deferred")
    f.refactor(-A.data)
    with pytest.raises(sunder.NotPositiveDefiniteError):
        f.check()
    A.indices[0] = 29
    f.refactor(A)
    with pytest.raises(ValueError, match="pattern"):
        f.check()
    f.check()


def test_a_changed_pattern_is_refused(make_matrix):
    A = sparse.csr_matrix(make_matrix())
    f = sunder.factor(A)
    A.indices[0] = 29
    with pytest.raises(ValueError, match="row 0, column 0 is missing"):
        f.refactor(A)


def test_other_device_arrays_come_through_dlpack(make_matrix):
    class Foreign:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    A, out = make_matrix(), cupy.zeros(30)
    sunder.solve(A, Foreign(cupy.ones(30)), out=Foreign(out), device="cuda")
    assert_allclose(A @ out.get(), 1)
