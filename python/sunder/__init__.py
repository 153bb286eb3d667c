"""Sunder, a sparse direct solver for the CPU and the GPU.

>>> import numpy as np, scipy.sparse as sp, sunder
>>> A = sp.csr_array([[2.0, -1, 0], [-1, 2, -1], [0, -1, 2]])
>>> sunder.solve(A, np.array([1.0, 0, 1]))
array([1., 1., 1.])
>>> sunder.factor(A).report.kind
'spd'
"""

from ._analysis import Analysis, Fronts, analyze, factor, solve
from ._core import __version__, cuda_device_count
from ._errors import (
    AccuracyError,
    NotPositiveDefiniteError,
    NumericalError,
    ResourceError,
    SingularMatrixError,
)
from ._factor import Factor
from ._options import Options
from ._report import Inertia, Report, SolveInfo

__all__ = [
    "AccuracyError",
    "Analysis",
    "Factor",
    "Fronts",
    "Inertia",
    "NotPositiveDefiniteError",
    "NumericalError",
    "Options",
    "Report",
    "ResourceError",
    "SingularMatrixError",
    "SolveInfo",
    "__version__",
    "analyze",
    "cuda_device_count",
    "factor",
    "solve",
]
