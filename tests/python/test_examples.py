"""The Python examples run, and their results are right."""

import json
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_notebook_recovers_the_field_and_draws_from_it():
    plt.switch_backend("agg")
    notebook = json.loads((EXAMPLES / "gaussian_field.ipynb").read_text(encoding="utf-8"))
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            assert not cell["outputs"]
            exec("".join(cell["source"]), names)
    plt.close("all")

    fitted = names["kappa"], names["tau"]
    # About four standard errors each, so that any ordering's sample passes.
    assert names["kappa"] == pytest.approx(names["true_kappa"], rel=0.3)
    assert names["tau"] == pytest.approx(names["true_tau"], rel=0.07)
    assert_allclose(fitted, names["fits"]["scikit-sparse"], rtol=1e-4)
    assert_allclose(fitted, names["fits"]["sunder.compat"], rtol=1e-4)
    # For a true sample, xᵀQx is χ² with n degrees of freedom.
    samples, n = names["samples"], names["n"]
    energies = (samples * (names["precision"](*fitted) @ samples)).sum(axis=0)
    assert_allclose(energies, n, atol=4 * np.sqrt(2 * n))
    assert sum(len(axes.images) for axes in names["figure"].axes) == 4


def test_the_finite_elements_converge_at_their_order(capsys):
    runpy.run_path(str(EXAMPLES / "poisson.py"), run_name="__main__")
    errors = np.loadtxt(capsys.readouterr().out.splitlines(), skiprows=1)[:, 1]
    assert_allclose(np.log2(errors[:-1] / errors[1:]), [3, 3], atol=0.25)
    assert errors[-1] < 3e-4
