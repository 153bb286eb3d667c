"""The members of a batch: their arrays joined into one, and what each has to say."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgWarning

from ._dense import Dense, vector
from ._errors import warn
from ._spaces import NUMPY, Array, DType, Space

Result = TypeVar("Result")
Status: TypeAlias = list[tuple[int, Exception | None, list[str]]]
"""The number, the error and the warnings of each member that has either."""

_MOST_NAMED = 10


class BatchStatus(NamedTuple):
    """For each member: whether it succeeded, its exception or None, and its warnings."""

    ok: NDArray[np.bool_]
    errors: list[Exception | None]
    warnings: list[tuple[str, ...]]


def make_info(status: Status, members: int) -> BatchStatus:
    info = BatchStatus(np.ones(members, bool), [None] * members, [()] * members)
    for m, error, warnings in status:
        info.ok[m], info.errors[m], info.warnings[m] = error is None, error, tuple(warnings)
    return info


def _warn_about(said: Sequence[tuple[int, object]], what: str) -> None:
    if not said:
        return
    first, cause = said[0]
    if len(said) == 1:
        warn([f"member {first} {what}: {cause}"], LinAlgWarning)
        return
    named = ", ".join(str(member) for member, _ in said[:_MOST_NAMED])
    more = f" and {len(said) - _MOST_NAMED} more" if len(said) > _MOST_NAMED else ""
    warn([f"members {named}{more} {what}; member {first}: {cause}"], LinAlgWarning)


def warn_of_failures(status: Status) -> None:
    _warn_about([(m, error) for m, error, _ in status if error], "failed, so solutions are NaN")


def warn_of_doubts(status: Status) -> None:
    _warn_about([(m, said[0]) for m, error, said in status if said and not error], "may be inexact")


def for_each(work: Callable[..., Result], *sequences: Iterable[Any]) -> list[Result]:
    """Like `map`, with the member's number in the errors of bad input."""
    results: list[Result] = []
    try:
        for arguments in zip(*sequences, strict=True):
            results.append(work(*arguments))
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"member {len(results)} of the batch: {error}") from None
    return results


def _common(parts: Sequence[Dense], dtype: DType) -> tuple[Space, DType]:
    """The first part's space, and a type that holds all the parts and `dtype`."""
    return parts[0].space if parts else NUMPY, np.result_type(dtype, *{p.dtype for p in parts})


def joined_values(parts: Sequence[Dense], dtype: DType) -> Dense:
    space, dtype = _common(parts, dtype)
    arrays = [space.converted(part.space, part.array, dtype) for part in parts]
    with space.current():
        return vector(space, space.module.concatenate(arrays or [np.empty(0, dtype)]), dtype)


class JoinedColumns:
    """A new `array` of the members' rows in turn. Zeros fill the columns that a member lacks."""

    def __init__(self, parts: Sequence[Dense], dtype: DType) -> None:
        space, dtype = _common(parts, dtype)
        self._parts, self._space = parts, space
        self._starts = list(accumulate((len(part.array) for part in parts), initial=0))
        arrays = [space.converted(part.space, part.array, dtype) for part in parts]
        self._alike = len({tuple(array.shape[1:]) for array in arrays}) == 1
        with space.current():
            if self._alike:
                self.array = space.module.concatenate(arrays)
                return
            width = max(((*array.shape, 1)[1] for array in arrays), default=0)
            self.array = space.empty((self._starts[-1], width), dtype)
            self.array[...] = 0
            for member, array in enumerate(arrays):
                self._share(self.array, member)[...] = array

    def _share(self, whole: Array, member: int) -> Array:
        rows = whole[self._starts[member] : self._starts[member + 1]]
        if self._alike:
            return rows
        given = self._parts[member].array
        return rows[:, 0] if given.ndim == 1 else rows[:, : given.shape[1]]

    def split(self, whole: Array) -> list[Array]:
        """Each member's share of an array like `array`, in the space and type of its own part."""
        shares = []
        for member, part in enumerate(self._parts):
            share = self._share(whole, member)
            share = share if part.dtype == self._space.dtype(whole) else share.real
            shares.append(part.space.converted(self._space, share, part.dtype))
        return shares
