"""The check of include direction passes what the table allows, and fails on the rest."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check_includes.py"
HEADERS = ["include/sunder/api.hpp", "cli/own.hpp"] + [
    f"src/{module}/a.hpp" for module in ("base", "sparse", "order", "plan", "cpu", "cuda", "engine")
]


def check(source, include):
    with tempfile.TemporaryDirectory() as root:
        for name in [*HEADERS, source]:
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).touch()
        Path(root, source).write_text(f"#pragma once\n#include {include}\n")
        return subprocess.run(
            [sys.executable, SCRIPT, source], cwd=root, capture_output=True, text=True
        )


class IncludeDirection(unittest.TestCase):
    def test_allows_the_table_and_what_follows_from_it(self):
        for source, include in [
            ("src/order/x.cpp", '"sparse/a.hpp"'),
            ("src/cuda/x.cu", '"base/a.hpp"'),
            ("src/cpu/x.cpp", "<cuda/std/complex>"),
            ("src/engine/x.cpp", '"cuda/a.hpp"'),
            ("src/base/x.hpp", '"sunder/api.hpp"'),
            ("cli/x.cpp", '"own.hpp"'),
            ("bench/x.cpp", "<sunder/api.hpp>"),
            ("tests/order/x.cpp", '"order/a.hpp"'),
        ]:
            with self.subTest(source=source, include=include):
                result = check(source, include)
                self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))

    def test_names_the_line_that_goes_against_it(self):
        for source, include in [
            ("src/base/x.hpp", '"sparse/a.hpp"'),
            ("src/cpu/x.cpp", '"cuda/a.hpp"'),
            ("src/cuda/kernels/x.cu", "<cpu/a.hpp>"),
            ("src/plan/x.cpp", '"../order/a.hpp"'),
            ("include/sunder/x.hpp", '"base/a.hpp"'),
            ("cli/x.cpp", '"engine/a.hpp"'),
            ("bench/x.cpp", '"../cli/own.hpp"'),
        ]:
            with self.subTest(source=source, include=include):
                result = check(source, include)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stdout, f"^{source}:2: .* may not include")

    def test_refuses_a_module_that_the_table_lacks(self):
        result = check("src/misc/x.cpp", "<vector>")
        self.assertEqual(result.returncode, 1)
        self.assertIn("src/misc is not in the table", result.stdout)
