"""The examples in the docstrings of the compatibility layers run."""

import doctest

import pytest
from sunder.compat import cholmod, scipy


@pytest.mark.parametrize("module", [cholmod, cholmod._v04, cholmod._v05, scipy])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
