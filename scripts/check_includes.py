"""Checks that includes run one way between modules, and that programs use only the public API.

    python3 scripts/check_includes.py FILE...

Files are named from the root of the repository.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "sunder"

# What each folder of src/ may include, and with it all that those may include.
USES: dict[str, tuple[str, ...]] = {
    PUBLIC: (),
    "base": (PUBLIC,),
    "sparse": ("base",),
    "io": ("sparse",),
    "order": ("sparse",),
    "scale": ("sparse",),
    "symbolic": ("sparse",),
    "dense": ("base",),
    "plan": ("symbolic", "dense"),
    "cpu": ("plan",),
    "cuda": ("plan",),
    "comm": ("base",),
    "engine": ("io", "order", "scale", "cpu", "cuda", "comm"),
    "c": (PUBLIC,),
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')


def reachable(module: str) -> set[str]:
    return {module}.union(*(reachable(used) for used in USES[module]))


def owner(path: Path) -> str:
    """The module, or else the top folder, that a file belongs to."""
    return path.parts[1] if path.parts[0] in ("src", "include") else path.parts[0]


def resolve(name: str, quoted: bool, source: Path) -> Path | None:
    """The project's file that an include names, or None for another library's."""
    folders = [source.parent] if quoted else []
    paths = (folder / name for folder in [*folders, Path("src"), Path("include")])
    return next((Path(os.path.relpath(path)) for path in paths if path.is_file()), None)


def violations(source: Path) -> Iterator[str]:
    module = owner(source)
    if module == "tests":
        return
    if source.parts[0] == "src" and module not in USES:
        yield f"{source}: src/{module} is not in the table of modules in {Path(__file__).name}"
        return
    allowed = reachable(module) if module in USES else {module, PUBLIC}
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            header = resolve(match[2], match[1] == '"', source)
            if header and owner(header) not in allowed:
                yield f"{source}:{number}: {module} may not include {header}"


def main(files: list[str]) -> int:
    found = [violation for file in files for violation in violations(Path(file))]
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
