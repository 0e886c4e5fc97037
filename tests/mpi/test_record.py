"""mpitop record: what the job and the user see of it, and its answers to bad input."""
# labels: asan tsan
import fcntl
import os
import shlex
import signal
import stat
import subprocess
import termios
import time
from pathlib import Path

from harness import MPIS, MPITOP, launcher, program, wait_for
from jobs import JobCase, descendants, records


def shell(words):
    return shlex.join(map(str, words))


class BadInput(JobCase):
    def refused(self, *words, status, says):
        done = self.mpitop("record", *words, status=status)
        self.assertIn(says, done.stderr)
        self.assertEqual(list(self.folder.glob("*.mpitop")), [])
        self.assertFalse((self.folder / "ran").exists())

    def test_a_command_that_cannot_run(self):
        (self.folder / "text").write_text("words\n")
        (self.folder / "job.sh").write_text("#!/no/such/shell\n")
        (self.folder / "job.sh").chmod(0o755)
        self.refused("mpiexecc", status=127, says="'mpiexecc': command not found")
        self.refused("./app", status=127, says="'./app': no such file")
        self.refused("job.sh", status=127, says="say ./job.sh")
        self.refused("./job.sh", status=127, says="its interpreter was not found")
        self.refused("./text", status=126, says="not an executable file")

    def test_a_path_that_cannot_be_written_stops_the_job_from_starting(self):
        for path, cause in [("none/a.mpitop", "its folder does not exist"),
                            ("/dev/null", "not a regular file"), ("/proc/version/a", "Not a dir"),
                            ("x" * 300, "too long")]:
            self.refused("-o", path, "touch", "ran", status=1, says=cause)

    def test_wrong_options(self):
        self.refused(status=2, says="give the command that starts the job")
        self.refused("--on-deadlock=kill", "touch", "ran", status=2, says="abort")
        self.refused("--local", "--ports", "5000", "touch", "ran", status=2, says="excludes")
        self.refused("--interface", "lo,eth99", "touch", "ran", status=1, says="'eth99' is no")
        for ports in ["0", "9-8", "1-70000", "-5", "5-", "http", "5,6"]:
            self.refused("--ports", ports, "touch", "ran", status=2, says="50000-50100")

    def test_a_job_without_ranks_keeps_its_status_and_gets_an_explanation(self):
        _, done = self.record("sh", "-c", "exit 3", status=3)
        self.assertIn("no MPI rank reported", done.stderr)
        self.assertIn("links MPI dynamically", done.stderr)


class Recording(JobCase):
    def test_the_job_keeps_its_streams_and_status(self):
        script = f"cat; echo oops >&2; {shell(launcher(2))} {program('pulse')} >out; exit 7"
        job = self.start(MPITOP, "record", "-o", "a", "sh", "-c", script, stdin=subprocess.PIPE)
        out, err = job.communicate("typed\n\033[1m", timeout=60)
        self.assertEqual((job.returncode, out), (7, "typed\n\033[1m"))
        self.assertRegex(err, r"^oops\nmpitop: pulse, 2 ranks")
        self.assert_exact(self.folder / "a", (self.folder / "out").read_text())
        self.assertEqual(self.report(self.folder / "a")["exit_status"], 7)

    def test_closed_streams_change_neither_status_nor_recording(self):
        script = 'exec "$0" record -o a -- sh -c "echo x; echo y >&2; exit 5" <&- >&- 2>&-'
        self.run_command("sh", "-c", script, MPITOP, status=5)
        self.assertTrue(records(self.folder / "a")["closed"])
        job = self.start(MPITOP, "record", "sh", "-c", "exit 6")
        job.stderr.close()
        self.assertEqual(job.wait(30), 6)

    def test_a_recording_is_private_named_after_the_program_and_never_overwritten(self):
        self.mpitop("record", *launcher(1), program("pulse"))
        [path] = self.folder.glob("pulse-*.mpitop")
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        before = path.read_bytes()
        done = self.mpitop("record", "-o", path, "true")
        self.assertIn(f"exists; recording to {path.with_suffix('')}-2.mpitop", done.stderr)
        self.assertEqual(path.read_bytes(), before)

    def test_signals_reach_the_job(self):
        script = "trap 'exit 9' $0; touch ready$0; while sleep 0.05; do :; done"
        for name in ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2"]:
            number = getattr(signal, "SIG" + name)
            job = self.start(MPITOP, "record", "bash", "-c", script, name,
                             preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
            wait_for((self.folder / f"ready{name}").exists, "the job")
            job.send_signal(number)
            self.assertEqual(job.wait(30), 9, name)
        self.record("sh", "-c", "kill -KILL $$", status=137)

    def test_a_terminals_interrupt_reaches_the_job_once(self):
        script = "trap 'echo INT' INT; touch ready; until [ -e stop ]; do sleep 0.05; done; exit 5"
        terminal, line = os.openpty()
        self.addCleanup(os.close, terminal)
        job = self.start(MPITOP, "record", "sh", "-c", script, stdin=line,
                         preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL),
                                             fcntl.ioctl(0, termios.TIOCSCTTY, 0)))
        os.close(line)
        wait_for((self.folder / "ready").exists, "the job")
        job.send_signal(signal.SIGSTOP)  # so that a second one could not merge with the first
        os.write(terminal, b"\x03")
        self.assertEqual(job.stdout.readline(), "INT\n")
        job.send_signal(signal.SIGCONT)
        time.sleep(0.3)
        self.assertEqual(self.finish(job, status=5)[0], "")

    def test_the_job_inherits_no_descriptor_limit_or_signal_setting_of_ours(self):
        script = "ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n; umask"
        nohup = ["sh", "-c", "trap '' HUP; ulimit -Sn 200; exec \"$@\"", "-"]
        alone = self.run_command(*nohup, "sh", "-c", script)
        watched = self.run_command(*nohup, MPITOP, "record", "sh", "-c", script)
        self.assertEqual(watched.stdout, alone.stdout)

    def test_launches_of_a_script_are_steps_also_when_they_overlap(self):
        runs = [shell([*launcher(2, mpi), program("pulse", mpi)]) for mpi in MPIS]
        path, _ = self.record("sh", "-c", f"{runs[0]} & {runs[0]}; wait; {runs[-1]}")
        counts = self.table(path, "step:rank/type/count")
        self.assertEqual({label: row["MPI_Allreduce"] for label, row in counts.items()},
                         {f"{step}:{rank}": 10 for step in range(3) for rank in range(2)})

    def test_two_jobs_at_once_do_not_mix(self):
        jobs = [self.begin(*self.pulse(ranks=ranks), ranks=ranks) for ranks in (2, 3)]
        family = [pid for job, _, _ in jobs for pid in descendants(job.pid)]
        for job, path, _ in jobs:
            self.assert_exact(path, self.finish(job)[0])
        self.assert_gone(family)

    def test_a_deadlock_is_said_when_it_happens_and_can_end_the_job(self):
        self.stop.touch()
        script = shell(self.pulse("deadlock")) + "; sleep 100"
        job, path, _ = self.begin("sh", "-c", script, flags=["--on-deadlock=abort"])
        family = descendants(job.pid)
        _, err = self.finish(job, status=143)
        self.assertRegex(err, r"(?s)Deadlock.*MPI_Recv.*pulse.c:\d+.*ending the job")
        endings = [found["text"] for found in self.report(path)["findings"]
                   if found["kind"] == "abnormal_end"]
        self.assertRegex(endings[0], "^The job was stopped through mpitop")
        self.assert_gone(family)

    def test_the_users_preload_and_ours_both_reach_the_ranks(self):
        library = "libz.so.1"
        rank = ["sh", "-c", f"grep -q libz /proc/$$/maps && exec {program('pulse')}"]
        for words, env in [([*launcher(1), *rank], {"LD_PRELOAD": library}),
                           ([*launcher(1), "-genv", "LD_PRELOAD", library, *rank], {}),
                           ([*launcher(1), "env", f"LD_PRELOAD={library}", *rank], {}),
                           ([*launcher(1), "env", f"LD_PRELOAD=libm.so.6 {library}", *rank], {})]:
            path, done = self.record(*words, env=env)
            self.assert_exact(path, done.stdout)


class Ports(JobCase):
    """In a network namespace whose one interface leads nowhere."""

    def listens(self, *launch, flags=(), env=None):
        self.need_root()
        self.env.pop("MPITOP_INTERFACE", None)
        self.stop.unlink(missing_ok=True)
        setup = ("ip link set lo up && ip link add eth0 up type veth peer eth1 && "
                 "ip address add 192.0.2.1/24 dev eth0 && exec \"$@\"")
        job, path, found = self.begin(*launch, flags=flags, env=env,
                                      prefix=["unshare", "--net", "sh", "-c", setup, "-"])
        collector = Path(f"/proc/{found['collector']}")
        sockets = {os.readlink(link) for link in (collector / "fd").iterdir()}
        states = [row[3] for table in ("tcp", "tcp6")
                  for row in map(str.split, (collector / "net" / table).read_text().splitlines())
                  if f"socket:[{row[9]}]" in sockets]
        self.assert_exact(path, self.finish(job)[0])
        self.assertLessEqual(set(states), {"0A"}, "ranks on this host do not use TCP")
        return bool(states)

    def test_a_port_is_opened_only_if_ranks_may_run_elsewhere(self):
        script = ["sh", "-c", shell(self.pulse())]
        for mpi in MPIS:
            self.assertFalse(self.listens(*self.pulse(mpi=mpi)))
        self.assertFalse(self.listens(*script, flags=["--local"]))
        self.assertTrue(self.listens(*script))
