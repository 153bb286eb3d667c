"""Reruns the comparison with other solvers, redraws its charts, and prints its tables.

python3 bench/publish.py all results.jsonl      # measure, then report
python3 bench/publish.py measure results.jsonl --parts gpu,bands
python3 bench/publish.py report results.jsonl [more.jsonl ...]
"""

import argparse
import importlib.util
import math
import os
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from report import records
from report.floor import Rates
from report.page import page
from report.parts import PARTS
from report.ratios import TITLES
from report.running import Runner

ROOT = Path(__file__).resolve().parents[1]


def listed(text: str) -> list[str]:
    return text.split(",")


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        if unknown := [name for name in listed(text) if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(known)}")
        return listed(text)

    return names


def tasks(text: str) -> list[str]:
    for task in listed(text):
        if not re.fullmatch(r"job|analysis|factor|refactor|(solve|sample) [1-9][0-9]*", task):
            raise argparse.ArgumentTypeError(
                f"{task!r} is not job, analysis, factor, refactor, 'solve N' or 'sample N'"
            )
    return listed(text)


def rate(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=("all", "measure", "report"))
    parser.add_argument("records", type=Path, nargs="+", help="new ones go to the last file")
    parser.add_argument("--parts", type=some_of(PARTS), help=f"of {', '.join(PARTS)}")

    add = parser.add_argument_group("to measure").add_argument
    add("--systems", type=listed, default=[], help="only these of each part's systems")
    add("--solvers", type=some_of(TITLES), default=[], help="only these of each part's solvers")
    add("--budget", type=float, help="seconds for a measurement, instead of each part's own")
    add("--corpus", type=Path, default=os.environ.get("SUNDER_CORPUS") or None, help="its folder")
    add("--programs", type=Path, default=ROOT / "build" / "bin", help="sunder-bench's folder")

    add = parser.add_argument_group("to report").add_argument
    add("--charts", type=Path, default=ROOT / "docs", help="their folder; docs by default")
    add("--format", choices=("svg", "png", "none"), default="svg", help="that of the charts")
    add("--tasks", type=tasks, default=[], help='the columns of the tables, as "job,solve 1"')
    add("--tflops", type=rate, default=Rates().tflops, help="the card's GEMM rate in double")
    add("--bandwidth", type=rate, default=Rates().tb_per_second, help="in TB/s")
    add("--latency", type=rate, default=Rates().latency_us, help="of a dependent step, in µs")
    add("--cpu-rates", type=rate, nargs=2, metavar=("GFLOPS", "GBS"), help="for the CPU's floor")
    return parser


def measure(arguments: argparse.Namespace) -> bool:
    runner = Runner(
        arguments.records[-1],
        arguments.programs,
        arguments.corpus,
        arguments.systems,
        arguments.solvers,
        arguments.budget,
    )
    return runner.run(arguments.parts or list(PARTS))


def report(arguments: argparse.Namespace) -> None:
    try:
        parts = records.read(arguments.records)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"cannot read the records: {error!r}") from error
    parts = {name: part for name, part in parts.items() if name in (arguments.parts or parts)}
    if not parts:
        raise ValueError("the records hold nothing to report")
    rates = {"sunder-cuda": Rates(arguments.tflops, arguments.bandwidth, arguments.latency)}
    if arguments.cpu_rates:
        gflops, gb_per_second = arguments.cpu_rates
        rates["sunder-cpu"] = Rates(gflops / 1e3, gb_per_second / 1e3, latency_us=0)
    print(page(parts, rates, arguments.tasks))
    if arguments.format != "none":
        from report.charts import draw

        for path in draw(parts, arguments.charts, arguments.format):
            print(f"drew {path}", file=sys.stderr)


def main() -> int:
    parser = make_parser()
    arguments = parser.parse_args()
    draws = arguments.action != "measure" and arguments.format != "none"
    if draws and not importlib.util.find_spec("matplotlib"):
        parser.error("the charts need matplotlib; install it, or give --format none")
    try:
        passed = arguments.action == "report" or measure(arguments)
        if arguments.action != "measure":
            report(arguments)
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
