"""A check that is left out shows, and the source keeps the layout that the manual gives it."""
import re
import sys
from collections import defaultdict

from harness import SOURCE, Case

DRIVER = """
import unittest
class Cases(unittest.TestCase):
    @unittest.skip("no tool")
    def test_skipped(self): pass
"""
PARTS = """
    def test_parts(self):
        for part in range(2):
            with self.subTest(part):
                %s
"""


class Skips(Case):
    def run_driver(self, text, status):
        (self.folder / "test_it.py").write_text(text)
        return self.run_command(sys.executable, "-B", SOURCE / "tests" / "run_driver.py",
                                "test_it.py", status=status, env={"PYTHONPATH": "."}).stdout

    def test_a_driver_in_which_nothing_ran_is_skipped(self):
        self.run_driver(DRIVER, 77)
        self.run_driver(DRIVER + PARTS % "self.skipTest('noise')", 77)

    def test_a_driver_that_passes_names_what_it_left_out(self):
        self.assertRegex(self.run_driver(DRIVER + PARTS % "part and self.skipTest('noise')", 0),
                         r"SKIPPED .*test_parts \[1\]: noise\n.*SKIPPED .*test_skipped: no tool")

    def test_a_failure_or_an_empty_driver_fails(self):
        self.run_driver(DRIVER + PARTS % "self.assertTrue(part)", 1)
        self.run_driver("", 1)


class Layout(Case):
    """A module is a header and the C file of its name."""

    def setUp(self):
        manual = (SOURCE / "docs" / "architecture.md").read_text()
        self.folders = re.findall(r"^\| `((?:agent|viewer)/[a-z0-9/]+)` \|", manual, re.M)
        self.uses = defaultdict(set)
        for group in "agent", "viewer":
            for path in (SOURCE / group).glob("*/**/*.[ch]"):
                for name in re.findall(r'^#include "(.+/.+)\.h"', path.read_text(), re.M):
                    own = (SOURCE / group / f"{name}.h").exists()
                    module = str(path.relative_to(SOURCE).with_suffix(""))
                    self.uses[module] |= {f"{group if own else 'agent'}/{name}"} - {module}
        self.assertGreater(len(self.uses), 100)

    def place(self, module):
        return self.folders.index(module.rpartition("/")[0].replace("/otf2", ""))

    def test_a_folder_depends_only_on_those_above_it(self):
        self.assertEqual([(module, used) for module, uses in self.uses.items() for used in uses
                          if self.place(used) > self.place(module)], [])

    def test_modules_form_no_cycle(self):
        left = dict(self.uses)
        while leaves := [module for module, uses in left.items() if not uses & left.keys()]:
            for module in leaves:
                del left[module]
        self.assertEqual(sorted(left), [], "these are in a cycle, or use a module that is")
