"""Real jobs, watched live in tmux."""
# labels: asan
import contextlib
import os
import re
import shlex
import shutil
import signal
from pathlib import Path

from harness import launcher, wait_for
from jobs import JobCase, pulses, records
from screens.screen import ScreenCase, Terminal

SCALAPACK = next(Path("/usr/lib").glob("*/scalapack/mpich-tests"), None)


class Watching(ScreenCase, JobCase):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "job.mpitop"
        self.terminal = Terminal(self, (120, 40))
        self.addCleanup(self.end_ranks)

    def end_ranks(self):
        """A job outlives its terminal, so a test that fails halfway must end it."""
        for found in filter(None, map(records, self.folder.glob("*.mpitop"))):
            for pid in (process["pid"] for process in found["processes"]):
                with contextlib.suppress(OSError):
                    if self.folder.samefile(f"/proc/{pid}/cwd"):
                        os.kill(pid, signal.SIGKILL)

    def watch(self, *launch):
        self.terminal.start("-o", self.path, *launch)

    def tour(self, terminal, *calls):
        """Goes through the screens of a job of two ranks that has made these calls."""
        for key, shown in (("1", [r"^│› +0 ", r"^│ +1 ", "Efficiency"]), ("2", ["Rank 0 at"]),
                           ("3", ["Hosts", "node/cpu", "node:thread/type"]), ("4", calls),
                           ("5", ["0 → 1|1 → 0"]), ("6", ["Efficiency over time"])):
            terminal.press(key)
            for pattern in shown:
                terminal.wait(pattern)

    def watch_and_replay(self, launch, calls, last_words):
        """Returns all that the terminal was left with."""
        # The job starts only once the screen is up, so that it is watched from its start.
        gate = self.folder / "gate"
        self.watch("sh", "-c", f'until [ -e {gate} ]; do sleep 0.02; done; exec "$@"', "-", *launch)
        self.terminal.wait(r"LIVE(.*\n)*.*Waiting for the first rank")
        gate.touch()
        self.terminal.wait("2 ranks on 1 node")
        self.tour(self.terminal, *calls)
        self.terminal.wait("ENDED")
        self.terminal.press("7")
        self.terminal.wait(last_words)
        self.terminal.press("q")
        self.assertEqual(self.terminal.finish(), 0)
        printed = self.terminal.history()

        self.terminal.start("replay", self.path, before="clear;")
        self.terminal.wait("PLAY 1x|ENDED")
        self.terminal.type("ffffff")
        self.terminal.wait("ENDED")
        self.tour(self.terminal, *calls)
        self.assertTrue(self.report(self.path)["complete"])
        return printed

    def test_netpipe(self):
        if not shutil.which("NPmpich2"):
            self.skipTest("needs NetPIPE")
        # -i checks every byte that arrives, and so has results that do not depend on timing.
        launch = [*launcher(2), "NPmpich2", "-i", "-u", "65536", "-n", "20", "-p", "0", "-o"]
        plain = self.run_command(*launch, "plain.out")
        printed = self.watch_and_replay([*launch, "watched.out"], ["MPI_Send", "MPI_Recv"],
                                        "Integrity check passed")
        # A result is written to stderr in two pieces, and on a terminal stdout may come between.
        results = r"\d+ bytes +\d+ times -->|Integrity check \w+"
        self.assertGreater(len(re.findall(results, plain.stderr)), 2 * 20)
        self.assertEqual(re.findall(results, printed), re.findall(results, plain.stderr))
        self.assertEqual((self.folder / "watched.out").read_text(),
                         (self.folder / "plain.out").read_text())

    def test_scalapack(self):
        if not SCALAPACK:
            self.skipTest("needs ScaLAPACK's test programs")
        lines = (SCALAPACK / "LU.dat").read_text().splitlines()
        grids = next(i for i, line in enumerate(lines) if "process grids" in line)
        lines[grids:grids + 3] = ["2", "1 2", "2 1"]
        (self.folder / "LU.dat").write_text("\n".join(lines) + "\n")
        launch = [*launcher(2), SCALAPACK / "xdlu"]
        plain = self.run_command(*launch).stdout
        printed = self.watch_and_replay(launch, ["MPI_Bcast"], "END OF TESTS")

        def results(text):  # without the three columns of times
            return [line.split()[:8] + line.split()[11:] if line.startswith("WALL") else line
                    for line in re.findall(r"^WALL.*\w|\d+ tests .*\w", text, re.M)]
        self.assertIn("0 tests completed and failed residual checks", results(plain))
        self.assertGreater(len(results(plain)), 50)
        self.assertEqual(results(printed), results(plain))

    def test_rewinding_leaving_attaching_and_stopping(self):
        first, second = self.terminal, Terminal(self)
        first.start("-o", self.path, *self.pulse(), before="SLURM_JOB_ID=4711")
        first.wait(r"LIVE 00:0[1-9]")
        first.type(" 0")
        first.wait(r"PAUSED 00:00\.0")
        first.type("$q")
        first.wait(r"LIVE(.*\n)*.*The job is still running")
        first.press("Escape")
        first.wait("still running", present=False)

        second.start()
        second.wait(r"running +4711 ")
        second.press("Enter")
        second.wait(r"pulse +2 ranks.*LIVE")
        first.type("ql")
        self.assertEqual(first.finish(), 0)
        first.wait("the job goes on")

        first.start("attach", "4711")
        first.wait("LIVE")
        first.type("qs")
        self.assertEqual(first.finish(), 0)
        second.wait(r"STOPPED(.*\n)*.*stopped with the job")
        self.assertRegex(self.mpitop().stdout, r"stopped +4711 .*job\.mpitop")

    def test_a_lost_terminal_costs_the_job_nothing(self):
        self.watch("sh", "-c", shlex.join(map(str, self.pulse())) + " >printed")
        self.terminal.wait("2 ranks.*LIVE")
        viewer = self.terminal.viewer()
        self.terminal.close()
        self.assert_gone([viewer])
        self.stop.touch()
        wait_for(lambda: self.report(self.path)["complete"], "the job to finish")
        self.assert_exact(self.path, (self.folder / "printed").read_text())

    def test_a_deadlock_shows_while_it_lasts(self):
        self.stop.touch()
        self.watch(*self.pulse("deadlock"))
        self.terminal.wait(r"▲ .*Deadlock:")
        self.terminal.wait(r"^│ +1 .* MPI_\w+ \d\.\d+ s")
        self.terminal.press("6")
        self.terminal.wait(r"Deadlock(.*\n)*.*pulse\.c:\d+")
        self.terminal.press("C-c", "C-c")
        self.terminal.finish()
        self.assert_gone([process["pid"] for process in records(self.path)["processes"]])

    def test_output_and_status_are_the_jobs_own(self):
        self.stop.touch()
        job = shlex.join(map(str, self.pulse()))
        self.watch("sh", "-c", rf"{job}; printf '\033]2;taken\007\033[31mred\n' >&2; exit 3")
        self.terminal.wait(r"EXIT 3(.*\n)*.*! red")
        self.terminal.press("q")
        self.assertEqual(self.terminal.finish(), 3)
        self.assertEqual(len(pulses(self.terminal.history())), 2)
        self.assertEqual(self.terminal.screen().cell("^red").foreground, None)
        self.assertNotEqual(self.terminal.ask("pane_title"), "taken")

    def test_a_job_without_ranks_closes_the_screen(self):
        self.watch("sh", "-c", "echo no such thing; exit 5")
        self.assertEqual(self.terminal.finish(), 5)
        self.terminal.wait(r"^no such thing(.*\n)*.*no MPI rank reported")
        self.terminal.start("no-such-launcher")
        self.assertEqual(self.terminal.finish(), 127)

    def test_the_demo(self):
        self.terminal.start("demo", "-n", "6")
        self.terminal.wait(r"6 ranks on 1 node.*LIVE(.*\n)*.*MPI_Allreduce")
        self.terminal.type("qs")
        self.terminal.finish()
        printed = self.mpitop("demo", "--seconds", "1").stdout
        self.assertRegex(printed, r"(?s)[24] ranks.*fficiency.*MPI_Allreduce")

    def test_without_a_terminal_it_records(self):
        self.stop.touch()
        self.assert_exact(self.path, self.mpitop("-o", self.path, *self.pulse()).stdout)
