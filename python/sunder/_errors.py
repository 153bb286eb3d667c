"""Sunder's exceptions and warnings. The extension module raises the exceptions."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType

from numpy.linalg import LinAlgError

from ._report import Inertia


class NumericalError(LinAlgError):
    """The input is well formed, but the mathematics fails."""


class NotPositiveDefiniteError(NumericalError):
    """Under kind="spd", the first `pivot` that is not positive stands in this `row`."""

    row: int
    pivot: float


class SingularMatrixError(NumericalError):
    """A pivot is zero. `inertia` is None unless the matrix is real symmetric or Hermitian."""

    rank: int
    inertia: Inertia | None


class AccuracyError(NumericalError):
    """A factor or a solution overflowed, or a solution missed the tolerance."""


class ResourceError(RuntimeError):
    """A GPU, its driver or cuBLAS is missing."""


def warn(messages: Iterable[str], category: type[Warning]) -> None:
    """Issues each message as a warning about the first caller outside this package."""
    for message in messages:
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__name__", "").startswith("sunder."):
            level, frame = level + 1, frame.f_back
        warnings.warn(message, category, stacklevel=level)
