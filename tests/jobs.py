"""For tests that act on a job while it is being recorded. Most run tests/mpi/programs/pulse.c."""
import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, MPITOP, Case, launcher, program, wait_for

SECOND = 10**9


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def descendants(pid):
    """The process and all below it."""
    found = [pid]
    for parent in found:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for children in Path(f"/proc/{parent}/task").glob("*/children"):
                with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a thread ended
                    found += map(int, children.read_text().split())
    return found


def signal_all(pids, number):
    """The end of one process may take others with it before their turn."""
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def records(path):
    """The records of a recording, or None while the file cannot be opened."""
    done = subprocess.run([BUILD / "tests" / "dump-recording", "--records", path],
                          capture_output=True)
    return json.loads(done.stdout) if done.returncode == 0 else None


def pulses(output):
    """What each rank of pulse printed, in the order of ranks."""
    lines = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    return sorted(lines, key=lambda line: line["rank"])


class JobCase(Case):
    """Fails a test that leaves one of mpitop's sockets or folders behind."""

    def setUp(self):
        super().setUp()
        temporary = tempfile.TemporaryDirectory(prefix="t")  # short, to leave room for sockets
        self.addCleanup(temporary.cleanup)
        self.temporary = Path(temporary.name)
        self.env["TMPDIR"] = temporary.name
        self.stop = self.folder / "stop"
        self.addCleanup(self.stop.touch)

    def tearDown(self):
        wait_for(lambda: not list(self.temporary.glob("mpitop-*")), "mpitop's folder to go", 10)

    def pulse(self, *ending, ranks=2, mpi="mpich"):
        """The words for a job that runs until `self.stop` exists."""
        return [*launcher(ranks, mpi), program("pulse", mpi), self.stop, *ending]

    def await_ranks(self, path, ranks=2, job=None):
        """Waits until so many ranks have come through MPI_Init, and returns the records."""
        def started():
            if job and job.poll() is not None:
                self.fail(f"the job ended early: {job.communicate()}")
            found = records(path)
            up = found and [process for process in found["processes"] if process["init_return"]]
            return found if up and len(up) >= ranks else None
        return wait_for(started, f"{ranks} ranks in {path}")

    def begin(self, *launch, ranks=2, flags=(), prefix=(), path=None, **options):
        """Starts recording. Returns the process, the path and the records, once the ranks run."""
        self.recordings += 1
        path = path or self.folder / f"run-{self.recordings}.mpitop"
        job = self.start(*prefix, MPITOP, "record", "-o", path, *flags, "--", *launch, **options)
        return job, path, self.await_ranks(path, ranks, job)

    def finish(self, job, status=0):
        """Lets pulse end, and returns its stdout and stderr."""
        self.stop.touch()
        out, err = job.communicate(timeout=60)
        self.assertEqual(job.returncode, status, out + err)
        return out, err

    def assert_exact(self, path, output):
        """The recording is complete, and has every one of pulse's reductions."""
        counts = self.table(path, "rank/type/count")
        self.assertEqual({int(rank): row["MPI_Allreduce"] for rank, row in counts.items()},
                         {line["rank"]: line["rounds"] for line in pulses(output)})
        self.assertTrue(self.report(path)["complete"])

    def assert_gone(self, pids):
        wait_for(lambda: not any(map(alive, pids)), f"processes {pids} to end", 10)

    def finding(self, path, kind):
        findings = self.report(path)["findings"]
        self.assertIn(kind, [finding["kind"] for finding in findings])
        return next(finding for finding in findings if finding["kind"] == kind)

    def need_root(self):
        if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "--net", "true"]).returncode:
            self.skipTest("needs root, to make namespaces")
