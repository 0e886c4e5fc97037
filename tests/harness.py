"""What every test driver and benchmark needs: the build tree, launchers and a scratch folder."""
import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("MPITOP_BUILD", SOURCE / "build"))
MPITOP = BUILD / "bin" / "mpitop"
WORK = BUILD / "bin" / "mpitop-work"

CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
MPIS = [mpi for mpi in ("mpich", "openmpi") if CACHE.get(f"MPITOP_{mpi}_mpicc")]
SANITIZER = CACHE["MPITOP_SANITIZE"]
if "openmpi" not in MPIS:
    print("[  SKIPPED ] every run under Open MPI: the build did not find it")

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    # Spares each Open MPI job a search for network cards.
    OMPI_MCA_pml="ob1",
    # Jobs that might reach other hosts listen only on loopback.
    MPITOP_INTERFACE="lo",
    # The preloaded agent comes before the sanitizer's runtime, and the MPIs leak by design.
    ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0",
)
if SANITIZER == "tsan":
    # It cannot see the atomics of the MPIs and ZeroMQ, nor live with UCX's hooks on mmap.
    os.environ.update(TSAN_OPTIONS="ignore_noninstrumented_modules=1:detect_deadlocks=0",
                      UCX_MEM_EVENTS="no")


def tool(mpi, name):
    """The path of an MPI's mpicc, mpicxx, mpifort or mpiexec."""
    return CACHE[f"MPITOP_{mpi}_{name}"]


def launcher(ranks, mpi="mpich"):
    """The words that start `ranks` ranks on this host, however few cores it has."""
    crowded = ["--oversubscribe", "--mca", "mpi_yield_when_idle", "1"] if mpi == "openmpi" else []
    return [tool(mpi, "mpiexec"), *crowded, "-n", str(ranks)]


def program(name, mpi="mpich"):
    """The built form of tests/mpi/programs/<name>.c."""
    return BUILD / "tests" / mpi / name


def wait_for(condition, what, seconds=30):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return value


def end(process):
    """Ends a process made by Case.start: politely first, so that a launcher ends its ranks."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, number)
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                pass
    for stream in (process.stdin, process.stdout, process.stderr):
        if stream:
            stream.close()


class Case(unittest.TestCase):
    """A test with a scratch folder, `self.folder`, in which its commands run."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="mpitop-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.env = dict(os.environ, XDG_CONFIG_HOME=str(self.folder / "config"),
                        XDG_STATE_HOME=str(self.folder / "state"))
        self.recordings = 0

    def start(self, *words, env=None, **options):
        """Starts a command in a process group of its own, which ends with the test."""
        options = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                       text=True, cwd=self.folder) | options
        process = subprocess.Popen([str(word) for word in words], env=self.env | (env or {}),
                                   start_new_session=True, **options)
        self.addCleanup(end, process)
        return process

    def run_command(self, *words, status=0, timeout=120, **options):
        """Runs a command to its end and checks its exit status, unless `status` is None."""
        process = self.start(*words, **options)
        out, err = process.communicate(timeout=timeout)
        if status is not None:
            self.assertEqual(process.returncode, status, f"{process.args}\n{out}\n{err}")
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def mpitop(self, *words, **options):
        return self.run_command(MPITOP, *words, **options)

    def record(self, *launch, flags=(), **options):
        """Records a job. Returns the recording's path and the finished command."""
        self.recordings += 1
        path = self.folder / f"run-{self.recordings}.mpitop"
        return path, self.mpitop("record", "-o", path, *flags, "--", *launch, **options)

    def simulate(self, ranks, seconds, ranks_per_node=4, seed=1):
        """The path of a new recording of a simulated job."""
        self.recordings += 1
        path = self.folder / f"run-{self.recordings}.mpitop"
        simulator = BUILD / "tests" / "simulate-job"
        self.run_command(simulator, path, ranks, seconds, ranks_per_node, seed)
        return path

    def report(self, path, *words):
        return json.loads(self.mpitop("report", path, "--format", "json", *words).stdout)

    def table(self, path, spec, *words):
        """One table of a recording, as {row label: {column label: value}}."""
        table = self.report(path, "--table", spec, *words)["tables"][0]
        return {row: dict(zip(table["columns"], values))
                for row, values in zip(table["rows"], table["values"])}
