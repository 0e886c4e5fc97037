"""IBM's mpitrace counts the calls of the same run, and must agree.

MPITOP_TEST_MPITRACE_mpich and MPITOP_TEST_MPITRACE_openmpi name its libmpitrace.so for each MPI.
"""
import os
import re
import shutil

from applications import HPCC, NETPIPE, XDLU, prepare_hpcc, prepare_xdlu
from harness import launcher
from samples import AgentCase


class Mpitrace(AgentCase):
    def peer(self, mpi, program):
        variable = f"MPITOP_TEST_MPITRACE_{mpi}"
        if not os.environ.get(variable):
            self.skipTest(f"counts are not compared with mpitrace's: {variable} is not set")
        if not shutil.which(program):
            self.skipTest(f"needs {program}")
        return os.environ[variable]

    def compare(self, mpi, mpitrace, *job):
        run = self.observe(*launcher(2, mpi), "sh", "-c", f'LD_PRELOAD={mpitrace}:$LD_PRELOAD "$@"',
                           "sh", *job, env=dict(SAVE_ALL_TASKS="yes"))
        for rank in 0, 1:
            [profile] = self.folder.glob(f"mpi_profile.*.{rank}")
            table = profile.read_text().partition("total communication time")[0]
            profile.unlink()
            theirs = {name: int(count)
                      for name, count in re.findall(r"^MPI_(\w+) +(\d+)", table, re.M)}
            self.assertGreater(len(theirs), 3)
            # What mpitrace calls for itself comes from other functions than the wrapper.
            ours = {name: sum(count for site, count
                              in run.by("site", "count", rank=rank, type=f"MPI_{name}").items()
                              if run.sites[site]["function"] == f"MPI_{name}") for name in theirs}
            self.assertEqual(ours, theirs)

    def test_netpipe(self):
        self.compare("mpich", self.peer("mpich", NETPIPE[0]), *NETPIPE, "-i")

    def test_xdlu(self):
        def check(mpi):
            mpitrace = self.peer(mpi, XDLU[mpi])
            prepare_xdlu(self.folder, size=1)
            self.compare(mpi, mpitrace, XDLU[mpi])
        self.each_mpi(check)

    def test_hpcc(self):
        mpitrace = self.peer("openmpi", HPCC)
        prepare_hpcc(self.folder, size=300)
        self.compare("openmpi", mpitrace, HPCC)
