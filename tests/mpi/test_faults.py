"""Whatever befalls the job, the recording tells of it; whatever befalls mpitop, the job goes on."""
# labels: asan
import os
import signal
import time
from pathlib import Path

from harness import MPIS, MPITOP, wait_for
from jobs import SECOND, JobCase, descendants, pulses, records, signal_all


class JobFaults(JobCase):
    def assert_recent(self, path, killed):
        for process in records(path)["processes"]:
            self.assertGreater(process["end"], killed - SECOND)

    def assert_told(self, path, story):
        """The recording says how the job ended and where its ranks were."""
        finding = self.finding(path, "abnormal_end")
        self.assertTrue(records(path)["closed"])
        self.assertIn(story, finding["text"])
        self.assertRegex(" ".join(finding["evidence"]), r"pulse\.c:\d+")
        return finding

    def test_sigkill_to_every_process_of_the_job(self):
        job, path, found = self.begin(*self.pulse())
        ours = descendants(found["collector"]) + [job.pid]
        time.sleep(1.2)
        victims = [pid for pid in descendants(job.pid) if pid not in ours]
        killed = time.time_ns()
        signal_all(victims, signal.SIGKILL)
        self.finish(job, status=137)
        self.assert_told(path, "SIGKILL")
        self.assert_recent(path, killed)
        self.assert_gone(ours)

    def test_a_schedulers_sigterm_to_all_of_them_and_mpitop(self):
        job, path, _ = self.begin(*self.pulse())
        time.sleep(1.2)
        family, killed = descendants(job.pid), time.time_ns()
        signal_all(family, signal.SIGTERM)
        job.communicate(timeout=30)
        self.assert_told(path, "SIGTERM")
        self.assert_recent(path, killed)
        self.assertEqual(self.report(path)["exit_status"], job.returncode)
        self.assert_gone(family)

    def test_abort_and_crash_keep_the_launchers_status(self):
        self.stop.touch()
        for mpi in MPIS:
            for ending, story in [("abort", "MPI_Abort with code 42"), ("crash", "died")]:
                with self.subTest(mpi=mpi, ending=ending):
                    path, done = self.record(*self.pulse(ending, mpi=mpi), status=None)
                    self.assertIn(done.returncode, (42,) if ending == "abort" else (9, 137))
                    self.assertEqual(self.report(path)["exit_status"], done.returncode)
                    finding = self.assert_told(path, story)
                    if ending == "abort":
                        self.assertEqual(finding["ranks"], [1])

    def test_ranks_that_use_up_their_descriptors_lose_none_to_the_agent(self):
        job, path, _ = self.begin(*self.pulse("hoard"))
        out, _ = self.finish(job)
        self.assert_exact(path, out)
        alone = self.run_command(*self.pulse("hoard")).stdout
        self.assertEqual([line["hoarded"] for line in pulses(out)],
                         [line["hoarded"] for line in pulses(alone)])


class CollectorFaults(JobCase):
    def assert_unharmed(self, output):
        lines = pulses(output)
        self.assertEqual([line["rank"] for line in lines], [0, 1])
        for line in lines:
            # The agent waits 1.5 s; the rest is for MPI_Finalize on a busy machine.
            self.assertLess(line["after_finalize"] - line["before_finalize"], 3 * SECOND)

    def test_a_killed_collector(self):
        job, path, found = self.begin(*self.pulse())
        family = descendants(job.pid)
        os.kill(found["collector"], signal.SIGKILL)
        out, err = self.finish(job)
        self.assert_unharmed(out)
        self.assertIn("the collector was ended by signal 9", err)
        self.assertIn("cut short", self.report(path)["damage"])
        self.assert_gone(family)

    def test_a_collector_that_is_stopped_until_the_end(self):
        job, path, found = self.begin(*self.pulse())
        family = descendants(job.pid)
        os.kill(found["collector"], signal.SIGSTOP)
        self.assert_unharmed(self.finish(job)[0])
        self.assertTrue(records(path)["closed"])
        self.assert_gone(family)

    def test_a_collector_that_is_stopped_for_a_while_loses_nothing(self):
        job, path, found = self.begin(*self.pulse())
        os.kill(found["collector"], signal.SIGSTOP)
        time.sleep(3)
        os.kill(found["collector"], signal.SIGCONT)
        self.assert_exact(path, self.finish(job)[0])
        gaps = [note["process"] for note in records(path)["notes"] if note["gap"]]
        self.assertEqual(sorted(gaps), [0, 1])

    def test_the_recording_goes_on_when_mpitop_record_is_killed(self):
        job, path, _ = self.begin(*self.pulse())
        family = descendants(job.pid)
        job.kill()
        self.assert_exact(path, self.finish(job, status=-9)[0])
        self.assertIsNone(self.report(path)["exit_status"])
        self.assert_gone(family)

    def test_the_next_run_removes_what_sigkill_left(self):
        job, _, _ = self.begin(*self.pulse())
        signal_all(descendants(job.pid), signal.SIGSTOP)
        family = descendants(job.pid)
        signal_all(family, signal.SIGKILL)
        self.assert_gone(family)
        self.assertEqual(len(list(self.temporary.glob("mpitop-*"))), 1)
        self.record("true")

    def test_a_disk_that_fills(self):
        self.need_root()
        script = """mkdir small; mount -t tmpfs -o size=16k none small
                    "$0" record -o small/run -- "$@"; status=$?; cp small/run run; exit $status"""
        job = self.start("unshare", "--mount", "sh", "-c", script, MPITOP, *self.pulse())
        inside = Path(f"/proc/{job.pid}/root{self.folder}/small/run")
        wait_for(lambda: inside.exists() and inside.stat().st_size == 16384, "the disk to fill")
        out, err = self.finish(job)
        self.assert_unharmed(out)
        self.assertIn("ends early: cannot write the recording: No space left on device", err)
        report = self.report(self.folder / "run")
        self.assertEqual((report["ranks"], report["complete"]), (2, False))

    def test_a_collector_without_descriptors_says_so_and_does_not_spin(self):
        path = self.folder / "a.mpitop"
        wait = "until [ -e go ]; do sleep 0.02; done; exec \"$@\""
        job = self.start(MPITOP, "record", "-o", path, "sh", "-c", wait, "-", *self.pulse())
        collector = wait_for(lambda: records(path), "the recording")["collector"]
        wait_for(lambda: list((self.folder / "state").rglob("*.job")), "the job's entry")
        used = {int(name) for name in os.listdir(f"/proc/{collector}/fd")}
        first_free = min(set(range(len(used) + 1)) - used)
        self.run_command("prlimit", f"--nofile={first_free}", "--pid", collector)
        (self.folder / "go").touch()
        wait_for(lambda: records(path)["notes"], "a note")
        time.sleep(1)
        with open(f"/proc/{collector}/stat") as status:
            ticks = sum(map(int, status.read().split()[13:15]))
        self.assertLess(ticks / os.sysconf("SC_CLK_TCK"), 0.3)
        out, err = self.finish(job)
        self.assert_unharmed(out)
        self.assertIn("ran out of descriptors", err)
