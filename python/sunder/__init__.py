"""Sunder, a sparse direct solver for the CPU and the GPU.

>>> import numpy as np, scipy.sparse as sp, sunder
>>> A = sp.csr_array([[2.0, -1, 0], [-1, 2, -1], [0, -1, 2]])
>>> sunder.solve(A, np.array([1.0, 0, 1]))
array([1., 1., 1.])
>>> sunder.factor(A).report.kind
'spd'
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._analysis import Analysis, Fronts, analyze, factor, solve
from ._batch import Batch, factor_batch
from ._core import __version__, cuda_device_count
from ._errors import (
    AccuracyError,
    NotPositiveDefiniteError,
    NumericalError,
    ResourceError,
    SingularMatrixError,
)
from ._factor import Factor
from ._members import BatchStatus
from ._options import Options
from ._report import Inertia, Report, SolveReport
from ._saving import load
from ._schur import Schur, schur

if _TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        """`sunder.torch`, and with it PyTorch, is imported at its first use."""
        if name == "torch":
            return _import_module("sunder.torch")
        raise AttributeError(f"module 'sunder' has no attribute {name!r}")


__all__ = [
    "AccuracyError",
    "Analysis",
    "Batch",
    "BatchStatus",
    "Factor",
    "Fronts",
    "Inertia",
    "NotPositiveDefiniteError",
    "NumericalError",
    "Options",
    "Report",
    "ResourceError",
    "Schur",
    "SingularMatrixError",
    "SolveReport",
    "__version__",
    "analyze",
    "cuda_device_count",
    "factor",
    "factor_batch",
    "load",
    "schur",
    "solve",
]
