"""Each lab's exercise fails for its flaw, its solution passes, and no short cut does."""
import json
import os
import re
import shutil

from harness import SOURCE, Case

LABS = SOURCE / "kernels" / "labs"

# The checks that each exercise fails.
FLAWS = {
    "pingpong": {"replies", "repeats"},
    "deadlock": {"ends", "answer", "deadlock", "whole"},
    "chain": {"together"},
    "imbalance": {"balance"},
    "reductions": {"library", "fused"},
    "messages": {"few"},
    "overlap": {"overlap"},
    "amdahl": {"prepare"},
    "tiles": {"speed"},
    "placement": {"alone", "hosts"},
}

# Changes to a solution that delete its communication, and its work, and a check that each fails.
# Some take what another rank would send from the course's input, so that the answer stays right.
SHORT_CUTS = {
    "pingpong": [(r"MPI_(Send|Recv)\(.*?;", "", "answer"),
                 (r"TRIPS = 10", "TRIPS = 1", "repeats")],
    "deadlock": [(r"MPI_Sendrecv\(.*?;",
                  "while (count--) theirs[count] = course_value(((long)previous << 18) + count);",
                  "ring"),
                 (r", count, MPI", ", 1, MPI", "answer")],
    "chain": [(r"MPI_Exscan\(.*?;", "", "answer"),
              (r"item\(i\)", "1", "items")],
    "imbalance": [(r"MPI_Allreduce\(.*?;", "sum = mine;", "answer"),
                  (r"tile_sum\(tile\)", "1", "tiles")],
    "reductions": [(r"MPI_Allreduce\(.*?;", "", "fused"),
                   (r"sums, 3", "sums, 1", "answer")],
    "messages": [(r"MPI_Sendrecv\(.*?;",
                  "for (long i = 0; i < ROWS; i++)"
                  "    in[i] = course_value((previous * ROWS + i + 1) * COLUMNS - 1);", "column"),
                 (r"grid\[row\]\[0\] = in\[row\];", ";", "answer")],
    "overlap": [(r"halo_(start|finish)\(.*?;", "", "halo"),
                (r"smooth\(u, next, 1, 1\);", "", "answer")],
    "amdahl": [(r"for \(int block = rank.*MPI_COMM_WORLD\);",
                "sum = 0; while (blocks--) sum += solve(prepare(blocks));", "blocks"),
               (r"solve\(prepare\(block\)\)", "1", "answer")],
    "tiles": [(r"MPI_Bcast\(.*?;", "", "answer"),
              (r"k < power", "k < 1", "answer")],
    "placement": [(r"MPI_Comm_split_type\(.*?;", "MPI_Comm_dup(MPI_COMM_WORLD, &host);", "hosts"),
                  (r"return threads;", "return 0;", "ends")],
}


class Labs(Case):
    def check(self, *words, status):
        """Returns the names of the checks that failed, and the compiler's messages."""
        done = self.mpitop("lab", "check", *words, "--format", "json", status=status)
        verdict = json.loads(done.stdout)
        self.assertEqual(verdict["passed"], status == 0)
        return {c["name"] for c in verdict["checks"] if not c["passed"]}, verdict["compiler"]

    def test_the_course_is_whole(self):
        names = [line.split()[0] for line in self.mpitop("lab", "list").stdout.splitlines()]
        self.assertEqual(names, list(FLAWS))
        self.assertEqual(names, list(SHORT_CUTS))
        for number, name in enumerate(names, 1):
            sheet = (LABS / name / "README.md").read_text()
            self.assertTrue(sheet.startswith(f"# Lab {number}: "), name)
            self.assertEqual(re.findall(r"^## (.*)", sheet, re.M),
                             ["Predict", "Run", "Look", "Mend", "Questions"])
            self.assertIn("](picture.svg)", sheet)
            self.assertIn(f"{name}.mpitop", (LABS / name / "picture.svg").read_text())
            answers = (LABS / name / "answers.md").read_text()
            self.assertEqual(*(re.findall(r"^\d+\. ", text, re.M) for text in (sheet, answers)))

    def test_exercises_fail_for_their_flaws(self):
        for name, flaws in FLAWS.items():
            with self.subTest(name):
                self.mpitop("lab", "start", name)
                self.assertEqual(self.check(name, status=1), (flaws, []))

    def test_solutions_pass(self):
        for name in FLAWS:
            with self.subTest(name):
                if name == "placement" and len(os.sched_getaffinity(0)) < 2:
                    self.skipTest("two ranks need two cpus")
                self.assertEqual(self.check(name, "--solution", status=0), (set(), []))

    def brief_copy(self, name):
        """A lab that stops after its first rounds, which is enough to count."""
        copy = shutil.copytree(LABS / name, self.folder / name)
        settings = re.sub(r"seconds = .*\n", "", (copy / "lab.ini").read_text())
        (copy / "lab.ini").write_text(settings.replace("[lab]", "[lab]\nseconds = 0.01"))
        return copy

    def test_deleting_the_communication_or_the_work_fails(self):
        for name, cuts in SHORT_CUTS.items():
            lab = self.brief_copy(name)
            for pattern, replacement, check in cuts:
                with self.subTest(name, deleted=pattern):
                    source, changes = re.subn(pattern, replacement,
                                              (lab / "solution.c").read_text(), flags=re.S)
                    self.assertTrue(changes)
                    (self.folder / "cut.c").write_text(source)
                    self.assertIn(check, self.check(lab, "cut.c", status=1)[0])
