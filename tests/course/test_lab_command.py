"""mpitop lab as students and lecturers use it, on a lab that is added from outside."""
# labels: asan
import json
import shutil

from harness import Case, launcher

PROGRAM = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int rank; /* a whole program may use the names of course.c */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int value = rank == 0 ? FACTOR * atoi(argv[1]) : 0;
    for (int i = 0; i < CALLS; i++)
        MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    /* the end */
    if (rank == 2)
        printf("value: %d\n", value);
    return MPI_Finalize();
}
"""

SETTINGS = """\
[lab]
title = Say it once
ranks = 3
flags = -DFACTOR=6
arguments = 7
answer = value: 42
table = rank/type/count type=MPI_Bcast

[check once]
goal = One broadcast
measure = max rank/all/count type=MPI_Bcast,MPI_Ibcast
most = 1
hint = Once is enough.

[check quiet]
goal = No sends
measure = count type=MPI_Send
most = 0

[check share]
goal = A third of the calls are the root's
measure = count type=MPI_Bcast rank=0
per = count type=MPI_Bcast
least = 0.33
most = 0.34
"""


class LabCommand(Case):
    def setUp(self):
        super().setUp()
        self.lab = self.folder / "our labs" / "once"
        self.lab.mkdir(parents=True)
        (self.folder / "tmp").mkdir()
        self.env.update(MPITOP_LABS=f"/nowhere:{self.lab.parent}", TMPDIR=str(self.folder / "tmp"))
        (self.lab / "lab.ini").write_text(SETTINGS)
        (self.lab / "exercise.c").write_text(PROGRAM.replace("CALLS", "5"))
        (self.lab / "solution.c").write_text(PROGRAM.replace("CALLS", "1"))
        (self.lab / "Answers.txt").write_text("once")

    def verdict(self, *words, status=1, **options):
        done = self.mpitop("lab", "check", *words, "-f", "json", status=status, **options)
        verdict = json.loads(done.stdout)
        return verdict, {check["name"]: check for check in verdict["checks"]}

    def submit(self, old, new):
        path = self.folder / "mine.c"
        path.write_text((self.lab / "solution.c").read_text().replace(old, new))
        return self.verdict("once", path)

    def test_a_student_mends_an_added_lab(self):
        self.assertRegex(self.mpitop("lab", "list").stdout, r"\nonce +Say it once\n$")
        self.assertIn("mpitop lab start once", self.mpitop("lab", "check", "once", status=1).stderr)
        self.mpitop("lab", "start", "once")
        own = self.folder / "once"
        self.assertEqual({path.name for path in own.iterdir()},
                         {"exercise.c", "Makefile", "mpitop.h", "yield.c"})

        text = self.mpitop("lab", "check", "once", status=1).stdout
        self.assertRegex(text, r"FAIL  One broadcast\n +Measured 5; needs at most 1.\n +Hint: Once")
        self.assertIn("once/exercise.c does not pass: 5 of 6", text)

        shutil.copy(self.lab / "solution.c", own / "exercise.c")
        (own / "yield.c").write_text("only the exercise counts")
        verdict, checks = self.verdict("once", "-o", "kept.mpitop", status=0, cwd=own)
        self.assertEqual((verdict["checks_passed"], verdict["output"]), (6, ["value: 42"]))
        self.assertEqual((checks["once"]["value"], checks["quiet"]["value"]), (1, 0))
        self.assertAlmostEqual(checks["share"]["value"], 1 / 3)
        self.assertEqual(self.report(own / "kept.mpitop")["ranks"], 3)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_start_overwrites_nothing_and_its_makefile_builds(self):
        own = self.folder / "my work"
        self.mpitop("lab", "start", "6", own)
        mine = (own / "exercise.c").read_text() + "/* mine */\n"
        (own / "exercise.c").write_text(mine)
        (own / "task.h").unlink()
        again = self.mpitop("lab", "start", "messages", own)
        self.assertIn("exercise.c exists, and is left as it is", again.stderr)
        self.assertEqual((own / "exercise.c").read_text(), mine)
        self.assertFalse({"solution.c", "answers.md"} & {path.name for path in own.iterdir()})
        self.run_command("make", cwd=own)
        printed = self.run_command(*launcher(3), own / "messages", "--rounds", 2).stdout
        self.assertRegex(printed, r"^2 rounds on 3 ranks.*\nThe answer is right.\n$")
        self.assertIn("a lab's own folder",
                      self.mpitop("lab", "start", "once", self.lab, status=1).stderr)

    def test_run_without_a_terminal_prints_the_report(self):
        printed = self.mpitop("lab", "run", self.lab, "-n", 4).stdout
        self.assertIn("value: 42", printed)
        self.assertIn("4 ranks on 1 node", printed)
        self.assertRegex(printed, r"rank/type/count\n +MPI_Bcast\n0 +5\n")

    def test_a_lab_stays_on_one_host_in_an_allocation(self):
        allocation = dict(SLURM_JOBID="1", SLURM_NODELIST="127.0.0.1,127.0.0.2", SLURM_NNODES="2",
                          SLURM_TASKS_PER_NODE="1(x2)")
        verdict = self.verdict("imbalance", "--solution", status=None, env=allocation)[0]
        self.assertEqual(verdict["output"][-1], "The answer is right.")

    def test_programs_that_go_wrong(self):
        verdict, checks = self.submit("/* the end */", "oops")
        self.assertEqual((list(checks), verdict["checks_total"]), (["builds"], 6))
        self.assertRegex("\n".join(verdict["compiler"]), r"exercise.c:\d+.*oops")

        verdict, checks = self.submit(r"value: %d\n", r"\033[2Jvalue: %d\nvalue: 420\n")
        self.assertEqual([name for name in checks if not checks[name]["passed"]], ["answer"])
        self.assertEqual(verdict["output"], ["?[2Jvalue: 42", "value: 420"])

        verdict, checks = self.submit("return MPI_Finalize();", "MPI_Finalize(); return 1;")
        self.assertEqual([name for name in checks if not checks[name]["passed"]], ["answer"])

        self.assertFalse(self.submit("/* the end */", "abort();")[1]["ends"]["passed"])

        (self.lab / "lab.ini").write_text(SETTINGS.replace("ranks = 3", "ranks = 3\nlimit = 1"))
        self.assertEqual(self.submit("/* the end */", "pause();")[1]["ends"]["detail"],
                         "It was stopped at the limit of 1 s.")

    def test_settings_as_other_editors_save_them(self):
        text = "\ufeff" + SETTINGS.replace("[check", "[CHECK").replace("most =", "  Most:")
        (self.lab / "lab.ini").write_bytes(text.replace("\n", "\r\n").encode())
        self.assertEqual(self.verdict("ONCE", "--solution", status=0)[0]["checks_passed"], 6)

    def test_mistakes_in_the_settings_are_named(self):
        for old, new, message in [
            ("ranks = 3", "rank = 3", "lab.ini:3: 'rank' is no key of this section; did you mean"),
            ("ranks = 3", "ranks = 2.5", "lab.ini:3: ranks takes a whole number"),
            ("ranks = 3", "view = timelime", "'timelime' is no screen"),
            ("0.33", "0,33", "least takes a number with a decimal point"),
            ("0.33", "0.5", "[check share] has 'least' above 'most'"),
            ("most = 0\n", "", "[check quiet] needs 'absent', or a measure"),
            ("most = 0\n", "absent = dedlock\n", "did you mean 'deadlock'?"),
            ("[check quiet]", "[check once]", "goal is given twice"),
            ("[check quiet]", "[quiet]", "goal must be under [lab] or [check NAME]"),
            ("= count type=MPI_Send", "= cuont", "cuont"),
            ("rank=0", "rnak=0", "rnak"),
            ("rank=0", "rank=zero", "'zero' is no number"),
            ("rank=0", "kind=colective", "the nearest is 'collective'"),
            ("rank=0", "rank = 0", "write DIM=VALUES, with no spaces"),
            (SETTINGS[SETTINGS.index("[check"):], "", "anything would pass"),
        ]:
            with self.subTest(new):
                (self.lab / "lab.ini").write_text(SETTINGS.replace(old, new))
                listed = self.mpitop("lab", "list", status=1)
                self.assertIn(message, listed.stderr)
                self.assertEqual(len(listed.stdout.splitlines()), 10)

    def test_wrong_calls(self):
        for words, status, message in [
            (["run", "dedlock"], 1, "did you mean 'deadlock'?"),
            (["check", "once", "absent.c"], 1, "cannot read absent.c"),
            (["start", "once", "no/such/folder"], 1, "cannot make the folder"),
            (["chain"], 2, "say list, run, start or check first"),
            (["run"], 2, "name a lab"),
            (["check", "once", "-n", "9"], 2, "lab check takes no --ranks"),
            (["check", "once", "a.c", "--solution"], 2, "not both"),
            (["list", "once"], 2, "one word too many"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.mpitop("lab", *words, status=status).stderr)
