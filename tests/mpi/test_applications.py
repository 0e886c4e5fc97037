"""Programs written elsewhere pass their own checks, and their bytes and counts add up."""
import shutil
import unittest

from applications import HPCC, NETPIPE, XDLU, prepare_hpcc, prepare_xdlu
from harness import MPIS, WORK, launcher
from samples import AgentCase


class Applications(AgentCase):
    def check(self, mpi, *job):
        run = self.observe(*launcher(2, mpi), *job)
        self.assert_balanced(run)
        return run

    @unittest.skipUnless(shutil.which(NETPIPE[0]), "NetPIPE is not installed")
    def test_netpipe(self):
        run = self.check("mpich", *NETPIPE, "-i")
        self.assertIn("Integrity check passed", run.job.stderr)
        self.assertNotIn("failed", run.job.stderr)

    @unittest.skipUnless(XDLU["mpich"].exists(), "ScaLAPACK's tests are not installed")
    def test_xdlu(self):
        def check(mpi):
            output = self.check(mpi, XDLU[mpi]).job.stdout
            self.assertRegex(output, r"\b20 tests completed and passed")
        prepare_xdlu(self.folder, size=1)
        self.each_mpi(check)

    @unittest.skipUnless(shutil.which(HPCC) and "openmpi" in MPIS, "hpcc is not installed")
    def test_hpcc(self):
        prepare_hpcc(self.folder, size=300)
        self.check("openmpi", HPCC)
        results = (self.folder / "hpccoutf.txt").read_text()
        self.assertIn("Success=1", results)
        self.assertNotIn("FAILED", results)

    def test_openmp_threads_have_their_time(self):
        run = self.observe(*launcher(1), WORK, "powerdiff", "--threads", 3, "--n", 1 << 22,
                           "--iterations", 200)
        threads = run.processes[0]["threads"]
        roles = [threads[thread]["role"] for thread in sorted(run.by("thread", "time"))]
        self.assertEqual(roles[:3], ["main", "worker", "worker"])
