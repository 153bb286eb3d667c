"""`sksparse.cholmod`, run by Sunder: the calls of scikit-sparse 0.4, and the factors of 0.5.

Keywords that scikit-sparse lacks are Sunder's options, such as `device` or `threads`.

>>> from scipy.sparse import csc_array
>>> factor = cholesky(csc_array([[4.0, 2.0], [2.0, 5.0]]))
>>> factor([8.0, 12.0])
array([1., 2.])
"""

from sunder.compat.cholmod._errors import (
    CholmodError,
    CholmodGpuProblemError,
    CholmodInvalidError,
    CholmodInvalidInputError,
    CholmodNotInstalledError,
    CholmodNotPositiveDefiniteError,
    CholmodOutOfMemoryError,
    CholmodOverflowError,
    CholmodSmallDiagonalWarning,
    CholmodTooLargeError,
    CholmodTypeConversionWarning,
    CholmodWarning,
)
from sunder.compat.cholmod._v04 import Factor, analyze, analyze_AAt, cholesky, cholesky_AAt
from sunder.compat.cholmod._v05 import CholeskyFactor, cho_factor, ldl_factor

__all__ = [
    "CholeskyFactor",
    "CholmodError",
    "CholmodGpuProblemError",
    "CholmodInvalidError",
    "CholmodInvalidInputError",
    "CholmodNotInstalledError",
    "CholmodNotPositiveDefiniteError",
    "CholmodOutOfMemoryError",
    "CholmodOverflowError",
    "CholmodSmallDiagonalWarning",
    "CholmodTooLargeError",
    "CholmodTypeConversionWarning",
    "CholmodWarning",
    "Factor",
    "analyze",
    "analyze_AAt",
    "cho_factor",
    "cholesky",
    "cholesky_AAt",
    "ldl_factor",
]
