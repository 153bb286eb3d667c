"""The least time in which a card or a CPU could do a task with Sunder's factor."""

from typing import NamedTuple

from .records import Record, System


class Rates(NamedTuple):
    """An H100's measured GEMM and copy, and an assumed wait of one front for another."""

    tflops: float = 57.8
    tb_per_second: float = 3.0
    latency_us: float = 1.0


# By the name of Sunder's solver. One without rates has no floor.
RatesOf = dict[str, Rates]


class Floor(NamedTuple):
    ms: float
    bound: str


def floor(system: System, sizes: Record, task: str, rates: Rates) -> Floor | None:
    """For a factor in double precision. None for the tasks that include the host's analysis."""
    phase, _, width = task.partition(" ")
    general, entries = sizes["kind"] == "general", sizes["factor_entries"]
    if phase in ("factor", "refactor"):
        given = system.nnz if general else (system.nnz + system.n) / 2
        flops, scalars, sweeps = sizes["flops"], given + entries, 1
    elif phase in ("solve", "sample"):
        sweeps = 2 if phase == "solve" else 1
        read = entries if general else sweeps * entries
        flops, scalars = 2 * read * int(width), read + 2 * system.n * int(width)
    else:
        return None
    real_flops, scalar_bytes = (4, 16) if system.complex else (1, 8)
    return max(
        Floor(flops * real_flops / (rates.tflops * 1e9), "flops"),
        Floor(scalars * scalar_bytes / (rates.tb_per_second * 1e9), "bytes"),
        Floor(sweeps * sizes["tree_height"] * rates.latency_us * 1e-3, "steps"),
    )
