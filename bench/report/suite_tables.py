"""The tables that set Sunder beside its peers on each system."""

from collections.abc import Callable

from .floor import Rates, floor
from .markdown import figure, milliseconds, table, title
from .ratios import TITLES, Comparison, best, geometric_mean
from .records import System


def by_task(
    comparison: Comparison, tasks: list[str], cell: Callable[[System, str], str]
) -> list[list[str]]:
    return [
        [f"`{system.name}`", *(cell(system, task) for task in tasks)]
        for system in comparison.systems
    ]


def head(tasks: list[str]) -> list[str]:
    return ["System", *map(title, tasks)]


def times_as_fast(ratio: float | None) -> str:
    """A loss is bold."""
    if ratio is None:
        return ""
    if ratio == 0:
        return "**failed**"
    return f"**{figure(ratio)}**" if ratio < 1 else figure(ratio)


def totals(columns: list[list[float]]) -> list[list[str]]:
    means = (geometric_mean(ratios) if ratios else None for ratios in columns)
    least = (min(ratios, default=None) for ratios in columns)
    return [
        ["Geometric mean", *map(times_as_fast, means)],
        ["At least", *map(times_as_fast, least)],
    ]


def times(comparison: Comparison, tasks: list[str]) -> str:
    several = len(comparison.peers) > 1

    def cell(system: System, task: str) -> str:
        ours, theirs, failed = comparison.pair(system, task)
        if theirs is None or not (ours or failed):
            return f"{milliseconds(ours)} / none" if ours else ""
        initial = f" {theirs.solver[0].upper()}" if several else ""
        return f"{milliseconds(ours) or 'failed'} / {milliseconds(theirs)}{initial}"

    caption = "Milliseconds, as Sunder / the best peer. A time with `!` missed the error bound."
    return table(caption, head(tasks), by_task(comparison, tasks, cell))


def ratios(comparison: Comparison, tasks: list[str]) -> str:
    def cell(system: System, task: str) -> str:
        pair = comparison.pair(system, task)
        return times_as_fast(pair.ratio) + ("!" if pair.theirs and pair.theirs.inaccurate else "")

    rows = by_task(comparison, tasks, cell)
    rows += totals([list(comparison.ratios(task).values()) for task in tasks])
    caption = "How many times as fast Sunder is. Losses are bold; with `!` the peer was inaccurate."
    return table(caption, head(tasks), rows) if comparison.peers else ""


def settings(comparison: Comparison, tasks: list[str]) -> str:
    def cell(system: System, task: str) -> str:
        theirs = comparison.pair(system, task).theirs
        return theirs.setting if theirs else ""

    rows = by_task(comparison, tasks, cell) if comparison.peers else []
    return table("The peer's setting behind each ratio.", head(tasks), rows, 1 + len(tasks))


def floors(comparison: Comparison, tasks: list[str], rates: Rates) -> str:
    def cell(system: System, task: str) -> str:
        trial = system.trial(comparison.solver)
        time = trial.times.get(task)
        least = floor(system, trial.sizes, task, rates) if time and trial.sizes else None
        return f"{100 * least.ms / time.ms:.1f}% {least.bound[0]}" if time and least else ""

    tasks = [task for task in tasks if task not in ("job", "analysis")]
    caption = (
        f"The floor as a share of Sunder's time. It is set by flops (f) at {rates.tflops:g} "
        f"Tflop/s or bytes (b) at {rates.tb_per_second:g} TB/s"
        + (f", or by dependent steps (s) of {rates.latency_us:g} µs." if rates.latency_us else ".")
    )
    return table(caption, head(tasks), by_task(comparison, tasks, cell)) if tasks else ""


def accuracy(comparison: Comparison) -> str:
    def worst(system: System, solver: str, credited: bool) -> str:
        solves = [task for task in comparison.tasks() if task.startswith("solve")]
        defaults = system.trial(solver).times
        timed = [
            best(system, [solver], task) if credited else defaults.get(task) for task in solves
        ]
        return f"{max(time.error for time in timed if time):.0e}" if any(timed) else ""

    columns = {"Sunder": (comparison.solver, False)}
    for peer in comparison.peers:
        columns[f"{TITLES[peer]}, defaults"] = (peer, False)
        columns[f"{TITLES[peer]}, as timed"] = (peer, True)
    rows = by_task(comparison, list(columns), lambda system, one: worst(system, *columns[one]))
    return table("The worst backward error of a solve.", ["System", *columns], rows)


def memory(comparison: Comparison) -> str:
    peaks = {
        system.name: both for system in comparison.systems if (both := comparison.peaks(system))
    }
    if not peaks:
        return ""
    shares = [ours / theirs for ours, theirs in peaks.values()]
    rows = [
        [f"`{name}`", figure(ours / 1e6), figure(theirs / 1e6), figure(ours / theirs)]
        for name, (ours, theirs) in peaks.items()
    ]
    rows += [["Geometric mean", "", "", figure(geometric_mean(shares))]]
    rows += [["At most", "", "", figure(max(shares))]]
    caption = "Peak memory in MB, as each solver reports its own."
    return table(caption, ["System", "Sunder", "Peer", "Sunder over peer"], rows)


def precision(comparison: Comparison, tasks: list[str], setting: str) -> str:
    """`setting` is "floats", "single" or "mixed"."""
    tasks = [task for task in tasks if task not in ("job", "analysis")]
    columns: list[list[float]] = [[] for _ in tasks]
    rows = []
    for system in comparison.systems:
        if setting not in system.trials[comparison.solver]:
            continue
        double, other = system.trial(comparison.solver), system.trial(comparison.solver, setting)
        cells = []
        for task, column in zip(tasks, columns, strict=True):
            base, time = double.times.get(task), other.times.get(task)
            if base and (time or other.failures):
                column.append(base.ms / time.ms if time and not time.inaccurate else 0)
                cells.append(times_as_fast(column[-1]))
            else:
                cells.append("")
        errors = [time.error for task, time in other.times.items() if task.startswith("solve")]
        error = f"{max(errors):.0e}" if errors else ""
        rows.append([f"`{system.name}`", *cells, error, other.sizes.get("precision", "")])
    if not rows:
        return ""
    rows += [[*row, "", ""] for row in totals(columns)]
    way = "on arrays of floats" if setting == "floats" else f"with `precision={setting}`"
    caption = f"How many times as fast Sunder is {way} as in double."
    return table(caption, [*head(tasks), "Error of a solve", "Factor"], rows)
