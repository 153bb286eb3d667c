"""Sunder under the names of other packages: `cholmod` for scikit-sparse, and `scipy`."""
