"""What each part of the comparison runs."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SMALL = ["band28k", "band50k", "matern224", "shell5k", "shell83k", "poisson2d", "convection2d"]
LARGE_3D = ["solid40", "control50", "helmholtz60", "convection3d", "poisson3d"]
REAL = [
    "spd/lap_copter2",
    "spd/lap_mdual",
    "indefinite/kkt_CONT-300",
    "indefinite/case2869pegase_60_kkt",
    "unsymmetric/microgrid_jacobian",
]
BANDS = [
    f"band:{n}:{half_width}"
    for n in (100, 300, 1000, 3000, 10_000, 30_000)
    for half_width in (5, 50, 250)
    if half_width < n
]
SIZES = [
    "tiny5",
    *(f"poisson2d:{side}" for side in (10, 32, 100, 316, 1000, 1200)),
    *(f"poisson3d:{side}" for side in (22, 46, 54, 64, 100)),
    "band28k",
    "band50k",
]
# The peers take too long on the dense rows of this one.
LEFT_OUT = "kkt_BOYD1"

GPU = ("sunder-cuda", "cudss")
CPU = ("sunder-cpu", "cholmod", "pardiso", "mumps")
FAIR = "--layouts column --settings all --prune"


class Group(NamedTuple):
    """Systems for one process, and its further options."""

    systems: list[str]
    options: str = ""


class Plan(NamedTuple):
    title: str
    solvers: tuple[str, ...]
    options: str
    budget: float
    # From the folder of real matrices, if there is one.
    groups: Callable[[Path | None], list[Group]]
    program: str = "sunder-bench"


def real_matrices(corpus: Path | None) -> list[str]:
    found = []
    for name in REAL:
        if corpus and (corpus / f"{name}.mtx.gz").exists():
            found.append(str(corpus / f"{name}.mtx.gz"))
        else:
            why = f"it is not in {corpus}" if corpus else "give --corpus or set SUNDER_CORPUS"
            print(f"{name} is skipped: {why}")
    return found


def suite(generated: list[str], corpus: Path | None) -> list[Group]:
    return [
        Group(["tiny5"], "--columns 1"),
        Group(real_matrices(corpus), "--columns 1,200"),
        Group(generated),
    ]


def nonsingular(corpus: Path | None) -> list[Group]:
    folders = ("spd", "indefinite", "unsymmetric", "complex")
    files = [file for one in folders for file in corpus.glob(f"{one}/*.mtx.gz")] if corpus else []
    if not files:
        print("the corpus is skipped: give its folder with --corpus or SUNDER_CORPUS")
    return [Group(sorted(str(file) for file in files if not file.name.startswith(LEFT_OUT)))]


PARTS = {
    "gpu": Plan(
        "On the GPU",
        GPU,
        f"{FAIR} --precision double,floats,single,mixed",
        0.15,
        lambda corpus: suite(SMALL + LARGE_3D, corpus),
    ),
    "cpu": Plan("On the CPU", CPU, FAIR, 0.5, lambda corpus: suite(SMALL, corpus)),
    "cpu3d": Plan("On the CPU, large 3-D systems", CPU, FAIR, 0.5, lambda _: [Group(LARGE_3D)]),
    "corpus": Plan(
        "Whole jobs on the corpus", CPU, f"{FAIR} --phases analysis,factor,solve", 0.3, nonsingular
    ),
    "tiny": Plan(
        "A million columns of five rows",
        GPU + CPU[:2],
        "--layouts column --phases solve,sample --columns 1000000",
        0.1,
        lambda _: [Group(["tiny5"])],
    ),
    "bands": Plan(
        "Where the GPU starts to pay",
        GPU + CPU[:2],
        f"{FAIR} --phases refactor,sample --columns 1,30,1000",
        0.03,
        lambda _: [Group(BANDS)],
    ),
    "auto": Plan("The choice of device", (), "", 1, lambda _: [Group(SIZES)], "sunder-bench-auto"),
}
