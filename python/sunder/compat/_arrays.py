"""What the compatibility layers do alike to the arrays of SciPy, NumPy and CuPy."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import scipy.sparse

# The most elements of a sparse right-hand side that are dense at one time.
SLAB = 2**22


def is_cupy(array: Any) -> bool:
    return type(array).__module__.startswith("cupy")


def dense_module(array: Any) -> Any:
    return import_module("cupy") if is_cupy(array) else np


def sparse_module(array: Any) -> Any:
    return import_module("cupyx.scipy.sparse") if is_cupy(array) else scipy.sparse


def is_sparse(array: Any) -> bool:
    return bool(sparse_module(array).issparse(array))


def as_csc(matrix: Any) -> Any:
    """The matrix in compressed columns, where it lives. It may share the matrix's memory."""
    if is_cupy(matrix):
        return sparse_module(matrix).csc_matrix(matrix)
    return scipy.sparse.csc_array(matrix)


def floating(*dtypes: Any) -> Any:
    """The type in which arrays of these types are solved. Integers count as doubles."""
    common = np.result_type(*dtypes)
    return np.promote_types(common, np.float32 if common.kind in "fc" else np.float64)


def beside(array: Any, other: Any) -> Any:
    """A dense array, in the memory where `other` is."""
    if is_cupy(array) and not is_cupy(other):
        return array.get()
    return dense_module(other).asarray(array)


def apply(operator: Callable[[Any], Any], b: Any, n: int, dtype: Any) -> Any:
    """Applies a square operator on dense arrays to a dense or sparse b, converted to `dtype`.

    A complex b stays complex. A sparse matrix gives compressed columns, and a vector coordinates.
    """
    if not is_sparse(b):
        b = dense_module(b).asarray(b)
    if b.ndim not in (1, 2) or b.shape[0] != n:
        raise ValueError(f"b has the shape {b.shape}, but the matrix needs ({n},) or ({n}, k)")
    if b.dtype != dtype:
        b = b.astype(floating(dtype, np.complex64) if b.dtype.kind == "c" else dtype)
    if not is_sparse(b):
        return operator(b)
    if b.ndim == 1:
        return scipy.sparse.coo_array(operator(b.toarray()))
    b = as_csc(b)
    width = max(1, SLAB // max(1, n))
    slabs = (b[:, first : first + width] for first in range(0, max(1, b.shape[1]), width))
    return sparse_module(b).hstack([as_csc(operator(s.toarray())) for s in slabs], format="csc")
