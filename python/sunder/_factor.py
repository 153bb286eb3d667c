"""A numeric factorization, and all that it can give."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import scipy.sparse as sp
from scipy.linalg import LinAlgWarning

from . import _core
from ._dense import Dense, OnStream, Output, View, adopt_out, columns
from ._errors import NumericalError, warn
from ._files import Path, writing
from ._known import DeferredComparison, as_values
from ._options import checked_shift, checked_trans, expects_small_pivots, native_options
from ._progress import with_bar
from ._report import Inertia, Report, SolveReport, make_report
from ._spaces import NUMPY, Array, DType, Space, like
from ._sparse import Matrix, take_columns_apart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ._analysis import Analysis

_FLOAT64, _INT64 = np.dtype(np.float64), np.dtype(np.int64)


def one_number(out: Array | None) -> tuple[Space, Array]:
    """Where one float64 goes: into `out`, or into a new array."""
    space, array = (NUMPY, np.empty(1)) if out is None else adopt_out(out, _FLOAT64)
    if any(length != 1 for length in array.shape):
        raise ValueError(f"out has shape {tuple(array.shape)}; it must have one element")
    return space, array


class Factor(OnStream):
    """A[row_order][:, column_order] = LLᴴ, LDLᵀ, LDLᴴ or LU, with its own copy of the values.

    `factor`, `Analysis.factor` and `load` make it. A result has the array type, device and
    dimensions of its argument; without an argument, the library and device of the matrix that was
    analyzed. Threads may solve at once, and `refactor`, `update` and `downdate` wait for them.
    """

    analysis: Analysis
    shape: tuple[int, int]
    dtype: DType

    def __init__(self, analysis: Analysis, native: _core.Factor, streams: Space = NUMPY) -> None:
        self.analysis, self.shape, self.dtype = analysis, analysis.shape, np.dtype(native.scalar())
        pattern = analysis._known.pattern
        self._native, self._home, self._streams = native, pattern.space, streams
        deferred = analysis._options.get("check") == "deferred"
        self._comparison = DeferredComparison(pattern) if deferred else None
        self._changes = 0  # Tells a backward pass whether this is still its forward pass's factor.
        self._warn(native.warnings())

    def _warn(self, messages: list[str]) -> None:
        if messages and not expects_small_pivots(self.analysis._options):
            warn((m for m in messages if m not in self.analysis._warnings), LinAlgWarning)

    def refactor(self, A: Matrix | Array, shift: float = 0) -> None:
        """Factors A + shift·I in place. `A` has the analyzed pattern, or is an array of its values.

        If this fails, there is no factor until a later call succeeds.

        >>> f = sunder.factor(A)
        >>> f.refactor(2 * A.data)
        >>> f.solve(b)
        array([0.5, 0.5, 0.5])
        """
        shift = checked_shift(shift)
        values = self.analysis._known.values(A, self.dtype, self._comparison)
        self._refactor(values, shift)

    def _refactor(self, values: Dense, shift: float) -> None:
        self._changes += 1
        refactor = with_bar(self._native.refactor, "factor", self.analysis._progress)
        self._warn(refactor(values.view, shift, self._stream(values)))

    def update(self, W: Matrix | Array) -> None:
        """Makes a Cholesky factor that of A + WWᴴ. W is sparse or dense, of shape (n,) or (n, k).

        >>> f = sunder.factor(A)
        >>> f.update([1.0, 0, 1])
        >>> f.solve(3 * b)
        array([1., 1., 1.])
        """
        self._change(W, downdate=False)

    def downdate(self, W: Matrix | Array) -> None:
        """Like `update`, for A − WWᴴ. If that is not positive definite, the factor stays as it is.

        >>> f = sunder.factor(A)
        >>> f.downdate([0.5, 0, 0.5])
        >>> f.solve(b)
        array([2., 2., 2.])
        """
        self._change(W, downdate=True)

    def _change(self, W: Matrix | Array, downdate: bool) -> None:
        pattern, stored = take_columns_apart(W, "W", self.shape[0])
        values = as_values(pattern.space, stored, self.dtype, "W")
        self._changes += 1
        update = with_bar(self._native.update, "update", self.analysis._progress)
        self._warn(update(pattern.native(), values.view[0], downdate, self._stream(values)))

    def check(self) -> None:
        """Waits for the current stream, and raises the first failure that was deferred."""
        try:
            self._warn(self._native.check(self._stream()))
        finally:
            if self._comparison:
                self._comparison.check()

    @overload
    def solve(
        self, B: Array, trans: str = "N", out: Array = None, *, return_info: Literal[False] = False
    ) -> Array: ...
    @overload
    def solve(
        self, B: Array, trans: str = "N", out: Array = None, *, return_info: Literal[True]
    ) -> tuple[Array, SolveReport]: ...
    def solve(
        self, B: Array, trans: str = "N", out: Array = None, *, return_info: bool = False
    ) -> Any:
        """A⁻¹B in the factor's dtype, made complex if B is. `trans` "T" or "H" gives A⁻ᵀB or A⁻ᴴB.

        `out` may be B itself. `return_info` measures the errors, and adds a `SolveReport`.

        >>> x, info = sunder.factor(A).solve(b, return_info=True)
        >>> x, info.backward_error < 1e-15
        (array([1., 1., 1.]), True)
        """
        return self._solve(B, columns(B, "B", self.shape[0], self.dtype), trans, out, return_info)

    def _solve(self, B: Array, b: Dense, trans: str, out: Array, return_info: bool) -> Any:
        return self._solve_into(B, b, Output(b, out), checked_trans(trans), bool(return_info))

    def _solve_into(self, B: Array, b: Dense, x: Output, trans: str, return_info: bool) -> Any:
        stream = self._stream(b, x.written)
        info = self._native.solve(b.view, x.written.view, stream, trans, return_info)
        if info["warnings"]:
            warn(info["warnings"], LinAlgWarning)
        return (x.result(B), SolveReport(**info)) if return_info else x.result(B)

    def _sweep(
        self, call: Callable[..., None], B: Array, name: str, out: Array, *how: str
    ) -> Array:
        b = columns(B, name, self.shape[0], self.dtype)
        x = Output(b, out)
        call(b.view, x.written.view, self._stream(b, x.written), *how)
        return x.result(B)

    def solve_L(self, B: Array, trans: str = "N", out: Array = None) -> Array:
        """L⁻¹B, with B and the result in pivot order. It is not refined.

        >>> f = sunder.factor(A)
        >>> f.solve_U(f.solve_D(f.solve_L(b[f.row_order])))
        array([1., 1., 1.])
        """
        return self._sweep(self._native.solve_part, B, "B", out, "L", checked_trans(trans))

    def solve_D(self, B: Array, out: Array = None) -> Array:
        """D⁻¹B, like `solve_L`."""
        return self._sweep(self._native.solve_part, B, "B", out, "D", "N")

    def solve_U(self, B: Array, trans: str = "N", out: Array = None) -> Array:
        """U⁻¹B, like `solve_L`."""
        return self._sweep(self._native.solve_part, B, "B", out, "U", checked_trans(trans))

    def sample(self, Z: Array, out: Array = None) -> Array:
        """PᵀL⁻ᴴZ, whose columns have covariance A⁻¹ if those of Z are white noise. Cholesky only.

        >>> X = sunder.factor(A).sample(np.eye(3))
        >>> np.allclose(A @ X @ X.T, np.eye(3))
        True
        """
        return self._sweep(self._native.sample, Z, "Z", out)

    def logdet(self, out: Array = None) -> Any:
        """log det A, unless the determinant is negative or not real.

        It is a float, or is written to `out`: one float64, which may be on the device.

        >>> round(sunder.factor(A).logdet(), 4)
        1.3863
        """
        space, array = one_number(out)
        view = space.address(array), 1, 1, space.on_device, False, 0
        self._native.logdet(view, space.stream() if space.on_device else self._stream())
        return array.item() if out is None else out

    def slogdet(self) -> tuple[float | complex, float]:
        """det A / |det A| and log |det A|, like `numpy.linalg.slogdet`.

        >>> sunder.factor(-A).slogdet()[0]
        -1.0
        """
        sign, logdet = self._native.slogdet(self._stream())
        return sign if self.dtype.kind == "c" else sign.real, logdet

    @property
    def report(self) -> Report:
        """The kind that ran, sizes, pivots and seconds. Deferred work counts after `check`."""
        return make_report(self._native.report(), real=self.dtype.kind == "f")

    @property
    def inertia(self) -> Inertia | None:
        """(positive, negative, zero), or None unless the factor is real symmetric or Hermitian."""
        return self.report.inertia

    @property
    def rank(self) -> int:
        """The number of pivots that are not zero."""
        rank = self.report.rank
        if rank is None:
            raise NumericalError("the last factorization failed, or awaits check()")
        return rank

    def _filled(self, call: Callable[[View, int], None], dtype: DType, *more: int) -> Array:
        out = Dense(self._home, self._home.empty((self.shape[0], *more), dtype), dtype)
        call(out.view, self._stream(out))
        return out.array

    def null_space(self) -> Array:
        """n − rank independent columns z with Az = 0.

        >>> singular = sp.csr_array([[1.0, 1], [1, 1]])
        >>> singular @ sunder.factor(singular, allow_singular=True).null_space()
        array([[0.],
               [0.]])
        """
        return self._filled(self._native.null_space, self.dtype, self.shape[0] - self.rank)

    def diagonal(self) -> Array:
        """The pivots in their order: Lᵢᵢ², Dᵢᵢ or Uᵢᵢ. It is refused if D has a 2×2 block."""
        return self._filled(self._native.diagonal, self.dtype)

    @property
    def row_order(self) -> Array:
        """The row of A that each pivot stands in."""
        return self._filled(self._native.row_order, _INT64)

    @property
    def column_order(self) -> Array:
        """The column of A that each pivot stands in."""
        return self._filled(self._native.column_order, _INT64)

    def _part(self, part: str) -> Matrix:
        host = sp.csc_array(self._native.matrix(part, self._stream()), shape=self.shape)
        return self._home.csc(*map(self._home.from_host, (host.data, host.indices, host.indptr)))

    @property
    def L(self) -> Matrix:
        """A new CSC copy of the lower factor, whose diagonal is 1 except in Cholesky's.

        >>> f = sunder.factor(A)
        >>> np.allclose((f.L @ f.D @ f.U).toarray(), A[f.row_order][:, f.column_order].toarray())
        True
        """
        return self._part("L")

    @property
    def D(self) -> Matrix:
        """The 1×1 and 2×2 pivots of LDL, and otherwise the identity."""
        return self._part("D")

    @property
    def U(self) -> Matrix:
        """The upper factor, which is Lᴴ or Lᵀ for the symmetric kinds."""
        return self._part("U")

    def inverse_diagonal(self) -> Array:
        """The diagonal of A⁻¹.

        >>> sunder.factor(A).inverse_diagonal()
        array([0.75, 1.  , 0.75])
        """
        return self._filled(self._native.inverse_diagonal, self.dtype)

    def selected_inverse(self) -> Matrix:
        """A⁻¹ on the pattern of Aᵀ, as a new CSC matrix. If one triangle is read, it has both.

        >>> sunder.factor(A).selected_inverse().toarray()
        array([[0.75, 0.5 , 0.  ],
               [0.5 , 1.  , 0.5 ],
               [0.  , 0.5 , 0.75]])
        """
        values = self._inverse_entries(self._home)
        return self.analysis._inverse_layout.matrix(values, self._conjugates())

    def _inverse_entries(self, space: Space) -> Array:
        """(A⁻¹)ⱼᵢ for each stored entry (i, j), or 0 if it is not read."""
        entries = self.analysis._known.pattern.entries
        out = Dense(space, space.empty((entries,), self.dtype), self.dtype)
        self._native.selected_inverse(out.view, self._stream(out))
        return out.array

    def _conjugates(self) -> bool:
        """Whether a triangle that is not read holds the conjugates of the other."""
        return self.dtype.kind == "c" and self.report.kind != "symmetric"

    def condition(self) -> float:
        """An estimate of ‖A‖₁‖A⁻¹‖₁ from below, at the price of a few solves."""
        return self._native.condition(self._stream())

    def error_bound(self, B: Array, X: Array, trans: str = "N") -> Array:
        """For each column, an estimated bound on ‖x − A⁻¹b‖∞ / ‖x‖∞; a float for one vector.

        >>> f = sunder.factor(A)
        >>> f.error_bound(b, f.solve(b)) < 1e-13
        True
        """
        b = columns(B, "B", self.shape[0], self.dtype)
        x = columns(X, "X", self.shape[0], self.dtype, b.split)
        b = columns(b.array, "B", self.shape[0], self.dtype, x.split)
        bounds = self._native.error_bound(b.view, x.view, self._stream(b, x), checked_trans(trans))
        if x.split:
            bounds = bounds[::2] + bounds[1::2]
        return bounds.item() if x.array.ndim == 1 else like(X, x.space.from_host(bounds))

    def save(self, path: Path) -> None:
        """Writes a file for `load`. One that is there already is replaced whole or not at all."""
        with writing(path) as name:
            self._native.save(name, self._stream())

    def __reduce__(self) -> tuple[Any, ...]:
        from ._saving import from_bytes

        return from_bytes, (self._native.to_bytes(self._stream()),)

    def __copy__(self) -> Factor:
        """An independent factor on the same device, which shares the analysis."""
        options = native_options(self.analysis._options) | {"device": self.report.device}
        native = _core.from_bytes(self._native.to_bytes(self._stream()), options)
        assert isinstance(native, _core.Factor)
        return Factor(self.analysis, native, self._streams)

    def __deepcopy__(self, memo: object) -> Factor:
        return self.__copy__()

    def plot(self) -> Figure:
        """Draws the matrix, its factor and the tree of fronts. It needs matplotlib."""
        from .plot import plot_factor

        return plot_factor(self)

    def __repr__(self) -> str:
        report = self.report
        return (
            f"<sunder.Factor: {report.n} x {report.n} {self.dtype}, {report.kind}, {report.device}>"
        )

    def _repr_html_(self) -> str:
        return self.report._repr_html_()
