"""What an analysis, a factorization and a solve say about themselves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple


class Inertia(NamedTuple):
    """How many eigenvalues have each sign."""

    positive: int
    negative: int
    zero: int


def _shown(value: object) -> str:
    if isinstance(value, Inertia):
        value = value._asdict()
    if isinstance(value, Mapping):
        return ", ".join(f"{k} {_shown(v)}" for k, v in value.items() if v is not None)
    if isinstance(value, list):
        return "; ".join(map(_shown, value))
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float | complex) else str(value)


class _Record(Mapping[str, Any]):
    """Fields that are attributes and keys. It shows as a table of those that apply."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def _rows(self) -> list[tuple[str, str]]:
        return [(name, _shown(value)) for name, value in self.items() if value not in (None, [])]

    def __repr__(self) -> str:
        width = max(map(len, self))
        return "\n".join(f"{name:{width}}  {text}" for name, text in self._rows())

    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        rows = (f"<tr><th {left}>{k}</th><td {left}>{escape(v)}</td></tr>" for k, v in self._rows())
        return f"<table>{''.join(rows)}</table>"


@dataclass(frozen=True, repr=False)
class Tree(_Record):
    """The fronts: their number, the most from a leaf to a root, and the rows of the largest."""

    fronts: int
    height: int
    largest_front: int


@dataclass(frozen=True, repr=False)
class Owner(_Record):
    """One card's or one rank's part of a factor, as planned. Another rank's bytes are None."""

    subtree_flops: float
    shared_flops: float
    peak_bytes: int | None


@dataclass(frozen=True, repr=False)
class Sharing(_Record):
    """The block columns of the fronts that owners share, and what a factorization broadcasts."""

    block_columns: int
    broadcast_bytes: int
    owners: list[Owner]


@dataclass(frozen=True, repr=False)
class Seconds(_Record):
    """How long the analysis and the last factorization took."""

    analyze: float | None
    factor: float | None


@dataclass(frozen=True, repr=False)
class Report(_Record):
    """The report of an analysis or a factor. A field that does not apply is None.

    `factor_entries` and `flops` leave out the zeros that merged fronts add. `logdet` is
    log |det A|, and `sign` is det A / |det A|. `least_bytes` is the least `memory_limit` that will
    do, and `spilled_bytes` what a factor that is too large for its GPU holds on the host.

    >>> report = sunder.factor(A).report
    >>> report.n, report["nnz"], report.inertia
    (3, 7, Inertia(positive=3, negative=0, zero=0))
    """

    n: int
    nnz: int
    kind: str
    device: str
    precision: str
    ordering: str
    factor_entries: int
    flops: float
    peak_bytes: int
    least_bytes: int
    spilled_bytes: int
    tree: Tree
    sharing: Sharing | None
    delayed_pivots: int | None
    perturbed_pivots: int | None
    inertia: Inertia | None
    rank: int | None
    logdet: float | None
    sign: float | complex | None
    warnings: list[str]
    seconds: Seconds


@dataclass(frozen=True, repr=False)
class SolveReport(_Record):
    """The report of a solve. The errors are those of the worst column, with r = b − Ax.

    `backward_error` is ‖r‖∞ / (‖A‖∞‖x‖∞ + ‖b‖∞), `componentwise_error` is
    max |rᵢ| / (|A||x| + |b|)ᵢ, and `relative_residual` is ‖r‖∞ / ‖b‖∞.
    """

    backward_error: float
    componentwise_error: float
    relative_residual: float
    refinement_steps: int
    precision: str
    warnings: list[str]
    seconds: float


def make_report(fields: dict[str, Any], real: bool = False) -> Report:
    """The report that the extension module gave as a dictionary."""
    fields.update(tree=Tree(*fields["tree"]), seconds=Seconds(*fields["seconds"]))
    block_columns, broadcast_bytes, owners = fields["sharing"]
    parts = [Owner(*owner) for owner in owners]
    fields["sharing"] = Sharing(block_columns, broadcast_bytes, parts) if parts else None
    if real and fields["sign"] is not None:
        fields["sign"] = fields["sign"].real
    return Report(**fields)
