"""Real jobs that hang, that only seem to, that are started wrongly, or that end badly."""
import re
import signal
import tempfile
import unittest
from pathlib import Path

from harness import MPIS, MPITOP, SOURCE, Case, launcher, program, wait_for

LINES = {line.split("/* ")[-1].split()[0]: number for number, line in
         enumerate((SOURCE / "tests/mpi/programs/stuck.c").read_text().splitlines(), 1)
         if line.endswith("*/") and ";" in line}

# The ranks to run, those to be named, and what the diagnosis should say.
DEADLOCKS = {
    "head_to_head": (2, [0, 1], ["MPI_Send at stuck.c:{send}", "MPI_Sendrecv"]),
    "receive_cycle": (3, [0, 1, 2], ["MPI_Recv at stuck.c:{recv}", "Rank 2 -> rank 0"]),
    "wait_cycle": (2, [0, 1], ["MPI_Wait at stuck.c:{wait}"]),
    "waitall_cycle": (2, [0, 1], ["MPI_Waitall at stuck.c:{waitall}", "tag 1"]),
    "wrong_tag": (2, [0, 1], ["tag 7", "tag 8", "same tag"]),
    "mismatch": (2, [0, 1], ["MPI_Barrier at stuck.c:{barrier}",
                             "MPI_Allreduce at stuck.c:{allreduce}"]),
    "finalized": (2, [0, 1], ["MPI_Recv at stuck.c:{recv}", "finalize"]),
}

# The ranks to run, and those to be named.
STALLS = {"long_phase": (3, [1]), "any_source": (3, [2]), "other_thread": (2, []),
          "slow_reduction": (2, [])}


class Job:
    """A job under `mpitop record`, running beside others, with its stderr in a file."""

    def __init__(self, case, name, ranks, mpi="mpich", flags=()):
        self.name = f"{name}-{mpi}"
        self.path = case.folder / f"{self.name}.mpitop"
        self.log = case.folder / f"{self.name}.log"
        # Open MPI's launchers trip over each other's folders if they start at once.
        with self.log.open("w") as log:
            self.process = case.start(MPITOP, "record", "-o", self.path, *flags, "--", "nice",
                                      *launcher(ranks, mpi), program("stuck", mpi), name,
                                      stderr=log, env={"TMPDIR": tempfile.mkdtemp(dir=case.folder)})

    def await_words(self, words):
        wait_for(lambda: words in self.log.read_text(), f"'{words}' from {self.name}", 60)


class Stuck(Case):
    def findings(self, path, *words):
        return {each["kind"]: each for each in self.report(path, *words)["findings"]}

    def check_deadlocks(self, names, mpi):
        jobs = {name: Job(self, name, DEADLOCKS[name][0], mpi, ["--on-deadlock=abort"])
                for name in names}
        for name, job in jobs.items():
            with self.subTest(name):
                self.assertNotEqual(job.process.wait(60), 0)
                _, ranks, parts = DEADLOCKS[name]
                first = self.report(job.path)["findings"][0]
                self.assertEqual((first["kind"], first["ranks"]), ("deadlock", ranks), first)
                for part in parts:
                    self.assertIn(part.format(**LINES).lower(), job.log.read_text().lower())

    def test_deadlocks_are_told_and_aborted(self):
        self.check_deadlocks(DEADLOCKS, "mpich")

    @unittest.skipUnless("openmpi" in MPIS, "needs Open MPI")
    def test_deadlocks_under_open_mpi(self):
        self.check_deadlocks(["head_to_head", "waitall_cycle", "finalized"], "openmpi")

    def test_a_killed_hung_job_keeps_its_diagnosis(self):
        job = Job(self, "head_to_head", 2)
        job.await_words("Deadlock")
        self.assertEqual(self.report(job.path, "--to", "3")["findings"][0]["kind"], "deadlock")
        wait_for(lambda: self.report(job.path)["elapsed"] > 5.5, "two more checks of the job", 60)
        self.assertEqual(job.log.read_text().count("Deadlock"), 1)
        self.assertIsNone(job.process.poll())
        job.process.send_signal(signal.SIGTERM)
        job.process.wait(30)
        findings = self.findings(job.path)
        self.assertEqual(list(findings)[:2], ["deadlock", "abnormal_end"])
        self.assertIn("SIGTERM", findings["abnormal_end"]["text"])

    def test_stalls_are_told_and_left_to_run(self):
        jobs = {name: Job(self, name, ranks, flags=["--on-deadlock=abort"])
                for name, (ranks, _) in STALLS.items()}
        for name, job in jobs.items():
            job.await_words("Stall")
            self.assertEqual(self.findings(job.path)["stall"]["ranks"], STALLS[name][1], name)
        (self.folder / "go").touch()
        for job in jobs.values():
            self.assertEqual(job.process.wait(30), 0, job.log.read_text())
            self.assertNotIn("Deadlock", job.log.read_text())
            self.assertNotIn("stall", self.findings(job.path))

    def test_bad_endings_name_the_rank_and_where_the_others_were(self):
        for mpi in MPIS:
            for name, words in (("abort", "MPI_Abort with code 7"), ("crash", "SIGSEGV"),
                                ("exit", "without calling MPI_Finalize")):
                with self.subTest(name=name, mpi=mpi):
                    path, _ = self.record(*launcher(2, mpi), program("stuck", mpi), name,
                                          status=None)
                    ending = self.findings(path)["abnormal_end"]
                    self.assertIn(words, ending["text"])
                    self.assertIn(ending["ranks"], [[1], []] if name == "crash" else [[1]])
                    self.assertRegex("\n".join(ending["evidence"]),
                                     f"Rank 0 .*in MPI_Barrier at stuck.c:{LINES['barrier']}")

    @unittest.skipUnless("openmpi" in MPIS, "needs Open MPI")
    def test_the_wrong_launcher(self):
        for mpi, other in (("mpich", "openmpi"), ("openmpi", "mpich")):
            with self.subTest(mpi):
                path, done = self.record(*launcher(2, other), program("stuck", mpi))
                finding = self.report(path)["findings"][0]
                self.assertEqual(finding["kind"], "wrong_launcher")
                self.assertIn(f"mpiexec.{mpi}", finding["remedy"])
                self.assertIn("2 separate worlds", done.stderr)

    def test_a_rank_without_the_agent_is_listed(self):
        path, _ = self.record(*launcher(2), program("stuck"), ":", "-n", "1", "env", "-u",
                              "LD_PRELOAD", program("stuck"))
        self.assertEqual(self.findings(path)["missing_ranks"]["ranks"], [2])

    @unittest.skipUnless("openmpi" in MPIS, "needs Open MPI")
    def test_hpcc_never_seems_stuck(self):
        example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
        if not example.exists():
            self.skipTest("needs hpcc")
        one_row = re.sub(r"^2( +Ps)", r"1\1", example.read_text(), flags=re.M)
        (self.folder / "hpccinf.txt").write_text(one_row)
        path, done = self.record(*launcher(2, "openmpi"), "hpcc", flags=["--on-deadlock=abort"],
                                 env={"OPENBLAS_NUM_THREADS": "1"})
        self.assertNotIn("Deadlock", done.stderr)
        self.assertTrue(self.report(path)["complete"])
