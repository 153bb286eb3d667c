"""Compares the accuracy and the fill of Sunder, SuperLU, MUMPS and cuDSS on a corpus of matrices.

    python3 bench/compare.py measure CORPUS results.jsonl [--solvers sunder-cuda,cudss]
    python3 bench/compare.py table results.jsonl [more.jsonl ...]

`measure` appends a line for each matrix and solver; `table` prints the last of each as Markdown.
"""

# The linters run without NumPy and SciPy.
# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import csv
import json
import math
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

# For each column of the table: its title, and the solver and setting of sunder-answer.
SOLVERS = {
    "sunder-cpu": ("Sunder, CPU", "sunder-cpu", "default"),
    "sunder-cuda": ("Sunder, GPU", "sunder-cuda", "default"),
    "superlu": ("SuperLU", "", ""),
    "mumps": ("MUMPS", "mumps", "default"),
    "mumps-refined": ("MUMPS, refined", "mumps", "refine3"),
    "cudss": ("cuDSS", "cudss", "default"),
    "cudss-refined": ("cuDSS, matched and refined", "cudss", "match-refine2"),
}
FOLDERS = ("spd", "indefinite", "unsymmetric", "complex")
SOLVED, WRONG = 1e-14, 1e-8
EPSILON = sys.float_info.epsilon
SOLVER_FAILED, CANNOT_RUN = 1, 3
OUT_OF_TIME = "out of time"


@dataclass
class Result:
    """An error is infinite for a solution that is not finite, and None if the solver said no."""

    matrix: str
    solver: str
    version: str = ""
    backward: float | None = None
    forward: float | None = None
    entries: int | None = None
    failure: str = ""


class CannotRunError(Exception):
    """This machine lacks the solver, or its GPU."""


class System:
    """A matrix of the corpus, a random x, and b = Ax rounded once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name.split(".mtx")[0]
        stored = scipy.sparse.csr_array(scipy.io.mmread(path))
        self.a = stored.astype(np.result_type(stored.dtype, np.float64))
        self.wide = self.a.astype(np.result_type(self.a.dtype, np.longdouble))
        real, imaginary = np.random.default_rng(0).standard_normal((2, self.a.shape[0]))
        self.x = real + 1j * imaginary if np.iscomplexobj(self.a) else real
        self.b = (self.wide @ self.x).astype(self.a.dtype)
        self.kind = "general" if (self.a != self.a.T).nnz else "symmetric"
        if path.parent.name == "spd":
            self.kind = "spd"

    def judge(self, solver: str, version: str, x: Any, entries: int) -> Result:
        if not np.isfinite(x).all():
            return Result(self.name, solver, version, math.inf, math.inf, entries)
        size = abs(self.wide).sum(axis=1).max() * abs(x).max() + abs(self.b).max()
        backward = float(abs(self.b - self.wide @ x).max() / size)
        forward = float(abs(x - self.x).max() / abs(self.x).max())
        return Result(self.name, solver, version, backward, forward, entries)


def solve_by_superlu(system: System) -> Result:
    try:
        factor = scipy.sparse.linalg.splu(system.a.tocsc())
    except RuntimeError as error:
        return Result(system.name, "superlu", failure=str(error))
    entries = factor.L.nnz + factor.U.nnz - len(system.b)
    return system.judge("superlu", f"SciPy {scipy.__version__}", factor.solve(system.b), entries)


def run_superlu(system: System, seconds: float) -> Result:
    with multiprocessing.Pool(1) as pool:
        return pool.apply_async(solve_by_superlu, (system,)).get(seconds)


def run_program(system: System, solver: str, program: Path, seconds: float) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        b, x = Path(folder, "b.mtx"), Path(folder, "x")
        scipy.io.mmwrite(b, system.b[:, None], precision=17, symmetry="general")
        command = [str(program), *SOLVERS[solver][1:], system.kind, *map(str, (system.path, b, x))]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=seconds)
        if done.returncode > SOLVER_FAILED:
            raise (CannotRunError if done.returncode == CANNOT_RUN else ValueError)(done.stderr)
        if done.returncode != 0:
            failure = done.stderr.strip() or f"signal {-done.returncode}"
            return Result(system.name, solver, failure=failure)
        said = json.loads(done.stdout.splitlines()[-1])
        solution = np.fromfile(x, system.a.dtype)
    return system.judge(solver, said["version"], solution, said["factor_entries"])


def measure(corpus: Path, output: Path, solvers: list[str], program: Path, seconds: float) -> None:
    with open(corpus / "index.tsv", encoding="utf-8") as index:
        files = [row["file"] for row in csv.DictReader(index, delimiter="\t")]
    for file in (file for folder in FOLDERS for file in files if file.startswith(folder + "/")):
        system = System(corpus / file)
        for solver in list(solvers):
            try:
                result = (
                    run_superlu(system, seconds)
                    if solver == "superlu"
                    else run_program(system, solver, program, seconds)
                )
            except (multiprocessing.TimeoutError, subprocess.TimeoutExpired):
                result = Result(system.name, solver, failure=OUT_OF_TIME)
            except CannotRunError as reason:
                print(f"{solver} is skipped: {str(reason).strip()}", file=sys.stderr)
                solvers.remove(solver)
                continue
            line = json.dumps(asdict(result))
            print(line, flush=True)
            with open(output, "a", encoding="utf-8") as results:
                print(line, file=results)


def error_text(error: float | None) -> str:
    if error is None:
        return "refused"
    return f"{error:.0e}" if math.isfinite(error) else "NaN"


def mean_ratio(ours: dict[str, Result], theirs: dict[str, Result], field: str) -> str:
    """The geometric mean where both have a finite figure. No figure counts as below a rounding."""
    pairs = [(getattr(ours[m], field), getattr(theirs[m], field)) for m in ours if m in theirs]
    ratios = [
        max(one, EPSILON) / max(other, EPSILON)
        for one, other in pairs
        if one is not None and other is not None and math.isfinite(one + other)
    ]
    return f"{statistics.geometric_mean(ratios):.2g}" if ratios else ""


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def summary_row(solver: str, results: dict[str, dict[str, Result]]) -> list[str]:
    own = results[solver]
    errors = [result.backward for result in own.values() if result.backward is not None]
    return [
        SOLVERS[solver][0],
        max(result.version for result in own.values()),
        f"{sum(error <= SOLVED for error in errors)} of {len(own)}",
        str(sum(error > WRONG for error in errors)),
        mean_ratio(own, results["superlu"], "forward"),
        mean_ratio(own, results["mumps"], "entries"),
    ]


def cell(result: Result | None, field: str) -> str:
    if result is None:
        return ""
    if field == "entries":
        return "" if result.entries is None else f"{result.entries:,}"
    return OUT_OF_TIME if result.failure == OUT_OF_TIME else error_text(getattr(result, field))


def table(files: list[Path]) -> None:
    results: dict[str, dict[str, Result]] = {solver: {} for solver in SOLVERS}
    for file in files:
        for line in file.read_text(encoding="utf-8").splitlines():
            result = Result(**json.loads(line))
            results[result.solver][result.matrix] = result
    solvers = [solver for solver in SOLVERS if results[solver]]
    matrices = dict.fromkeys(matrix for solver in solvers for matrix in results[solver])

    header = ["Solver", "Version", "Solved", "Silently wrong"]
    header += ["Forward error over SuperLU's", "Entries over MUMPS's"]
    print_table("Summary", header, [summary_row(solver, results) for solver in solvers])
    titles = {"backward": "Backward error", "forward": "Forward error", "entries": "Factor entries"}
    for field, title in titles.items():
        shown = [solver for solver in solvers if (solver, field) != ("mumps-refined", "entries")]
        rows = [
            [f"`{matrix}`", *(cell(results[solver].get(matrix), field) for solver in shown)]
            for matrix in matrices
        ]
        print_table(title, ["Matrix", *(SOLVERS[solver][0] for solver in shown)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    measuring = commands.add_parser("measure")
    measuring.add_argument("corpus", type=Path, help="the folder that holds index.tsv")
    measuring.add_argument("output", type=Path)
    measuring.add_argument("--solvers", default=",".join(SOLVERS), help="default: %(default)s")
    measuring.add_argument("--program", type=Path, default=Path("build/bin/sunder-answer"))
    measuring.add_argument("--seconds", type=float, default=600, help="the limit for each solve")
    commands.add_parser("table").add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    if arguments.command == "table":
        table(arguments.files)
        return
    solvers = arguments.solvers.split(",")
    if unknown := set(solvers) - set(SOLVERS):
        parser.error(f"no solver is called {', '.join(sorted(unknown))}")
    if solvers != ["superlu"] and not arguments.program.is_file():
        parser.error(f"there is no {arguments.program}; run make, or give --program")
    measure(arguments.corpus, arguments.output, solvers, arguments.program, arguments.seconds)


if __name__ == "__main__":
    main()
