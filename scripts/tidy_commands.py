"""Writes the compile commands for clang-tidy, which would spend most of its time on system headers.

    python3 scripts/tidy_commands.py BUILD_FOLDER OUTPUT_FOLDER CLANG [--only FILE...]

Those headers are precompiled, but a source gets only ones that it includes anyway, if later. So one
that it needs and never includes is still an error, which the build's own would hide.
With `--only`, it keeps just the sources among those files, and one that includes each header.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from check_includes import INCLUDE

# A source joins the first group whose headers it has. A group precompiles all that it shares.
GROUPS = (
    {"gtest/gtest.h", "complex", "functional"},
    {"tbb/parallel_for.h", "complex"},
    {"tbb/parallel_for.h"},
    {"tbb/task_arena.h", "complex", "filesystem"},
    {"complex", "filesystem", "functional", "memory"},
    {"complex", "functional", "memory"},
    {"complex", "memory"},
)


class Reach(NamedTuple):
    """A source with the project's headers that it reaches, and the others that they name."""

    files: list[Path]
    system_headers: set[str]


def reach(source: Path, folders: list[Path]) -> Reach:
    found = set()
    files = [source]
    for file in files:
        for match in filter(None, map(INCLUDE.match, file.read_text("utf-8").splitlines())):
            paths = ((folder / match[2]).resolve() for folder in [file.parent, *folders])
            header = next(filter(Path.is_file, paths), None)
            if header is None:
                found.add(match[2])
            elif header not in files:
                files.append(header)
    return Reach(files, found)


def covering(reaches: dict[Path, Reach], files: set[Path]) -> set[Path]:
    """Sources that together reach all of `files` that any does."""
    chosen = files & reaches.keys()
    left = files.difference(*(reaches[source].files for source in chosen))
    for source, reached in reaches.items():
        if not left.isdisjoint(reached.files):
            chosen.add(source)
            left.difference_update(reached.files)
    return chosen


def main(build: Path, output: Path, clang: str, only: list[Path] | None) -> None:
    entries = json.loads((build / "compile_commands.json").read_text("utf-8"))
    entries = [entry for entry in entries if entry["file"].endswith((".c", ".cpp"))]
    reaches = {}
    for entry in entries:
        entry["command"] = re.sub(r" -Winvalid-pch -include \S+", "", entry["command"])
        folders = [Path(folder) for folder in re.findall(r" -I(\S+)", entry["command"])]
        entry["file"] = str(Path(entry["file"]).resolve())
        reaches[Path(entry["file"])] = reach(Path(entry["file"]), folders)
    if only is not None:
        chosen = covering(reaches, {file.resolve() for file in only})
        entries = [entry for entry in entries if Path(entry["file"]) in chosen]

    members = defaultdict(list)
    for entry in entries:
        headers = reaches[Path(entry["file"])].system_headers
        group = next((k for k, needed in enumerate(GROUPS) if needed <= headers), None)
        if group is not None:
            members[group].append((entry, headers))

    flags = ["-std=c++20", "-DNDEBUG", "-w", "-fpch-instantiate-templates"]
    for group, sources in members.items():
        shared = set.intersection(*(headers for _, headers in sources))
        header = output.resolve() / f"group{group}.hpp"
        header.write_text("".join(f"#include <{name}>\n" for name in sorted(shared)), "utf-8")
        subprocess.run([clang, *flags, str(header), "-o", f"{header}.pch"], check=True)
        for entry, _ in sources:
            entry["command"] += f" -include-pch {header}.pch -Xclang -fno-validate-pch"
    (output / "compile_commands.json").write_text(json.dumps(entries), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("clang")
    parser.add_argument("--only", type=Path, nargs="*")
    main(**vars(parser.parse_args()))
