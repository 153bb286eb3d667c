"""Runs the parts of the comparison, and appends their records to one file."""

import json
import os
import platform
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .parts import PARTS, Group, Plan

PASSED, SUNDER_FAILED, NO_SOLVER = 0, 1, 3
# OpenMP's waiting threads slow those of OpenBLAS. PARDISO needs them, so these run apart.
ON_OPENBLAS = ("cholmod", "mumps")


class Command(NamedTuple):
    words: list[str]
    environment: dict[str, str]


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    text = f"{len(os.sched_getaffinity(0))} threads of {processor}"
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader", "--id=0"]
        card = subprocess.run(query, capture_output=True, text=True)
        if card.returncode == 0:
            text += " and " + " with driver ".join(card.stdout.strip().split(", "))
    return text


def name_of(system: str) -> str:
    return Path(system).name.removesuffix(".gz").removesuffix(".mtx")


@dataclass
class Runner:
    records: Path
    programs: Path
    corpus: Path | None
    # If not empty, only these of a part's own are run.
    systems: list[str]
    solvers: list[str]
    budget: float | None

    def run(self, parts: list[str]) -> bool:
        """Returns whether something ran, all ran to its end, and Sunder was always accurate."""
        passed = []
        for name in parts:
            start, plan = time.monotonic(), PARTS[name]
            commands = self.commands(plan)
            groups = [
                group for group in map(self.chosen, plan.groups(self.corpus)) if group.systems
            ]
            if not commands or not groups:
                print(f"== {name}: nothing to run")
                continue
            with self.records.open("a") as file:
                print(json.dumps({"type": "part", "part": name, "machine": machine()}), file=file)
            passed += [self.run_group(command, group) for group in groups for command in commands]
            print(f"== {name}: {time.monotonic() - start:.0f} s")
        return bool(passed) and all(passed)

    def chosen(self, group: Group) -> Group:
        wanted = [one for one in group.systems if not self.systems or name_of(one) in self.systems]
        return group._replace(systems=wanted)

    def commands(self, plan: Plan) -> list[Command]:
        """Empty if none of the plan's solvers is wanted."""
        if not plan.solvers:
            return [Command(self.words(plan, []), {})]
        wanted = [one for one in plan.solvers if not self.solvers or one in self.solvers]
        processes: list[tuple[list[str], dict[str, str]]] = [
            ([one for one in wanted if one not in ON_OPENBLAS], {}),
            ([one for one in wanted if one in ON_OPENBLAS], {"OMP_THREAD_LIMIT": "1"}),
        ]
        return [Command(self.words(plan, some), limit) for some, limit in processes if some]

    def words(self, plan: Plan, solvers: list[str]) -> list[str]:
        budget = plan.budget if self.budget is None else self.budget
        return [
            str(self.programs / plan.program),
            *(["--solvers", ",".join(solvers)] if solvers else []),
            *plan.options.split(),
            *("--budget", str(budget), "--json", str(self.records)),
        ]

    def run_group(self, command: Command, group: Group) -> bool:
        """A process that dies loses the system that it was on, and another takes the rest."""
        systems, survived = group.systems, True
        while systems:
            line = [*command.words, *group.options.split(), *systems]
            print("$", *map("=".join, command.environment.items()), *line, flush=True)
            before = self.systems_started()
            status = subprocess.run(line, env=os.environ | command.environment).returncode
            if status in (PASSED, SUNDER_FAILED, NO_SOLVER):
                return survived and status != SUNDER_FAILED
            survived, started = False, self.systems_started() - before
            lost = systems[started - 1 : started] if started else systems
            print(f"status {status}: run again with --systems {','.join(map(name_of, lost))}")
            systems = systems[started:] if started else []
        return False

    def systems_started(self) -> int:
        return self.records.read_text().count('{"type":"system"')
