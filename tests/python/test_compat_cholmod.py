"""The calls of scikit-sparse 0.4, beside that package."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sksparse import cholmod as theirs
from sunder.compat import _arrays
from sunder.compat import cholmod as ours

pytestmark = pytest.mark.filterwarnings("ignore::sksparse.cholmod.CholmodTypeConversionWarning")
both = pytest.mark.parametrize("package", [theirs, ours], ids=["theirs", "ours"])
scalars = pytest.mark.parametrize("dtype", [np.float64, np.complex128])


def assert_same(actual, expected):
    assert (sp.issparse(actual), actual.shape) == (sp.issparse(expected), expected.shape)
    assert actual.dtype == expected.dtype
    if sp.issparse(expected):
        assert sp.isspmatrix(actual)
        actual, expected = actual.toarray(), expected.toarray()
    assert_allclose(actual, expected, atol=1e-12)


def in_our_order(factor, A, **options):
    return theirs.cholesky(A[factor.P()][:, factor.P()], ordering_method="natural", **options)


def test_every_name_is_there():
    def public(thing):
        return {name for name in dir(thing) if not name.startswith("_")}

    assert public(theirs) - public(ours) == {"Common", "np", "sparse", "warnings"}
    assert public(theirs.Factor) <= public(ours.Factor)


@scalars
@pytest.mark.parametrize("kind", ["spd", "hermitian"])
def test_the_factors_and_their_solves_agree(make_matrix, rng, kind, dtype):
    A = make_matrix(kind, dtype)
    f = ours.cholesky(A, 0.25, mode="simplicial")
    g = in_our_order(f, A, beta=0.25, mode="simplicial")
    assert_same(f.D(), g.D())
    assert_same(f.LD(), g.LD())
    for mine, other in zip(f.L_D(), g.L_D(), strict=True):
        assert_same(mine, other)
    B = rng.standard_normal((30, 3)).astype(dtype)
    for b in (B[:, 0], B[:, :1], B, sp.csc_matrix(B * (abs(B) > 1))):
        for name in ("L", "Lt", "D", "LD", "DLt", "LDLt"):
            assert_same(getattr(f, f"solve_{name}")(b), getattr(g, f"solve_{name}")(b))
        assert_same(f.apply_Pt(f.solve_LDLt(f.apply_P(b))), theirs.cholesky(A, 0.25)(b))
        if kind == "spd":
            assert_same(f.solve_L(b, False), g.solve_L(b, False))
            assert_same(f.solve_Lt(b, False), g.solve_Lt(b, False))
            assert_same(f.L(), g.L())


@scalars
@pytest.mark.parametrize(
    "ordering", ["default", "best", "natural", "amd", "colamd", "metis", "nesdis"]
)
def test_solutions_and_determinants_agree_from_the_lower_triangle(make_matrix, ordering, dtype):
    A = make_matrix("spd", dtype)
    A = A + sp.triu(make_matrix("general", dtype), 1)
    f, g = ours.cholesky(A, ordering_method=ordering), theirs.cholesky(A)
    assert_same(f(list(range(30))), g(list(range(30))))
    assert_same(f.inv(), g.inv())
    assert_allclose([f.logdet(), f.det(), *f.slogdet()], [g.logdet(), g.det(), *g.slogdet()])
    assert (ordering == "natural") == np.array_equal(f.P(), range(30))


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.complex64])
def test_the_work_is_in_double_precision(make_matrix, dtype):
    A = (10 * make_matrix()).astype(dtype)
    b = np.ones(30, np.float32)
    assert_same(ours.cholesky(A)(b), theirs.cholesky(A)(b))


@scalars
def test_the_product_forms_agree(make_matrix, dtype):
    W, b = make_matrix("general", dtype)[:20], np.ones(20)
    assert_same(ours.cholesky_AAt(W, 2)(b), theirs.cholesky_AAt(W, 2)(b))
    f, g = ours.analyze_AAt(W), theirs.analyze_AAt(W)
    assert_same(f.cholesky_AAt(2 * W)(b), g.cholesky_AAt(2 * W)(b))
    f.cholesky_AAt_inplace(3 * W, beta=1)
    g.cholesky_AAt_inplace(3 * W, beta=1)
    assert_same(f(b), g(b))


@both
def test_the_permutation_outlasts_new_values_and_patterns(package, make_matrix):
    A, b = make_matrix(), np.ones(30)
    f = package.analyze(A)
    order = f.P().copy()
    for other in (A, 2 * A, sp.csr_array(sp.diags(A.diagonal())), A):
        f.cholesky_inplace(other, beta=1)
        assert_allclose(other @ f(b) + f(b), b)
        assert_array_equal(f.P(), order)


@both
def test_copies_are_independent(package, make_matrix):
    A, b = make_matrix().tocsc(), np.ones(30)
    x = np.linalg.solve(A.toarray(), b)
    f = package.cholesky(A)
    A.data *= 2
    copy, halved = f.copy(), f.cholesky(A)
    assert_allclose(f(b), x)
    f.cholesky_inplace(2 * A)
    assert_allclose([copy(b), halved(b), f(b)], [x, x / 2, x / 4])


@pytest.mark.parametrize("kind", ["spd", "hermitian"])
def test_updates_and_downdates_agree(make_matrix, kind):
    A, b = make_matrix(kind), np.ones(30)
    C = sp.csc_matrix(make_matrix("general")[:, 5:8] / 4)
    f, g = (package.cholesky(A, 0.5, mode="simplicial") for package in (ours, theirs))
    order = f.P()
    for change, subtract in ((C, False), (C[:, :1], True)):
        assert f.update_inplace(change, subtract) is g.update_inplace(change, subtract)
        assert_same(f(b), g(b))
        assert_same(f.copy()(b), g(b))
        assert_array_equal(f.P(), order)
    changed = A + C[:, 1:] @ C[:, 1:].T
    assert_same(f.LD(), in_our_order(f, changed, beta=0.5, mode="simplicial").LD())
    f.cholesky_inplace(A)
    assert_allclose(A @ f(b), b)


def test_a_downdate_that_loses_definiteness_changes_nothing(make_matrix):
    A, b = make_matrix(), np.ones(30)
    f = ours.cholesky(A)
    with pytest.raises(ours.CholmodNotPositiveDefiniteError) as caught:
        f.update_inplace(100 * sp.eye(30, 1, k=-7, format="csc"), subtract=True)
    assert f.P()[caught.value.column] == 7
    assert_allclose(A @ f(b), b)


@pytest.mark.parametrize("dtype", [np.float64, np.int32])
def test_unsorted_duplicates_are_summed_and_left_alone(dtype):
    A = sp.csc_array((np.array([1, 2, 2, 3], dtype), [1, 0, 0, 1], [0, 3, 4]))
    assert ours.cholesky(A).det() == pytest.approx(11)
    assert (A.data.tolist(), A.indices.tolist()) == ([1, 2, 2, 3], [1, 0, 0, 1])


def test_a_wide_sparse_right_hand_side_goes_in_slabs(make_matrix, monkeypatch):
    monkeypatch.setattr(_arrays, "SLAB", 7 * 30)
    A = make_matrix()
    assert_allclose(ours.cholesky(A).inv().toarray(), np.linalg.inv(A.toarray()), atol=1e-14)


def test_a_failed_pivot_names_its_column_and_the_factor_recovers(make_matrix):
    """Not beside scikit-sparse 0.4.16, after whose failure Debian 12's Python crashes at exit."""
    A = make_matrix().tolil()
    A[7, 7] = -1
    f = ours.analyze(A, mode="supernodal")
    with pytest.raises(ours.CholmodNotPositiveDefiniteError) as caught:
        f.cholesky_inplace(A)
    assert caught.value.factor.P()[caught.value.column] == 7
    f.cholesky_inplace(A, beta=5)
    assert_allclose(f.logdet(), np.linalg.slogdet(A.toarray() + 5 * np.eye(30))[1])


@both
@pytest.mark.filterwarnings("ignore:invalid value encountered in log")
def test_auto_takes_an_indefinite_matrix_only_if_its_factor_is_thin(package, make_matrix):
    f = package.cholesky(make_matrix("hermitian"))
    assert (f.D() < 0).sum() == 4
    assert np.isnan(f.logdet())
    with pytest.raises(package.CholmodNotPositiveDefiniteError):
        f.L()
    with pytest.raises(package.CholmodNotPositiveDefiniteError):
        package.cholesky(sp.csc_array(-np.eye(100) - 1))


@both
@pytest.mark.parametrize("dense", [[[0.0, 1], [1, 0]], [[1.0, 1], [1, 1]]])
def test_a_zero_pivot_is_refused(package, dense):
    with pytest.raises(package.CholmodNotPositiveDefiniteError):
        package.cholesky(sp.csc_array(dense))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m, A: m.cholesky(A[:20]), "square"),
        (lambda m, A: m.cholesky(A, mode="fast"), "mode is 'fast'"),
        (lambda m, A: m.cholesky(A, ordering_method="rcm"), "ordering_method is 'rcm'"),
        (lambda m, A: m.cholesky(A)(np.ones(29)), r"shape \(29,\)"),
        (lambda m, A: m.cholesky(A).apply_P(np.ones(31)), r"shape \(31,\)"),
        (lambda m, A: m.cholesky(A).cholesky(A[:9, :9]), r"shape \(9, 9\)"),
        (lambda m, A: m.analyze(A)(np.ones(30)), "no values"),
        (lambda m, A: m.analyze(A).D(), "no values"),
    ],
)
def test_bad_input_is_a_cholmod_error_that_names_the_cause(make_matrix, call, cause):
    with pytest.raises(theirs.CholmodError):
        call(theirs, make_matrix())
    with pytest.raises(ours.CholmodInvalidError, match=cause):
        call(ours, make_matrix())


def test_options_reach_sunder_and_its_errors_come_back(make_matrix):
    with pytest.raises(ours.CholmodOutOfMemoryError):
        ours.cholesky(make_matrix(), memory_limit=1)
    with pytest.raises(ours.CholmodGpuProblemError):
        ours.cholesky(make_matrix(), device="cuda:99")


def test_a_failure_can_leave_a_worker_process():
    with pytest.raises(ours.CholmodNotPositiveDefiniteError) as caught:
        ours.cholesky(sp.diags([1.0, -1.0]), mode="supernodal", ordering_method="natural")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error)) == (caught.type, str(caught.value))
    assert (error.column, error.factor) == (1, None)


@pytest.mark.parametrize("option, value", [("kind", "spd"), ("pivot_threshold", 0.1)])
def test_options_that_the_layer_sets_are_refused(make_matrix, option, value):
    with pytest.raises(TypeError, match=f"sets {option} itself"):
        ours.cholesky(make_matrix(), **{option: value})


def test_an_empty_matrix_is_perfectly_conditioned():
    assert ours.cho_factor(sp.csc_array((0, 0))).rcond == 1
