"""Pictures of a factorization. This module needs matplotlib."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogFormatter, MaxNLocator
from numpy.typing import NDArray

import sunder

__all__ = ["plot_factor"]

Indices = NDArray[np.int64]
Image = NDArray[np.bool_]

# The most cells along a pattern. A panel has more pixels than this, so no cell is lost.
_CELLS = 280
# A factor with more entries, or one that is not SciPy's, is drawn from its fronts and not copied.
_COPIED_ENTRIES = 2_000_000
# The most strips across the tree. Subtrees that lie inside one are too narrow to see.
_STRIPS = 1000


def plot_factor(factor: sunder.Factor) -> Figure:
    """Draws the pattern of the matrix, that of its factor in pivot order, and the tree of fronts.

    A cell of a pattern is filled if it holds any entry. In the tree, a front is as tall as its
    pivots and spans those of its subtree, below its parent. Its colour gives its rows.

    >>> from scipy.sparse import csr_array
    >>> A = csr_array([[2.0, 1.0], [1.0, 2.0]])
    >>> [axes.get_title() for axes in plot_factor(sunder.factor(A)).axes[:3]]
    ['Matrix: 4 entries', 'L: 3 entries', 'Tree of fronts: 1']
    """
    n, fronts = factor.shape[0], factor.analysis.fronts
    if n == 0:
        raise ValueError("the matrix has no rows, so there is nothing to draw")
    first, end = _subtrees(fronts)
    patterns = list(_patterns(factor, first, end))

    count = len(patterns) + 1
    figure = plt.figure(figsize=(4 * count + 1, 4.3), layout="constrained")
    panels = figure.subplots(1, count, squeeze=False)[0]
    for axes, (image, labels) in zip(panels[:-1], patterns, strict=True):
        _draw_pattern(axes, image, n)
        axes.set(**labels)
    _draw_tree(panels[-1], fronts, first, end)
    for axes in panels:
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, integer=True))
            axis.set_major_formatter(EngFormatter(sep=""))
    return figure


def _patterns(
    factor: sunder.Factor, first: Indices, end: Indices
) -> Iterator[tuple[Image, dict[str, str]]]:
    """The cells and the labels of the matrix, and then those of the factor."""
    report, row_order = factor.report, factor.row_order
    n, is_lu = report.n, report.kind == "general"
    entries = factor.analysis.pattern
    image = _raster(entries.row, entries.col, n)
    labels = {"title": f"Matrix: {report.nnz:,} entries", "xlabel": "column", "ylabel": "row"}
    yield image if is_lu else image | image.T, labels

    name = "L and U" if is_lu else "L"
    labels = {"title": f"{name}: {report.factor_entries:,} entries", "xlabel": "pivot"}
    if report.factor_entries <= _COPIED_ENTRIES and isinstance(row_order, np.ndarray):
        parts = (abs(factor.L) + abs(factor.U) if is_lu else factor.L).tocoo()
        yield _raster(parts.row, parts.col, n), labels
    else:
        rows = np.argsort(row_order.tolist())[entries.row]
        columns = np.argsort(factor.column_order.tolist())[entries.col]
        image = _outline(np.maximum(rows, columns), np.minimum(rows, columns), first, end)
        yield image | image.T if is_lu else image, labels


def _raster(rows: Indices, columns: Indices, n: int) -> Image:
    cells = min(n, _CELLS)
    image = np.zeros((cells, cells), bool)
    image[rows.astype(np.int64) * cells // n, columns.astype(np.int64) * cells // n] = True
    return image


def _subtrees(fronts: sunder.Fronts) -> tuple[Indices, Indices]:
    """The range of pivots of each front's subtree, which ends with the front's own."""
    end = np.cumsum(fronts.pivots)
    first = (end - fronts.pivots).tolist()
    for front, parent in enumerate(fronts.parent.tolist()):
        if parent >= 0:
            first[parent] = min(first[parent], first[front])
    return np.array(first), end


def _outline(rows: Indices, columns: Indices, first: Indices, end: Indices) -> Image:
    """The cells that the planned fronts fill, from the lower triangle in pivot order.

    A front has a row if the matrix has an entry in that row and in a column of the front's
    subtree. The subtrees of the fronts in one column of cells make up one range of columns.
    """
    n = int(end[-1])
    cells = min(n, _CELLS)
    edges = -(-np.arange(cells + 1) * n // cells)
    lowest = np.minimum.reduceat(np.repeat(first, np.diff(end, prepend=0)), edges[:-1])
    keys = np.sort(rows * cells // n * n + columns)
    starts = n * np.arange(cells)[:, None]
    found = keys.searchsorted(starts + edges[1:]) > keys.searchsorted(starts + lowest)
    return np.tril(found) | np.eye(cells, dtype=bool)


def _draw_pattern(axes: Axes, image: Image, n: int) -> None:
    colours = ListedColormap(["white", "#27496d"])
    extent = (-0.5, n - 0.5, n - 0.5, -0.5)
    axes.imshow(image, cmap=colours, vmin=0, vmax=1, extent=extent, interpolation="nearest")
    axes.spines[:].set_position(("outward", 2))  # The last separator lies along the edge.


def _draw_tree(axes: Axes, fronts: sunder.Fronts, first: Indices, end: Indices) -> None:
    n = int(end[-1])
    strips = min(n, _STRIPS)
    left, right = (pivot * strips // n * n / strips - 0.5 for pivot in (first, end))
    shown = np.flatnonzero(left < right)
    depth = np.zeros(len(end) + 1, np.int64)  # The last is that of a root's parent, -1.
    for front in shown[::-1]:
        depth[front] = depth[fronts.parent[front]] + fronts.pivots[front]
    left, right = left[shown], right[shown]
    top, bottom = depth[fronts.parent[shown]], depth[shown]
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    rows = (fronts.pivots + fronts.border)[shown]
    # White edges would hide the fronts that are hardly larger than an edge.
    roomy = (right - left > n / 100) & (bottom - top > depth.max() / 100)
    tree = PolyCollection(
        list(corners.transpose(2, 0, 1)),
        array=rows,
        norm=LogNorm(rows.min(), max(rows.max(), 2 * rows.min())),
        edgecolors="white",
        linewidths=0.6 * roomy,
        antialiaseds=False,
    )
    axes.add_collection(tree)
    axes.set(xlim=(-0.5, n - 0.5), ylim=(depth.max(), 0), box_aspect=1)
    axes.set(title=f"Tree of fronts: {len(end):,}", xlabel="pivot", ylabel="pivots from the root")
    bar = axes.figure.colorbar(tree, ax=axes, label="rows of the front", format=LogFormatter())
    bar.ax.yaxis.set_minor_formatter(LogFormatter())
