"""Writes the compile commands for clang-tidy, which would spend most of its time on system headers.

    python3 scripts/tidy_commands.py BUILD_FOLDER OUTPUT_FOLDER CLANG

Those headers are precompiled, but a source gets only ones that it includes anyway, if later. So one
that it needs and never includes is still an error, which the build's own would hide.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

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


def system_headers(source: Path, folders: list[Path]) -> set[str]:
    """Those that the source names, or any of the project's headers that it reaches."""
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
    return found


def main(build: Path, output: Path, clang: str) -> None:
    entries = json.loads((build / "compile_commands.json").read_text("utf-8"))
    members = defaultdict(list)
    for entry in entries:
        entry["command"] = re.sub(r" -Winvalid-pch -include \S+", "", entry["command"])
        if entry["file"].endswith(".cpp"):
            folders = [Path(folder) for folder in re.findall(r" -I(\S+)", entry["command"])]
            headers = system_headers(Path(entry["file"]), folders)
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
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
