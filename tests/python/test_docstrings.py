"""The examples of the docstrings and of the manual run."""

import doctest
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
import sunder


@pytest.mark.parametrize("module", [sunder, sunder._analysis, sunder._factor, sunder._report])
def test_docstrings(module):
    A = sp.csr_array([[2.0, -1, 0], [-1, 2, -1], [0, -1, 2]])
    names = {"np": np, "sp": sp, "sunder": sunder, "A": A, "b": np.array([1.0, 0, 1])}
    failed, attempted = doctest.testmod(module, globs=names)
    assert attempted and not failed


def test_manual():
    manual = Path(__file__).parents[2] / "docs" / "python.md"
    failed, attempted = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert attempted and not failed
