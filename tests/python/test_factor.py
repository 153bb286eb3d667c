"""What a factor gives, against dense LAPACK."""

import numpy as np
import pytest
import scipy.sparse as sp
import sunder
from numpy.testing import assert_allclose, assert_array_equal

KINDS = [(kind, dtype) for kind in ("spd", "symmetric", "general") for dtype in "fdFD"]
every_kind = pytest.mark.parametrize("kind, dtype", [*KINDS, ("hermitian", "D")])


def assert_close(found, expected):
    tolerance = 1000 * np.finfo(np.asarray(found).dtype).eps
    assert_allclose(found, expected, rtol=0, atol=tolerance * abs(expected).max())


def transposes(dense):
    return {"N": dense, "T": dense.T, "H": dense.conj().T}.items()


@every_kind
def test_solves_with_the_matrix_and_its_transposes(make_matrix, rng, kind, dtype):
    A = make_matrix(kind, dtype)
    f = sunder.factor(A)
    assert (f.report.kind, f.dtype, f.shape) == (kind, dtype, (30, 30))
    B = rng.standard_normal((30, 3)).astype(dtype)
    for trans, dense in transposes(A.toarray()):
        X = f.solve(B, trans)
        assert X.dtype == dtype
        assert_close(X, np.linalg.solve(dense, B))
        assert_close(sunder.solve(A, B, trans=trans), X)


@every_kind
def test_the_factors_are_those_of_the_matrix(make_matrix, rng, kind, dtype):
    A = make_matrix(kind, dtype)
    f = sunder.factor(A)
    L, D, U = f.L.toarray(), f.D.toarray(), f.U.toarray()
    assert_close(L @ D @ U, A.toarray()[f.row_order][:, f.column_order])
    assert_close(f.diagonal(), L.diagonal() * D.diagonal() * U.diagonal())
    b = rng.standard_normal(30)
    assert_close(f.solve_D(b), np.linalg.solve(D, b))
    for solve, part in ((f.solve_L, L), (f.solve_U, U)):
        for trans, dense in transposes(part):
            assert_close(solve(b, trans), np.linalg.solve(dense, b))


@every_kind
def test_determinant_inertia_and_condition(make_matrix, kind, dtype):
    A = make_matrix(kind, dtype)
    f, dense = sunder.factor(A), A.toarray()
    assert_allclose(f.slogdet(), tuple(np.linalg.slogdet(dense)), rtol=1e-5)
    assert isinstance(f.slogdet()[0], complex if dtype in "FD" else float)
    assert f.rank == 30
    assert 0.3 < f.condition() / np.linalg.cond(dense, 1).real < 1.001
    if np.array_equal(dense, dense.conj().T):
        positive = (np.linalg.eigvalsh(dense) > 0).sum()
        assert f.inertia == (positive, 30 - positive, 0)
    else:
        assert f.inertia is None


@pytest.mark.parametrize("shape", [(), (1,)])
def test_logdet_writes_to_out(make_matrix, shape):
    A, out = make_matrix(), np.zeros(shape)
    f = sunder.factor(A)
    assert f.logdet(out=out) is out
    assert out.item() == f.logdet() == pytest.approx(np.linalg.slogdet(A.toarray())[1])


@pytest.mark.parametrize("dtype", "dD")
def test_samples_have_the_inverse_as_covariance(make_matrix, dtype):
    A = make_matrix("spd", dtype)
    X = sunder.factor(A).sample(np.eye(30))
    assert_close(X @ X.conj().T, np.linalg.inv(A.toarray()))


def test_a_singular_matrix_gives_its_null_space():
    A = sp.csr_array(np.kron(np.eye(2), [[1.0, -1], [-1, 1]]))
    f = sunder.factor(A, allow_singular=True)
    Z = f.null_space()
    assert (f.rank, Z.shape, np.linalg.matrix_rank(Z)) == (2, (4, 2), 2)
    assert_array_equal(A @ Z, 0)
    assert_close(A @ f.solve([1, -1, 2, -2]), np.array([1, -1, 2, -2]))


@pytest.mark.parametrize("scale", [1, 1 + 2j, 1 + 0j])
def test_the_error_bound_holds(make_matrix, rng, scale):
    A, exact = make_matrix("general"), scale * rng.standard_normal((30, 2))
    X = exact + [0, 1e-6]
    f = sunder.factor(A)
    bounds = f.error_bound(A @ exact, X)
    assert bounds[0] < 1e-12
    assert 1e-6 / abs(X[:, 1]).max() < 1.001 * bounds[1] < 1e-4
    assert f.error_bound(A @ exact[:, 1], X[:, 1]) == pytest.approx(bounds[1])


def test_info_has_the_errors_of_the_answer(make_matrix):
    A, b = make_matrix(dtype="f"), np.ones(30, "f")
    x, info = sunder.solve(A, b, return_info=True)
    assert info.relative_residual == pytest.approx(abs(b - A.astype("d") @ x).max())
    assert (info["refinement_steps"], info.precision) == (0, "single")


def test_one_analysis_serves_factors_of_any_type(make_matrix):
    A, b = make_matrix(), np.ones(30)
    analysis = sunder.analyze(A != 0)
    for dtype in "fdFD":
        f = analysis.factor(A.astype(dtype), shift=2)
        assert f.analysis is analysis and f.dtype == dtype
        assert_close(f.solve(b), np.linalg.solve(A.toarray() + 2 * np.eye(30), b))


def test_the_fronts_form_the_reported_tree(make_matrix):
    analysis = sunder.analyze(make_matrix(n=300))
    parent, pivots, border = analysis.fronts
    assert pivots.sum() == 300
    assert (pivots + border).max() == analysis.report.tree.largest_front
    assert_array_equal(parent == -1, border == 0)
    assert ((parent == -1) | (parent > np.arange(analysis.report.tree.fronts))).all()


def test_the_report_reads_as_text_html_and_dictionary(make_matrix):
    f = sunder.factor(make_matrix("general"))
    assert ["kind", "general"] in [line.split() for line in repr(f.report).splitlines()]
    assert "general</td>" in f._repr_html_() and "inertia" not in f._repr_html_()
    assert repr(f) == "<sunder.Factor: 30 x 30 float64, general, cpu>"
    assert dict(f.report)["seconds"]["factor"] == f.report.seconds.factor
    assert f.analysis.report.logdet is None


def test_options_reach_the_library(make_matrix, rng):
    A, order = make_matrix(), rng.permutation(30)
    assert_array_equal(sunder.factor(A, ordering=list(order)).row_order, order)
    report = sunder.factor(
        sp.tril(A), triangle="lower", kind="symmetric", precision="mixed", ordering="amd"
    ).report
    assert (report.kind, report.precision, report.ordering) == ("symmetric", "mixed", "amd")
    assert report.nnz == A.nnz
    raised = sunder.factor(
        sp.csr_array([[0.0, 1], [1, 0]]),
        ordering="natural",
        static_pivot=1e-8,
        pivot_signs=[-1.0, 1.0],
        refine=np.True_,
        threads=np.int64(1),
    )
    assert raised.report.perturbed_pivots == 1 and raised.diagonal()[0] < 0


def test_an_empty_matrix():
    f = sunder.factor(sp.csr_array((0, 0)))
    assert (f.solve(np.empty((0, 2))).shape, f.logdet(), f.L.shape) == ((0, 2), 0, (0, 0))
