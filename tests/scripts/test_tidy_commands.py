"""A choice of files keeps the compile commands that show each of them to clang-tidy."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "tidy_commands.py"
FILES = {
    "a.cpp": "",
    "b.cpp": '#include "outer.hpp"',
    "c.cpp": '#include "inner.hpp"',
    "outer.hpp": '#include "inner.hpp"',
    "inner.hpp": "",
}


def kept(*options):
    with tempfile.TemporaryDirectory() as root:
        for name, text in FILES.items():
            Path(root, name).write_text(text)
        commands = Path(root, "compile_commands.json")
        sources = [name for name in FILES if name.endswith(".cpp")]
        commands.write_text(json.dumps([{"file": name, "command": "c++"} for name in sources]))
        line = [sys.executable, "-B", SCRIPT, ".", ".", "clang++", *options]
        subprocess.run(line, cwd=root, check=True)
        return [Path(entry["file"]).name for entry in json.loads(commands.read_text())]


class Choice(unittest.TestCase):
    def test_all_are_kept_unless_some_are_chosen(self):
        self.assertEqual(kept(), ["a.cpp", "b.cpp", "c.cpp"])
        self.assertEqual(kept("--only"), [])
        self.assertEqual(kept("--only", "a.cpp", "README.md"), ["a.cpp"])

    def test_a_header_brings_one_source_that_reaches_it(self):
        self.assertEqual(kept("--only", "inner.hpp"), ["b.cpp"])
        self.assertEqual(kept("--only", "inner.hpp", "c.cpp"), ["c.cpp"])
        self.assertEqual(kept("--only", "outer.hpp", "c.cpp"), ["b.cpp", "c.cpp"])
