"""Solves -Δu = f on the unit cube with scikit-fem's elements and Sunder's solver.

The exact solution is known, so each mesh reports its error. Halving the quadratic elements
divides it by about eight.

    pip install scikit-fem
    python examples/poisson.py
"""

from typing import Any

import numpy as np
import skfem
import sunder
from skfem.models import laplace


def exact(x: Any) -> Any:
    return np.sin(np.pi * x).prod(axis=0)


def l2_error(cells: int) -> tuple[int, float]:
    """The unknowns and the error on a mesh with this many cells along each edge."""
    ticks = np.linspace(0, 1, cells + 1)
    basis = skfem.Basis(skfem.MeshTet.init_tensor(ticks, ticks, ticks), skfem.ElementTetP2())
    stiffness = laplace.assemble(basis)
    load = skfem.LinearForm(lambda v, w: 3 * np.pi**2 * exact(w.x) * v).assemble(basis)

    # `solver` is all that Sunder changes.
    u = skfem.solve(*skfem.condense(stiffness, load, D=basis.get_dofs()), solver=sunder.solve)

    squared = skfem.Functional(lambda w: (w.u - exact(w.x)) ** 2).assemble(basis, u=u)
    return basis.N, float(np.sqrt(squared))


if __name__ == "__main__":
    print("unknowns  L2 error")
    for cells in (3, 6, 12):
        unknowns, error = l2_error(cells)
        print(f"{unknowns:8}  {error:.2e}")
