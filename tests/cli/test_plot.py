"""The picture of `sunder analyze --plot`."""

import os
import re
from xml.etree import ElementTree

from test_command import Command

SVG = "{http://www.w3.org/2000/svg}"


def cells(panel):
    """The rows and columns that a panel shades."""
    runs = (re.findall(r"M(\d+) (\d+)H(\d+)v", path.get("d")) for path in panel.iter(SVG + "path"))
    return {
        (int(i), j) for run in runs for first, i, end in run for j in range(int(first), int(end))
    }


class Plot(Command):
    def picture(self, *arguments):
        self.report("analyze", *arguments, "--plot", "p.svg")
        return ElementTree.parse(self.folder / "p.svg").getroot()

    def test_draws_the_matrix_its_fill_and_its_tree(self):
        matrix, fill, tree = self.picture("a", "--ordering", "natural").findall(SVG + "g")
        square = {(i, j) for i in range(4) for j in range(4)}
        self.assertEqual(cells(matrix), {(i, j) for i, j in square if i == j or 0 in (i, j)})
        self.assertEqual(cells(fill), {(i, j) for i, j in square if i >= j})
        self.assertIn("10 entries in L", fill.find(SVG + "text").text)
        self.assertEqual(len(tree.findall(SVG + "rect")), 1)

    def test_draws_the_rows_that_each_border_holds(self):
        # Two dense blocks reach different rows of a third, so nothing fills in.
        blocks = [range(first, first + 60) for first in (0, 60, 120)]
        entries = {(i, j) for block in blocks for i in block for j in block if i >= j}
        entries |= {(i, j) for i in (120, 121, 140) for j in blocks[0]}
        entries |= {(i, j) for i in (120, 170, 179) for j in blocks[1]}
        lines = "".join(f"{i + 1} {j + 1}\n" for i, j in entries)
        self.save("a", "coordinate pattern symmetric", f"180 180 {len(entries)}\n{lines}")
        _, fill, _ = self.picture("a", "--ordering", "natural", "--device", "cpu").findall(
            SVG + "g"
        )
        self.assertEqual(cells(fill), entries)

    def test_stays_small_for_a_large_matrix(self):
        (self.folder / "a").write_text("".join(f"{k} {k} 1\n" for k in range(50_000)))
        matrix, fill, _ = self.picture("a").findall(SVG + "g")
        self.assertEqual(cells(matrix), {(k, k) for k in range(180)})
        # Merged fronts straddle the corners of cells.
        self.assertLessEqual(cells(matrix), cells(fill))
        self.assertLessEqual({i - j for i, j in cells(fill)}, {0, 1})
        self.assertLess((self.folder / "p.svg").stat().st_size, 100_000)

    def test_keeps_a_file_name_as_text(self):
        for name, shown in [
            ("<script>a&amp;'\"]]>é".encode(), "<script>a&amp;'\"]]>é"),
            (b"a\x01\xff\xef\xbf\xbfb", "a?\ufffd?b"),
        ]:
            os.link(self.folder / "a", self.folder / os.fsdecode(name))
            title = self.picture(name).find(SVG + "text")
            self.assertEqual((title.text, len(title)), (shown, 0))

    def test_replaces_no_input_and_no_file_after_a_failure(self):
        self.assert_fails(2, "also an input", "analyze", "a", "--plot", "a")
        self.assert_fails(2, "No such file", "analyze", "none", "--plot", "a")
        self.assertEqual(self.report("analyze", "a")["n"], 4)
