"""The keyword options. The extension module reads them, and refuses those it does not know."""

from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._spaces import Array, adopt

Switch = bool | Literal["auto", "on", "off"]


class Options(TypedDict, total=False):
    """The options of `analyze`, `factor` and `solve`. The first value of each is its default.

    kind: "auto" chooses at every factorization: Cholesky where it works, else LDL, else LU.
    triangle: the part of the matrix that is read.
    device: "auto", "cpu", "cuda" or "cuda:N".
    precision: of the factor; "mixed" refines a single factor to double's accuracy.
    ordering: "auto", "nd", "amd", "band", "natural", or the rows in their order of elimination.
    pivot_threshold: 0.01; from 0, which keeps the diagonal, to 1, which is partial pivoting.
    tolerance: a solve fails above this backward error.
    static_pivot, pivot_signs: the size and the signs to which small pivots are raised.
    zero_pivot_tolerance: a pivot of the equilibrated matrix that is this small is zero.
    check: under "deferred", calls on GPU arrays only enqueue work, and `Factor.check` raises.
    allow_singular: factor a singular matrix too, for its rank, null space and consistent systems.
    threads, memory_limit: the most host threads, and the most bytes of a factor.
    reuse, right_hand_sides: the expected use, which guides the choice of device and ordering.
    progress: show a bar during each analysis and factorization.
    """

    kind: Literal["auto", "spd", "symmetric", "hermitian", "general"]
    triangle: Literal["full", "lower", "upper"]
    device: str
    precision: Literal["input", "double", "single", "mixed"]
    ordering: str | Array
    pivot_threshold: float
    equilibrate: Switch
    matching: Switch
    refine: Switch
    tolerance: float | None
    max_refinement_steps: int
    static_pivot: float | None
    pivot_signs: Array | None
    zero_pivot_tolerance: float | None
    check: Literal["now", "deferred"]
    allow_singular: bool
    threads: int | None
    memory_limit: int | None
    reuse: Literal["many", "once"]
    right_hand_sides: int
    progress: bool


def _integers(given: Array, name: str, dtype: type[np.integer[Any]]) -> NDArray[Any]:
    space, array = adopt(given)
    values = space.to_host(array)
    if values.ndim != 1 or values.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a one-dimensional array of integers")
    with np.errstate(invalid="ignore"):
        integers = values.astype(dtype)
    if (wrong := values[integers != values]).size:
        raise ValueError(f"{name} holds {wrong[0]}, which is out of range or not an integer")
    return integers


def native_options(options: Options) -> dict[str, Any]:
    """The options as the extension module takes them."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f'unknown option "{min(unknown)}"; help(sunder.Options) lists them')
    native: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if not isinstance(native.get("ordering", ""), str):
        native["permutation"] = _integers(native["ordering"], "ordering", np.int64)
        native["ordering"] = "given"
    if "pivot_signs" in native:
        native["pivot_signs"] = _integers(native["pivot_signs"], "pivot_signs", np.int8)
    return native
