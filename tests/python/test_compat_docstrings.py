"""The examples in the docstrings and the manuals of the compatibility layers run."""

import doctest
from pathlib import Path

import pytest
from sunder.compat import cholmod, scipy


@pytest.mark.parametrize("module", [cholmod, cholmod._v04, cholmod._v05, scipy])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.parametrize("page", ["from-cholmod.md", "from-scipy.md"])
def test_manuals(page):
    path = Path(__file__).parents[2] / "docs" / page
    failed, attempted = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert attempted and not failed
