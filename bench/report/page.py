"""Which tables each part gets."""

from collections.abc import Iterator

from . import auto, bands, suite_tables
from .floor import RatesOf
from .markdown import table
from .parts import PARTS
from .ratios import PEERS, TITLES, Comparison
from .records import Part


def versions(part: Part) -> str:
    rows = [
        [TITLES.get(name, name), record["version"], record["hardware"]]
        for name, record in part.solvers.items()
    ]
    caption = "Measured on " + "; and on ".join(part.machines) + "." if part.machines else ""
    return table(caption or "Versions.", ["Solver", "Version", "Hardware"], rows, 3) or caption


def failures(part: Part) -> str:
    rows = [
        [f"`{system.name}`", TITLES.get(solver, solver), setting, trial.failures[0]]
        for system in part.systems.values()
        for solver, trials in system.trials.items()
        for setting, trial in trials.items()
        if trial.failures
    ]
    return table("Failures.", ["System", "Solver", "Setting", "Reason"], rows, 4)


def beside_peers(comparison: Comparison, rates: RatesOf, asked: list[str]) -> Iterator[str]:
    tasks = asked or comparison.tasks()
    yield suite_tables.times(comparison, tasks)
    yield suite_tables.ratios(comparison, tasks)
    yield suite_tables.settings(comparison, tasks)
    if comparison.solver in rates:
        yield suite_tables.floors(comparison, tasks, rates[comparison.solver])
    yield suite_tables.accuracy(comparison)
    yield suite_tables.memory(comparison)
    for setting in ("floats", "single", "mixed"):
        yield suite_tables.precision(comparison, tasks, setting)


def section(name: str, part: Part, rates: RatesOf, tasks: list[str]) -> Iterator[str]:
    yield f"## {PARTS[name].title if name in PARTS else 'Sunder beside its peers'}"
    yield versions(part)
    if name == "bands":
        steps = bands.steps(part)
        yield bands.crossings(steps)
        yield bands.times(steps)
    elif any("sunder-auto" in system.trials for system in part.systems.values()):
        yield auto.jobs(part)
    else:
        comparisons = [one for solver in PEERS if (one := Comparison(part, solver)).systems]
        for comparison in comparisons:
            if len(comparisons) > 1:
                yield f"### {TITLES[comparison.solver]}"
            yield from beside_peers(comparison, rates, tasks)
    yield failures(part)


def page(parts: dict[str, Part], rates: RatesOf, tasks: list[str]) -> str:
    """With no `tasks`, a table has a column for each that was timed."""
    blocks = (block for name, part in parts.items() for block in section(name, part, rates, tasks))
    return "\n\n".join(filter(None, blocks))
