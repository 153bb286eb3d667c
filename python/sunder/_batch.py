"""Many independent systems, factored and solved as one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._dense import Dense, OnStream, Output, columns
from ._errors import warn
from ._known import KnownPattern, as_values
from ._members import (
    BatchStatus,
    JoinedColumns,
    Status,
    for_each,
    joined_values,
    make_info,
    warn_of_doubts,
    warn_of_failures,
)
from ._options import (
    Options,
    checked_trans,
    expects_small_pivots,
    native_options,
    refuse_ranks,
    shows_progress,
)
from ._progress import with_bar
from ._report import Report, make_report
from ._spaces import Array, DType, adopt, is_sparse, like
from ._sparse import Matrix, take_apart

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Batch(OnStream):
    """The factors of many matrices, which `factor_batch` makes.

    A member whose numbers fail spoils no other, and raises nothing: its solutions are NaN, and a
    `LinAlgWarning` names it. Threads may solve at once, and `refactor` waits for them.
    """

    dtype: DType

    def __init__(
        self, patterns: list[KnownPattern], members: int, values: Dense, options: Options
    ) -> None:
        """There is one pattern for each member, or one for all."""
        self.dtype, self._options, self._streams = values.dtype, options, values.space
        self._patterns = patterns * members if len(patterns) == 1 else patterns
        self._sizes = {known.pattern.n for known in patterns}
        self._entries = {known.pattern.entries for known in patterns}
        self._progress = shows_progress(options)
        self._native = with_bar(_core.Batch, "factor", self._progress)(
            [known.pattern.native() for known in patterns],
            members,
            values.view,
            self.dtype.char,
            native_options(options),
            self._stream(),
        )
        warn(self._native.warnings(), RuntimeWarning)
        self._take_status()

    def _take_status(self) -> None:
        status = self._native.status()
        self._info = make_info(status, len(self))
        warn_of_failures(status)
        if not expects_small_pivots(self._options):
            warn_of_doubts(status)

    def __len__(self) -> int:
        return len(self._patterns)

    @property
    def ok(self) -> NDArray[np.bool_]:
        """For each member, whether its last factorization succeeded."""
        return self._info.ok

    @property
    def errors(self) -> list[Exception | None]:
        """For each member, None or the exception that `sunder.factor` would have raised."""
        return self._info.errors

    @property
    def warnings(self) -> list[tuple[str, ...]]:
        """For each member, the warnings of its last factorization."""
        return self._info.warnings

    @property
    def report(self) -> Report:
        """The sizes, flops, memory and seconds of all members together."""
        return make_report(self._native.report())

    def _listed(self, given: Iterable[Any], name: str) -> list[Any]:
        items = _listed(given, name)
        if len(items) != len(self):
            raise ValueError(
                f"{name} has {len(items)} items, but the batch has {len(self)} members"
            )
        return items

    def refactor(self, values: Array | Iterable[Matrix | Array]) -> None:
        """Factors new values in place: an array of shape (members, nnz), or a sequence.

        That has for each member a matrix with its pattern, or an array of its values.

        >>> batch = sunder.factor_batch([A, A])
        >>> batch.refactor([2 * A, 4 * A.data])
        >>> batch.solve([b, b])
        [array([0.5, 0.5, 0.5]), array([0.25, 0.25, 0.25])]
        """
        if _is_array(values):
            members, joined = _stacked_values(values, self._entries, self.dtype)
            if members != len(self):
                raise ValueError(
                    f"values has {members} rows, but the batch has {len(self)} members"
                )
        else:
            given = self._listed(values, "values")
            parts = for_each(lambda known, A: known.values(A, self.dtype), self._patterns, given)
            joined = joined_values(parts, self.dtype)
        with_bar(self._native.refactor, "factor", self._progress)(joined.view, self._stream(joined))
        self._take_status()

    @overload
    def solve(
        self, right_hand_sides: Array, trans: str = "N", *, return_info: Literal[False] = False
    ) -> Any: ...
    @overload
    def solve(
        self, right_hand_sides: Array, trans: str = "N", *, return_info: Literal[True]
    ) -> tuple[Any, BatchStatus]: ...
    def solve(self, right_hand_sides: Array, trans: str = "N", *, return_info: bool = False) -> Any:
        """Solves with each member, as `Factor.solve` does. `return_info` adds a `BatchStatus`.

        An array of shape (members, n) or (members, n, k) gives one of that shape. A sequence with
        an array for each member, of any numbers of columns, gives a list.

        >>> sunder.factor_batch([A, 2 * A]).solve(np.stack([b, b]))
        array([[1. , 1. , 1. ],
               [0.5, 0.5, 0.5]])
        """
        solve = self._solve_stacked if _is_array(right_hand_sides) else self._solve_listed
        solutions, status = solve(right_hand_sides, checked_trans(trans))
        warn_of_failures(status)
        warn_of_doubts(status)
        return (solutions, make_info(status, len(self))) if return_info else solutions

    def _solve_stacked(self, given: Array, trans: str) -> tuple[Array, Status]:
        space, array = adopt(given)
        shape = tuple(array.shape)
        if len(self._sizes) > 1:
            raise ValueError("the members differ in size; give a list of right-hand sides")
        n = min(self._sizes, default=0)
        if len(shape) > 3 or shape[:2] != (len(self), n):
            raise ValueError(
                f"right_hand_sides has shape {shape}, but the batch needs ({len(self)}, {n}) "
                f"or ({len(self)}, {n}, k)"
            )
        with space.current():
            x, status = self._solve_joined(array.reshape((len(self) * n, *shape[2:])), trans)
            return like(given, x.reshape(shape)), status

    def _solve_listed(self, given: Array, trans: str) -> tuple[list[Array], Status]:
        given = self._listed(given, "right_hand_sides")
        parts = for_each(
            lambda known, b: columns(b, "b", known.pattern.n, self.dtype), self._patterns, given
        )
        joined = JoinedColumns(parts, self.dtype)
        x, status = self._solve_joined(joined.array, trans, out=joined.array)
        return list(map(like, given, joined.split(x))), status

    def _solve_joined(self, rows: Array, trans: str, out: Array = None) -> tuple[Array, Status]:
        b = columns(rows, "right_hand_sides", len(rows), self.dtype)
        x = Output(b, out)
        status = self._native.solve(b.view, x.written.view, self._stream(b), trans)
        return x.result(rows), status

    def __repr__(self) -> str:
        failed = len(self) - np.count_nonzero(self.ok)
        return f"<sunder.Batch: {len(self)} members, {failed} failed, {self.dtype}>"


def _is_array(given: object) -> bool:
    return hasattr(given, "__dlpack__") and not is_sparse(given)


def _listed(given: Iterable[Any], name: str) -> list[Any]:
    if is_sparse(given) or not isinstance(given, Iterable):
        raise TypeError(
            f"{name} is one {type(given).__name__}, but must have an item for each member"
        )
    return list(given)


def _stacked_values(given: Array, entries: set[int], scalar: DType | None) -> tuple[int, Dense]:
    """The rows of an array of values, and all of them as one vector."""
    space, values = adopt(given)
    if len(entries) > 1:
        raise ValueError("the members differ in their numbers of entries; give a list of values")
    nnz = min(entries, default=0)
    if values.ndim != 2 or values.shape[1] != nnz:
        raise ValueError(f"values has shape {tuple(values.shape)}, but must be (members, {nnz})")
    with space.current():
        return len(values), as_values(space, values.reshape((len(values) * nnz,)), scalar, "values")


def factor_batch(
    matrices: Iterable[Matrix] | Matrix, *, values: Array = None, **options: Unpack[Options]
) -> Batch:
    """Factors a sequence of square sparse matrices, of any sizes and patterns. See `Options`.

    With `values` of shape (members, nnz), `matrices` is one matrix, which gives all their pattern.

    >>> batch = sunder.factor_batch(A, values=np.outer([1, 2, 4], A.data))
    >>> len(batch), batch.ok
    (3, array([ True,  True,  True]))
    """
    refuse_ranks(options, "factor_batch")
    if values is not None:
        if not is_sparse(matrices):
            raise TypeError("with values=, give one matrix, sparse, as the pattern of all members")
        pattern, _ = take_apart(matrices)
        members, joined = _stacked_values(values, {pattern.entries}, None)
        return Batch([KnownPattern(pattern.copy())], members, joined, options)
    if is_sparse(matrices):
        raise TypeError("give a sequence of matrices, or this one with values=")
    patterns: list[KnownPattern] = []

    def take(A: Matrix) -> Dense:
        pattern, stored = take_apart(A)
        again = patterns and patterns[-1].matches(pattern)
        patterns.append(patterns[-1] if again else KnownPattern(pattern.copy()))
        return as_values(pattern.space, stored)

    parts = for_each(take, _listed(matrices, "matrices"))
    joined = joined_values(parts, parts[0].dtype if parts else np.dtype(float))
    return Batch(patterns, len(patterns), joined, options)
